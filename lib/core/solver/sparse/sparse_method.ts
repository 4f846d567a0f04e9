import { int } from "../../memory.ts";
import { Cost } from "../costs.ts";
import { Deadlines } from "../deadlines.ts";
import { Element, Variable } from "../records.ts";
import { Balancer } from "./balancer.ts";
import { Cells } from "./cells.ts";
import { Constraints } from "./constraints.ts";
import { FlowGroups } from "./flow_groups.ts";
import { Margins } from "./margins.ts";

/** Follows each change from constraint to constraint, so it costs as much as the change spreads. */
export class SparseMethod {
  readonly constraints: Constraints;
  readonly margins: Margins;
  private readonly balancer: Balancer;
  private readonly groups: FlowGroups;

  constructor(private readonly deadlines: Deadlines, groupThreshold: int) {
    const constraints = new Constraints(), cells = new Cells(constraints);
    const margins = new Margins(constraints, deadlines);
    const groups = new FlowGroups(constraints, cells, deadlines, groupThreshold);
    this.constraints = constraints;
    this.margins = margins;
    this.groups = groups;
    this.balancer = new Balancer(constraints, cells, groups, deadlines, margins);
  }

  get touchCount(): number {
    return this.balancer.fillLevels.touchCount;
  }

  get levelChangeCount(): number {
    return this.balancer.levelChangeCount;
  }

  /** Of all solves so far. */
  get cost(): number {
    return Cost.Element * this.touchCount + Cost.Level * this.levelChangeCount;
  }

  start(variable: Variable): void {
    const constraints = this.constraints;
    // The lowest full constraint on its way is the likeliest bottleneck.
    let level = variable.boundLevel, held: Element | null = null;
    for (let element = variable.firstElement; element !== null; element = element!.sibling) {
      const constraint = element.constraint;
      if (constraint.level < level) {
        level = constraint.level;
        held = element;
      }
    }
    variable.level = level;
    if (held !== null) constraints.hold(held);
    if (this.margins.isOn) this.margins.noteStart(variable);
    for (let element = variable.firstElement; element !== null; element = element!.sibling) {
      const constraint = element.constraint;
      element.join(constraint.elements);
      constraint.coefficientSum += element.coefficient;
      constraints.addLoad(constraint, element.coefficient * level);
      if (element !== held) constraints.noteOther(constraint, level);
    }
    this.deadlines.noteChange(variable);
  }

  stop(variable: Variable): void {
    if (variable.isGrouped) this.groups.release(variable);
    this.constraints.letGo(variable);
    if (this.margins.isOn) this.margins.noteStop(variable);
    for (let element = variable.firstElement; element !== null; element = element!.sibling) {
      const constraint = element.constraint;
      element.leave(constraint.elements);
      if (constraint.elements.length === 0) {
        // The sums lose their rounding. A new crowd may all end together, and need no group.
        constraint.load = 0;
        constraint.coefficientSum = 0;
        constraint.groupDebt = 1;
      } else {
        constraint.coefficientSum -= element.coefficient;
        this.constraints.addLoad(constraint, -element.coefficient * variable.level);
      }
    }
    variable.level = 0;
    this.deadlines.dates.delete(variable);
  }

  /** Returns whether any constraint was dirty. */
  solve(): boolean {
    const margins = this.margins;
    if (margins.isOn) margins.prepareSolve(this.touchCount + this.levelChangeCount);
    const isDirty = this.constraints.queue.size !== 0;
    if (isDirty) this.balancer.rebalance();
    this.deadlines.retime();
    if (margins.isOn) margins.planReview();
    return isDirty;
  }
}

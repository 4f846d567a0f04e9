/** Weighted max-min sharing with bounds, kept up to date as variables come and go. */

import { int } from "../memory.ts";
import { Balancer } from "./balancer.ts";
import { Cells } from "./cells.ts";
import { Constraints } from "./constraints.ts";
import { Deadlines } from "./deadlines.ts";
import { FlowGroups } from "./flow_groups.ts";
import { Margins } from "./margins.ts";
import { Constraint, Element, Variable } from "./records.ts";
import { Variables } from "./variables.ts";

/** The variables of a simulation: their rates, which `balancer.ts` finds, and their ends. */
export class MaxMin {
  readonly variables: Variables = new Variables();
  private readonly balancer: Balancer;
  private readonly constraints: Constraints;
  private readonly deadlines: Deadlines;
  private readonly groups: FlowGroups;
  private readonly margins: Margins;

  /** @param groupThreshold This many members of one constraint are worth a group. */
  constructor(groupThreshold: int = 32) {
    const constraints = new Constraints(), deadlines = new Deadlines();
    const cells = new Cells(constraints);
    const margins = new Margins(constraints, deadlines);
    const groups = new FlowGroups(constraints, cells, deadlines, groupThreshold);
    this.constraints = constraints;
    this.deadlines = deadlines;
    this.groups = groups;
    this.margins = margins;
    this.balancer = new Balancer(constraints, cells, groups, deadlines, margins);
  }

  /** How many solves found a dirty constraint. */
  get solveCount(): number {
    return this.constraints.solveCount;
  }

  /** How many elements the solves have read. */
  get touchCount(): number {
    return this.balancer.fillLevels.touchCount;
  }

  /** How many levels the solves have changed. That of a group counts once. */
  get levelChangeCount(): number {
    return this.balancer.levelChangeCount;
  }

  /** Whether `solve` may have anything to do. */
  get hasChanged(): boolean {
    return this.deadlines.firstChanged !== null || this.constraints.queue.size !== 0 ||
      this.margins.isOn;
  }

  /** When to solve again even if nothing starts or ends before. It is infinite in an exact run. */
  get reviewDate(): number {
    return this.margins.reviewDate;
  }

  /** The date when the next variable is done, or infinity. */
  get firstEnd(): number {
    return this.deadlines.dates.firstKey;
  }

  /** The variable that is done at `firstEnd`. The caller removes it. */
  get firstToEnd(): Variable {
    const variable = this.deadlines.dates.first, group = variable.standsFor;
    return group === null ? variable : group.members.first;
  }

  /** From now on rates may be a little wrong, whenever exact ones cost much. */
  approximate(): void {
    this.margins.isOn = true;
  }

  /** Sets the date of the changes that the next `solve` applies. */
  setDate(now: number): void {
    this.deadlines.now = now;
  }

  /** `id` is a number of the caller's choice, which no other constraint has. */
  addConstraint(capacity: number, id: int): Constraint {
    return this.constraints.add(capacity, id);
  }

  /** Lets a variable take its share, from the next `solve` on. */
  start(variable: Variable): void {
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
    if (held !== null) this.constraints.hold(held);
    if (this.margins.isOn) this.margins.noteStart(variable);
    for (let element = variable.firstElement; element !== null; element = element!.sibling) {
      const constraint = element.constraint;
      element.join(constraint.elements);
      constraint.coefficientSum += element.coefficient;
      this.constraints.addLoad(constraint, element.coefficient * level);
      if (element !== held) this.constraints.noteOther(constraint, level);
    }
    this.deadlines.noteChange(variable);
  }

  /** Ends a variable, started or not. Unless it is kept, it must not be used again. */
  remove(variable: Variable): void {
    if (variable.isGrouped) this.groups.release(variable);
    if (variable.isStarted) this.stop(variable);
    variable.isBusy = false;
    if (!variable.isKept) this.variables.release(variable);
  }

  /** Applies the changes made since the last solve. */
  solve(): void {
    const margins = this.margins;
    if (margins.isOn) margins.prepareSolve(this.touchCount + this.levelChangeCount);
    if (this.constraints.queue.size !== 0) this.balancer.rebalance();
    this.retime();
    if (margins.isOn) margins.planReview();
  }

  /** The rate that the last solve gave a variable. */
  rateOf(variable: Variable): number {
    return levelOf(variable) / variable.penalty;
  }

  /** When a variable would be done at the rate of the last solve, or NaN if that gave it none. */
  endDateOf(variable: Variable): number {
    const deadlines = this.deadlines;
    if (!variable.isGrouped) return variable.isInHeap ? deadlines.dates.keyOf(variable) : NaN;
    return deadlines.now + this.groups.workLeftOf(variable) / levelOf(variable);
  }

  private stop(variable: Variable): void {
    this.constraints.letGo(variable);
    if (this.margins.isOn) this.margins.noteStop(variable);
    for (let element = variable.firstElement; element !== null; element = element!.sibling) {
      const constraint = element.constraint;
      element.leave(constraint.elements);
      if (!constraint.isInUse) {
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

  private retime(): void {
    const deadlines = this.deadlines;
    for (
      let variable = deadlines.firstChanged;
      variable !== null;
      variable = variable!.nextChanged
    ) {
      variable.isChanged = false;
      if (!variable.isStarted || variable.isGrouped) continue;
      const group = variable.standsFor;
      if (group !== null) this.groups.reschedule(group);
      else if (deadlines.setPace(variable)) deadlines.schedule(variable, 0);
    }
    deadlines.firstChanged = null;
  }
}

function levelOf(variable: Variable): number {
  return variable.isGrouped ? variable.bottleneck!.group!.variable.level : variable.level;
}

import { List } from "../collections/list.ts";
import { int } from "../memory.ts";
import { Cells, HEADROOM } from "./cells.ts";
import { Deadlines } from "./deadlines.ts";
import { Cell, Constraint, FlowGroup, Variable } from "./records.ts";

/** A group's clock is set back once it would cost dates this factor of their precision. */
const OLDEST_CLOCK: number = 16;

/**
 * Decides when the members of a constraint become a group, and takes them out again. That decides
 * the cost only: a variable has the same level in a group or out of one.
 *
 * Making a group costs as much as many moves. So a new crowd gets none at its first level, since it
 * may all end together, and for each member that another constraint takes from a group, `threshold`
 * members are moved singly before the next group is made.
 */
export class FlowGroups {
  private readonly crowded: List<Constraint> = new List<Constraint>();
  private readonly unused: List<FlowGroup> = new List<FlowGroup>();
  private readonly bounded: List<Variable> = new List<Variable>();

  /** @param threshold This many members of one constraint are worth a group. */
  constructor(
    private readonly cells: Cells,
    private readonly deadlines: Deadlines,
    private readonly threshold: int,
  ) {}

  noteSettled(constraint: Constraint): void {
    if (looseCountOf(constraint) >= this.threshold) this.crowded.push(constraint);
  }

  /** To be called once every constraint is settled. */
  gatherCrowds(): void {
    for (let index = 0; index < this.crowded.length; index++) this.gather(this.crowded.at(index));
    this.crowded.length = 0;
  }

  /** Makes a member a variable of its own again, at the same level. */
  release(member: Variable): void {
    const bottleneck = member.bottleneck!, group = bottleneck.group!, deadlines = this.deadlines;
    for (let element = member.firstElement; element !== null; element = element!.sibling) {
      this.cells.release(group, element);
    }
    member.isGrouped = false;
    member.level = group.variable.level;
    deadlines.assign(member, this.workLeftOf(member));
    deadlines.noteChange(member);
    group.members.delete(member);
    if (group.members.size !== 0) return deadlines.schedule(group.variable, group.members.firstKey);
    bottleneck.group = null;
    group.variable.level = 0;
    deadlines.dates.delete(group.variable);
    this.unused.push(group);
  }

  /** Takes out every member that a cell stands for. */
  releaseCell(cell: Cell): void {
    const head = cell.members;
    while (head.next !== head) {
      const member = head.next.variable;
      member.bottleneck!.groupDebt += this.threshold;
      this.release(member);
    }
  }

  /** Takes out the members whose bound keeps them from following the group to `level`. */
  releaseBounded(group: FlowGroup, level: number): void {
    group.lowestBoundLevel = Infinity;
    for (let index = 0; index < group.members.size; index++) {
      const member = group.members.at(index);
      if (member.boundLevel <= level) this.bounded.push(member);
      else group.lowestBoundLevel = Math.min(group.lowestBoundLevel, member.boundLevel);
    }
    for (let index = 0; index < this.bounded.length; index++) this.release(this.bounded.at(index));
    this.bounded.length = 0;
  }

  workLeftOf(member: Variable): number {
    const group = member.bottleneck!.group!;
    return group.members.keyOf(member) + this.deadlines.workLeft(group.variable);
  }

  /** Dates the end of a group's first member, after a change of level or of members. */
  reschedule(group: FlowGroup): void {
    const deadlines = this.deadlines, variable = group.variable;
    deadlines.setPace(variable);
    const clock = -deadlines.workLeft(variable);
    if (clock > OLDEST_CLOCK * variable.level * deadlines.now) {
      group.members.addToEveryKey(-clock);
      variable.workLeft += clock;
    }
    deadlines.schedule(variable, group.members.firstKey);
  }

  private gather(constraint: Constraint): void {
    const looseCount = looseCountOf(constraint), head = constraint.elements;
    if (looseCount < this.threshold) return;
    if (constraint.groupDebt > 0) {
      constraint.groupDebt -= looseCount;
      return;
    }
    if (constraint.group === null) constraint.group = this.newGroup(constraint);
    const group = constraint.group!;
    for (let element = head.next; element !== head;) {
      const variable = element.variable;
      element = element.next;
      if (variable.bottleneck === constraint && variable !== group.variable) {
        this.absorb(group, variable);
      }
    }
  }

  private newGroup(bottleneck: Constraint): FlowGroup {
    const group = this.unused.length === 0 ? new FlowGroup() : this.unused.pop();
    const variable = group.variable;
    variable.standsFor = group;
    variable.bottleneck = bottleneck;
    variable.level = bottleneck.level;
    this.deadlines.assign(variable, 0);
    this.deadlines.setPace(variable);
    group.lowestBoundLevel = Infinity;
    group.ceiling = HEADROOM * variable.level;
    group.watchedUpdateCount = 0;
    return group;
  }

  /** Takes in a variable that has the group's bottleneck and level. */
  private absorb(group: FlowGroup, member: Variable): void {
    const deadlines = this.deadlines;
    for (let element = member.firstElement; element !== null; element = element!.sibling) {
      this.cells.absorb(group, element);
    }
    member.isGrouped = true;
    group.lowestBoundLevel = Math.min(group.lowestBoundLevel, member.boundLevel);
    deadlines.dates.delete(member);
    group.members.set(member, deadlines.workLeft(member) - deadlines.workLeft(group.variable));
    deadlines.noteChange(group.variable);
  }
}

/** How many of a constraint's members are outside its group. */
function looseCountOf(constraint: Constraint): int {
  const group = constraint.group;
  return constraint.memberCount - (group === null ? 0 : group.members.size);
}

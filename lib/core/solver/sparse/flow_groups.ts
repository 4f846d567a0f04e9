import { List } from "../../collections/list.ts";
import { int } from "../../memory.ts";
import { Cells, HEADROOM } from "./cells.ts";
import { Constraints } from "./constraints.ts";
import { Deadlines } from "../deadlines.ts";
import { Cell, Constraint, FlowGroup, Variable } from "../records.ts";
import { areTied, TIE } from "../ties.ts";

/**
 * Decides when the members of a constraint become a group, and takes them out again. That decides
 * the cost only: a variable has the same level in a group or out of one.
 *
 * Making a group costs as much as many moves. So a new crowd gets none at its first level, since it
 * may all end together, and for each member that another constraint takes from a group, `threshold`
 * members are moved singly before the next group is made.
 *
 * Tied constraints share one group, since in an alltoall each has only a flow or two in common with
 * any other: groups of their own would have as many cells as members.
 */
export class FlowGroups {
  private readonly crowded: List<Constraint> = new List<Constraint>();
  private readonly unused: List<FlowGroup> = new List<FlowGroup>();
  private readonly bounded: List<Variable> = new List<Variable>();
  private madeCount: int = 0;

  /** @param threshold This many members of one constraint are worth a group. */
  constructor(
    private readonly constraints: Constraints,
    private readonly cells: Cells,
    private readonly deadlines: Deadlines,
    private readonly threshold: int,
  ) {}

  get areInUse(): boolean {
    return this.madeCount !== this.unused.length;
  }

  /** @param meetsGroup Whether a group that is not its own uses it, and is tied with it. */
  noteSettled(constraint: Constraint, meetsGroup: boolean): void {
    // Within a margin its members are seldom moved, and would change places more often.
    if (constraint.hasMargin && constraint.group === null && !meetsGroup) return;
    const leastCount = constraint.group === null ? this.threshold : 1;
    if (meetsGroup || constraint.looseMembers.length >= leastCount) this.crowded.push(constraint);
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
    deadlines.noteChange(member);
    countOut(group, bottleneck);
    bottleneck.addLooseMember(member.heldElement);
    deadlines.leaveGroup(group, member);
    if (group.members.size === 0) this.unused.push(group);
  }

  /** Takes out every member that a cell stands for. */
  releaseCell(cell: Cell): void {
    while (cell.members.length !== 0) {
      const member = cell.members.at(cell.members.length - 1).variable;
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
    for (let index = 0; index < this.bounded.length; index++) {
      const member = this.bounded.at(index);
      this.release(member);
      // The fill level of its bottleneck took no account of its bound.
      this.constraints.markDirty(member.bottleneck!, false);
    }
    this.bounded.length = 0;
  }

  /**
   * Parts a constraint from its group.
   * @param hasRoom Whether it has stopped being full, so that its members may stay under others.
   */
  releaseMembersOf(constraint: Constraint, hasRoom: boolean): void {
    const group = constraint.group!, elements = this.cells.find(group, constraint)!.members;
    constraint.partingSolve = this.constraints.solveCount;
    for (let index = elements.length - 1; constraint.group !== null; index--) {
      const member = elements.at(index).variable;
      if (member.bottleneck !== constraint || (hasRoom && this.handOver(group, member))) continue;
      if (hasRoom) constraint.groupDebt += this.threshold;
      this.release(member);
    }
  }

  private gather(constraint: Constraint): void {
    const own = constraint.group, host = this.largestTiedGroup(constraint);
    const count = constraint.memberCount - (host === own ? constraint.groupedCount : 0);
    if (count === 0 || (host === null && count < this.threshold)) return;
    if (constraint.groupDebt > 0) {
      constraint.groupDebt -= count;
      return;
    }
    if (own !== null && own !== host) this.releaseMembersOf(constraint, false);
    const group = host === null ? this.newGroup(constraint.level) : host;
    const loose = constraint.looseMembers;
    for (let index = 0; index < loose.length; index++) this.absorb(group, loose.at(index).variable);
    loose.length = 0;
  }

  /** Of the groups that use a constraint, the largest at its level. */
  private largestTiedGroup(constraint: Constraint): FlowGroup | null {
    const elements = constraint.elements;
    let largest = constraint.group;
    if (constraint.highestOther < constraint.level * (1 - TIE)) return largest;
    for (let index = 0; index < elements.length; index++) {
      const group = elements.at(index).variable.standsFor;
      if (group === null || !areTied(group.variable.level, constraint.level, TIE)) continue;
      if (largest === null || group.members.size > largest.members.size) largest = group;
    }
    return largest;
  }

  private newGroup(level: number): FlowGroup {
    const group = this.unused.length === 0 ? new FlowGroup(this.madeCount++) : this.unused.pop();
    this.deadlines.startClock(group.variable, level);
    group.lowestBoundLevel = Infinity;
    group.ceiling = HEADROOM * level;
    group.watchedUpdateCount = 0;
    return group;
  }

  /** Takes in a variable that has the group's level, and whose bottleneck has no other group. */
  private absorb(group: FlowGroup, member: Variable): void {
    for (let element = member.firstElement; element !== null; element = element!.sibling) {
      this.cells.absorb(group, element);
    }
    member.isGrouped = true;
    countIn(group, member.bottleneck!);
    group.lowestBoundLevel = Math.min(group.lowestBoundLevel, member.boundLevel);
    this.deadlines.enterGroup(group, member);
  }

  /** Gives a member another bottleneck at its group's level, if it has one on its way. */
  private handOver(group: FlowGroup, member: Variable): boolean {
    const from = member.bottleneck!;
    for (let element = member.firstElement; element !== null; element = element!.sibling) {
      const to = element.constraint;
      const isFullOfOthers = to.memberCount === 0 && areTied(to.load, to.capacity, TIE) &&
        to.partingSolve !== this.constraints.solveCount;
      if (to === from || (to.group !== group && !isFullOfOthers)) continue;
      member.bottleneck = to;
      to.memberCount++;
      countIn(group, to);
      if (isFullOfOthers) {
        to.level = group.variable.level;
        to.highestOther = Infinity;
        this.constraints.markDirty(to, false);
      }
      countOut(group, from);
      this.constraints.dropMember(from);
      return true;
    }
    return false;
  }
}

/** Makes a bottleneck change places with the one at `position` among its group's. */
export function moveBottleneck(group: FlowGroup, constraint: Constraint, position: int): void {
  const other = group.bottlenecks.at(position);
  group.bottlenecks.set(constraint.groupPosition, other);
  other.groupPosition = constraint.groupPosition;
  group.bottlenecks.set(position, constraint);
  constraint.groupPosition = position;
}

/** Notes that one more member of a constraint is in a group. */
function countIn(group: FlowGroup, constraint: Constraint): void {
  if (constraint.groupedCount++ !== 0) return;
  constraint.group = group;
  constraint.groupPosition = group.bottlenecks.length;
  group.bottlenecks.push(constraint);
}

function countOut(group: FlowGroup, constraint: Constraint): void {
  if (--constraint.groupedCount !== 0) return;
  constraint.group = null;
  constraint.highestOther = Math.max(constraint.highestOther, group.variable.level);
  moveBottleneck(group, constraint, group.bottlenecks.length - 1);
  group.bottlenecks.pop();
}

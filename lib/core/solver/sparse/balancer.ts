import { int, invariant } from "../../memory.ts";
import { Cells } from "./cells.ts";
import { AFTER_TIES, Constraints } from "./constraints.ts";
import { Deadlines } from "../deadlines.ts";
import { FillLevels } from "./fill_levels.ts";
import { FlowGroups, moveBottleneck } from "./flow_groups.ts";
import { Margins } from "./margins.ts";
import { Constraint, FlowGroup, STALE, Variable } from "../records.ts";
import { areTied, TIE } from "../ties.ts";

/** Rounding could keep tied constraints trading places. Ties are widened long before it shows. */
const STEPS_BEFORE_WIDER_TIES: int = 1 << 22;
const WIDEST_TIE: number = 1e-8;
const AFTER_GROUPS: number = 1 + 2 * TIE;

/**
 * The rates are right when no constraint is over capacity, and every variable is at its bound or a
 * member of a full constraint on which no level is higher than its own. A change breaks that for a
 * few constraints, which are then dirty. They are settled from the lowest level up, since a change
 * at one level never reaches below it, and each may make others dirty.
 */
export class Balancer {
  readonly fillLevels: FillLevels;
  levelChangeCount: number = 0;
  private tie: number = TIE;

  constructor(
    private readonly constraints: Constraints,
    private readonly cells: Cells,
    private readonly groups: FlowGroups,
    private readonly deadlines: Deadlines,
    private readonly margins: Margins,
  ) {
    this.fillLevels = new FillLevels(constraints, cells);
  }

  /** Settles every dirty constraint. */
  rebalance(): void {
    const constraints = this.constraints, queue = constraints.queue;
    constraints.solveCount++;
    for (let steps = 1; queue.size !== 0; steps++) {
      if (steps % STEPS_BEFORE_WIDER_TIES === 0) {
        this.tie *= 2;
        invariant(this.tie < WIDEST_TIE, "the max-min levels settle");
      }
      const constraint = constraints.dequeue();
      if (constraints.isSlack(constraint)) {
        constraints.setLevel(constraint, Infinity);
        continue;
      }
      if (constraint.fillLevel < 0) this.fillLevels.find(constraint, this.tie);
      const lower = constraint.fillLevel < constraint.level
        ? constraint.fillLevel
        : constraint.level;
      const key = lower * this.delayOf(constraint);
      if (key === Infinity) constraints.setLevel(constraint, Infinity);
      else if (key > queue.firstKey * (1 + this.tie)) constraints.enqueue(constraint, key);
      else {
        constraints.sweepLevel = lower;
        if (constraint.group === null || this.canLeadGroup(constraint)) this.settle(constraint);
        else {
          constraint.fillLevel = STALE;
          constraints.enqueue(constraint, lower);
        }
      }
    }
    this.tie = TIE;
    constraints.sweepLevel = 0;
    this.groups.gatherCrowds();
  }

  /** Of tied constraints, those of a group go first, so that the others take none of its members. */
  private delayOf(constraint: Constraint): number {
    if (constraint.memberCount === 0) return AFTER_TIES;
    return constraint.group === null && this.groups.areInUse ? AFTER_GROUPS : 1;
  }

  /**
   * Whether a constraint's group can go to its fill level as it is. If not, this takes a step
   * towards that, and the constraint must be looked at again.
   */
  private canLeadGroup(constraint: Constraint): boolean {
    const group = constraint.group!, fillLevel = constraint.fillLevel, level = group.variable.level;
    if (areTied(fillLevel, level, this.tie)) return true;
    const isShared = group.bottlenecks.length > 1;
    const next = isShared ? this.nextSharedLevel(group, constraint) : fillLevel;
    if (next === level) this.groups.releaseMembersOf(constraint, fillLevel > level);
    else if (next >= group.lowestBoundLevel) this.groups.releaseBounded(group, next);
    else if (isShared) this.moveSharedGroup(group, next);
    else return true;
    return false;
  }

  /**
   * A group of several bottlenecks stays where it is while any of them is full at its level.
   * Otherwise it goes to the level at which the first fills.
   */
  private nextSharedLevel(group: FlowGroup, dequeued: Constraint): number {
    const level = group.variable.level;
    let lowest = dequeued.fillLevel;
    for (let index = 0; index < group.bottlenecks.length; index++) {
      const other = group.bottlenecks.at(index);
      if (other === dequeued) continue;
      if (other.isInHeap && other.fillLevel < 0) this.fillLevels.find(other, this.tie);
      if (!other.isInHeap || areTied(other.fillLevel, level, this.tie)) {
        // The next constraint to ask finds it at once.
        moveBottleneck(group, other, 0);
        return level;
      }
      if (other.fillLevel < lowest) lowest = other.fillLevel;
    }
    return lowest;
  }

  private moveSharedGroup(group: FlowGroup, level: number): void {
    for (let index = 0; index < group.bottlenecks.length; index++) {
      group.bottlenecks.at(index).level = level;
    }
    this.move(group.variable, level);
  }

  /** Moves a constraint's members to its fill level, and makes members of all that stand higher. */
  private settle(constraint: Constraint): void {
    const constraints = this.constraints, own = constraint.group;
    const oldLevel = own === null ? constraint.level : own.variable.level;
    const isTied = oldLevel !== Infinity && areTied(constraint.fillLevel, oldLevel, this.tie);
    const level = isTied ? oldLevel : constraint.fillLevel;
    constraints.settling = constraint;
    if (own !== null) this.move(own.variable, level);
    const meetsGroup = !constraints.isAboveOthers(constraint, level) &&
      this.takeHigher(constraint, level);
    this.moveLooseMembers(constraint, level);
    constraints.settling = null;
    constraints.setLevel(constraint, level);
    if (constraints.marginWidth !== 0) this.margins.give(constraint);
    this.groups.noteSettled(constraint, meetsGroup);
  }

  /** Makes members of the variables above a level. Returns whether another group is tied with it. */
  private takeHigher(constraint: Constraint, level: number): boolean {
    const elements = constraint.elements, highestTied = level * (1 + this.tie);
    let meetsGroup = false, highestOther: number = 0;
    for (let index = 0; index < elements.length; index++) {
      const element = elements.at(index), variable = element.variable, cell = element.cell;
      if (
        cell === null ? variable.bottleneck === constraint : variable.standsFor === constraint.group
      ) {
        continue;
      }
      if (variable.level <= highestTied) {
        if (variable.level > highestOther) highestOther = variable.level;
        if (cell !== null && areTied(variable.level, level, TIE)) meetsGroup = true;
      } else if (cell === null) {
        this.constraints.letGo(variable);
        this.constraints.hold(element);
      } else {
        // One of the elements that the cell stood for takes its place, and the others come last.
        this.groups.releaseCell(cell);
        index--;
      }
    }
    constraint.highestOther = highestOther;
    return meetsGroup;
  }

  private moveLooseMembers(constraint: Constraint, level: number): void {
    const members = constraint.looseMembers;
    for (let index = 0; index < members.length; index++) {
      const member = members.at(index).variable;
      if (member.boundLevel > level) this.move(member, level);
      else {
        this.constraints.letGo(member);
        this.constraints.noteOther(constraint, member.boundLevel);
        this.move(member, member.boundLevel);
        index--;
      }
    }
  }

  private move(variable: Variable, level: number): void {
    const constraints = this.constraints,
      change = level - variable.level,
      group = variable.standsFor;
    if (change === 0) return;
    this.levelChangeCount++;
    this.deadlines.noteChange(variable);
    if (group !== null) return this.cells.setLevel(group, level);
    variable.level = level;
    const bottleneck = variable.bottleneck;
    for (let element = variable.firstElement; element !== null; element = element!.sibling) {
      const constraint = element.constraint;
      if (constraint === bottleneck) constraint.load += element.coefficient * change;
      else {
        constraints.addLoad(constraint, element.coefficient * change);
        constraints.noteOther(constraint, level);
      }
    }
  }
}

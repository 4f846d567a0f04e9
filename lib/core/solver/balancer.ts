import { int, invariant } from "../memory.ts";
import { Cells } from "./cells.ts";
import { AFTER_TIES, areTied, Constraints, TIE } from "./constraints.ts";
import { Deadlines } from "./deadlines.ts";
import { FlowGroups, moveBottleneck } from "./flow_groups.ts";
import { Constraint, FlowGroup, STALE, Variable } from "./records.ts";

/** Rounding could keep tied constraints trading places. Ties are widened long before it shows. */
const STEPS_BEFORE_WIDER_TIES: int = 1 << 22;
const WIDEST_TIE: number = 1e-8;

/**
 * The rates are right when no constraint is over capacity, and every variable is at its bound or a
 * member of a full constraint on which no level is higher than its own. A change breaks that for a
 * few constraints, which are then dirty. They are settled from the lowest level up, since a change
 * at one level never reaches below it, and each may make others dirty.
 */
export class Balancer {
  touchCount: number = 0;
  levelChangeCount: number = 0;
  private tie: number = TIE;

  constructor(
    private readonly constraints: Constraints,
    private readonly cells: Cells,
    private readonly groups: FlowGroups,
    private readonly deadlines: Deadlines,
  ) {}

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
      if (constraint.fillLevel < 0) this.findFillLevel(constraint);
      const lower = constraint.fillLevel < constraint.level
        ? constraint.fillLevel
        : constraint.level;
      const key = constraint.memberCount === 0 ? lower * AFTER_TIES : lower;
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

  /**
   * Finds the level at which a constraint fills if its members rise to their bounds and the other
   * variables stop where they are. The load is concave in the level, so Newton's method reaches it
   * from below after the first step, and that one is usually enough.
   */
  private findFillLevel(constraint: Constraint): void {
    const head = constraint.elements;
    let isBelow = constraint.memberCount === 0;
    let guess: number = isBelow ? 0 : constraint.level;
    for (;; isBelow = true) {
      let load: number = 0, stoppedLoad: number = 0, risingSum: number = 0;
      let highestStopped: number = 0, lowestRising: number = Infinity, count = 0;
      for (let element = head.next; element !== head; element = element.next) {
        const variable = element.variable, coefficient = element.coefficient, cell = element.cell;
        let limit = variable.bottleneck === constraint ? variable.boundLevel : variable.level;
        if (cell !== null) {
          this.cells.watch(variable.standsFor!, cell);
          if (variable.standsFor === constraint.group) limit = Infinity;
        }
        count++;
        load += coefficient * variable.level;
        if (limit > guess) {
          risingSum += coefficient;
          if (limit < lowestRising) lowestRising = limit;
        } else {
          stoppedLoad += coefficient * limit;
          if (limit > highestStopped) highestStopped = limit;
        }
      }
      this.touchCount += count;
      const level: number = risingSum === 0
        ? Infinity
        : (constraint.capacity - stoppedLoad) / risingSum;
      if (level <= lowestRising && (isBelow || level * (1 + this.tie) >= highestStopped)) {
        constraint.load = load;
        constraint.fillLevel = isBelow && guess > level ? guess : level;
        return;
      }
      guess = level > 0 ? level : 0;
    }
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
      if (other.isInHeap && other.fillLevel < 0) this.findFillLevel(other);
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
    const constraints = this.constraints, head = constraint.elements, tie = this.tie;
    const own = constraint.group, oldLevel = own === null ? constraint.level : own.variable.level;
    const isTied = oldLevel !== Infinity && areTied(constraint.fillLevel, oldLevel, tie);
    const level = isTied ? oldLevel : constraint.fillLevel, highestTied = level * (1 + tie);
    let meetsGroup = false;
    constraints.settling = constraint;
    for (let element = head.next; element !== head; element = element.next) {
      const variable = element.variable, cell = element.cell;
      if (variable.bottleneck === constraint) {
        if (variable.boundLevel <= level) {
          variable.bottleneck = null;
          constraint.memberCount--;
        }
      } else if (cell === null) {
        if (variable.level <= highestTied) continue;
        constraints.dropMember(variable.bottleneck);
        variable.bottleneck = constraint;
        constraint.memberCount++;
      } else if (variable.standsFor !== own) {
        if (variable.level > highestTied) {
          // The cell goes, and the elements that it stood for come up later in this ring.
          element = element.previous;
          this.groups.releaseCell(cell);
        } else if (areTied(variable.level, level, TIE)) meetsGroup = true;
        continue;
      }
      this.move(variable, variable.boundLevel < level ? variable.boundLevel : level);
    }
    constraints.settling = null;
    constraints.setLevel(constraint, level);
    this.groups.noteSettled(constraint, meetsGroup);
  }

  private move(variable: Variable, level: number): void {
    const change = level - variable.level, group = variable.standsFor;
    if (change === 0) return;
    this.levelChangeCount++;
    this.deadlines.noteChange(variable);
    if (group !== null) return this.cells.setLevel(group, level);
    variable.level = level;
    for (let element = variable.firstElement; element !== null; element = element!.sibling) {
      this.constraints.addLoad(element.constraint, element.coefficient * change);
    }
  }
}

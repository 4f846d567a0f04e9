/** Weighted max-min sharing with bounds, kept up to date as variables come and go. */

import { int, invariant } from "../memory.ts";
import { Cells } from "./cells.ts";
import { Constraints, TIE } from "./constraints.ts";
import { Deadlines } from "./deadlines.ts";
import { FlowGroups } from "./flow_groups.ts";
import { Constraint, STALE, Variable } from "./records.ts";
import { Variables } from "./variables.ts";

/** Rounding could keep tied constraints trading places. Ties are widened long before it shows. */
const STEPS_BEFORE_WIDER_TIES: int = 1 << 22;
const WIDEST_TIE: number = 1e-8;

/**
 * The rates are right when no constraint is over capacity, and every variable is at its bound or a
 * member of a full constraint on which no level is higher than its own. A change breaks that for a
 * few constraints, which are then dirty. They are settled from the lowest level up, since a change
 * at one level never reaches below it, and each may make others dirty.
 */
export class MaxMin {
  /** How many solves found a dirty constraint, the elements they read and the levels they changed. */
  solveCount: number = 0;
  touchCount: number = 0;
  levelChangeCount: number = 0;

  readonly variables: Variables = new Variables();
  private readonly constraints: Constraints;
  private readonly deadlines: Deadlines;
  private readonly cells: Cells;
  private readonly groups: FlowGroups;
  private tie: number = TIE;

  /** @param groupThreshold This many members of one constraint are worth a group. */
  constructor(groupThreshold: int = 32) {
    const constraints = new Constraints(), deadlines = new Deadlines();
    const cells = new Cells(constraints);
    this.constraints = constraints;
    this.deadlines = deadlines;
    this.cells = cells;
    this.groups = new FlowGroups(cells, deadlines, groupThreshold);
  }

  /** Whether `solve` has anything to do. */
  get hasChanged(): boolean {
    return this.deadlines.firstChanged !== null || this.constraints.queue.size !== 0;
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
    let level = variable.boundLevel, bottleneck: Constraint | null = null;
    for (let element = variable.firstElement; element !== null; element = element!.sibling) {
      const constraint = element.constraint;
      if (constraint.level < level) {
        level = constraint.level;
        bottleneck = constraint;
      }
    }
    variable.level = level;
    variable.bottleneck = bottleneck;
    if (bottleneck !== null) bottleneck.memberCount++;
    for (let element = variable.firstElement; element !== null; element = element!.sibling) {
      const constraint = element.constraint;
      element.appendTo(constraint.elements);
      constraint.coefficientSum += element.coefficient;
      this.constraints.addLoad(constraint, element.coefficient * level);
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
    if (this.constraints.queue.size !== 0) this.rebalance();
    this.retime();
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
    this.constraints.dropMember(variable.bottleneck);
    for (let element = variable.firstElement; element !== null; element = element!.sibling) {
      const constraint = element.constraint;
      if (element.unlink()) {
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

  private rebalance(): void {
    const constraints = this.constraints, queue = constraints.queue;
    this.solveCount++;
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
      const key = constraint.fillLevel < constraint.level ? constraint.fillLevel : constraint.level;
      if (key === Infinity) constraints.setLevel(constraint, Infinity);
      else if (key > queue.firstKey * (1 + this.tie)) constraints.enqueue(constraint, key);
      else {
        constraints.sweepLevel = key;
        this.settle(constraint);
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
        if (cell !== null) this.cells.watch(variable.standsFor!, cell);
        const limit = variable.bottleneck === constraint ? variable.boundLevel : variable.level;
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

  /** Moves a constraint's members to its fill level, and makes members of all that stand higher. */
  private settle(constraint: Constraint): void {
    const constraints = this.constraints, head = constraint.elements, group = constraint.group;
    const oldLevel = constraint.level;
    const isTied = Math.abs(constraint.fillLevel / oldLevel - 1) <= this.tie;
    const level = isTied ? oldLevel : constraint.fillLevel, highestTied = level * (1 + this.tie);
    if (group !== null && level >= group.lowestBoundLevel) {
      this.groups.releaseBounded(group, level);
      constraint.fillLevel = STALE;
      return constraints.enqueue(constraint, oldLevel);
    }
    constraints.settling = constraint;
    for (let element = head.next; element !== head; element = element.next) {
      const variable = element.variable, cell = element.cell;
      if (variable.bottleneck !== constraint) {
        if (variable.level <= highestTied) continue;
        if (cell !== null) {
          // The cell goes, and the elements that it stood for come up later in this ring.
          element = element.previous;
          this.groups.releaseCell(cell);
          continue;
        }
        constraints.dropMember(variable.bottleneck);
        variable.bottleneck = constraint;
        constraint.memberCount++;
      } else if (variable.boundLevel <= level) {
        variable.bottleneck = null;
        constraint.memberCount--;
      }
      this.move(variable, variable.boundLevel < level ? variable.boundLevel : level);
    }
    constraints.settling = null;
    constraints.setLevel(constraint, level);
    this.groups.noteSettled(constraint);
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

function levelOf(variable: Variable): number {
  return variable.isGrouped ? variable.bottleneck!.group!.variable.level : variable.level;
}

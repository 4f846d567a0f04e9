/** Weighted max-min sharing with bounds, kept up to date as variables come and go. */

import { List } from "../collections/list.ts";
import { int } from "../memory.ts";
import { Deadlines } from "./deadlines.ts";
import { DenseMethod } from "./dense/dense_method.ts";
import { MethodChoice } from "./method_choice.ts";
import { Constraint, NO_SLOT, Variable } from "./records.ts";
import { SparseMethod } from "./sparse/sparse_method.ts";
import { Variables } from "./variables.ts";

/**
 * The variables of a simulation: their rates and their ends. One of two methods has them all at a
 * time. The sparse one suits changes that reach few constraints, and the dense one a crowd whose
 * every change reaches most. Both give the same rates, but for rounding.
 */
export class MaxMin {
  readonly variables: Variables = new Variables();
  /** How many solves had a change to share out. */
  solveCount: number = 0;
  private readonly deadlines: Deadlines;
  private readonly choice: MethodChoice = new MethodChoice();
  private readonly sparse: SparseMethod;
  private readonly dense: DenseMethod;
  private isDense: boolean = false;
  private startedCount: int = 0;
  /** The variables on their way from one method to the other. */
  private readonly moving: List<Variable> = new List<Variable>();

  /** @param groupThreshold This many members of one constraint are worth a group. */
  constructor(groupThreshold: int = 32) {
    const deadlines = new Deadlines();
    this.deadlines = deadlines;
    this.sparse = new SparseMethod(deadlines, groupThreshold);
    this.dense = new DenseMethod(deadlines);
  }

  /** How many elements, or sums of them, the solves have read. */
  get touchCount(): number {
    return this.sparse.touchCount + this.dense.touchCount;
  }

  /** How many levels the solves have changed. That of a group counts once. */
  get levelChangeCount(): number {
    return this.sparse.levelChangeCount + this.dense.levelChangeCount + this.dense.handOverCount;
  }

  /** Whether `solve` may have anything to do. */
  get hasChanged(): boolean {
    const sparse = this.sparse;
    return this.deadlines.firstChanged !== null || sparse.constraints.queue.size !== 0 ||
      sparse.margins.isOn || this.dense.isStale;
  }

  /** When to solve again even if nothing starts or ends before. It is infinite in an exact run. */
  get reviewDate(): number {
    return this.sparse.margins.reviewDate;
  }

  /** The date when the next variable is done, or infinity. */
  get firstEnd(): number {
    return this.deadlines.dates.firstKey;
  }

  /** The variable that is done at `firstEnd`. The caller removes it. */
  get firstToEnd(): Variable {
    if (this.isDense) return this.dense.firstToEnd;
    const variable = this.deadlines.dates.first, group = variable.standsFor;
    return group === null ? variable : group.members.first;
  }

  /** Lets rates be a little wrong, whenever exact ones cost much. Call it before any start. */
  approximate(): void {
    this.sparse.margins.isOn = true;
  }

  /** Sets the date of the starts and removals that follow, and of their `solve`. */
  setDate(now: number): void {
    this.deadlines.now = now;
  }

  /** `id` is a number of the caller's choice, which no other constraint has. */
  addConstraint(capacity: number, id: int): Constraint {
    const constraint = this.sparse.constraints.add(capacity, id);
    this.choice.constraints.push(constraint);
    return constraint;
  }

  /** Changes a constraint that no started variable uses. */
  setCapacity(constraint: Constraint, capacity: number): void {
    if (this.isDense) this.turnSparse();
    this.sparse.constraints.setCapacity(constraint, capacity);
  }

  /** One of the started variables of a constraint that is in use. */
  anyUserOf(constraint: Constraint): Variable {
    if (this.isDense) this.turnSparse();
    const element = constraint.elements.at(0);
    return element.variable.standsFor === null
      ? element.variable
      : element.cell!.members.at(0).variable;
  }

  /** Removes a variable, and returns the amount that it had left. */
  lift(variable: Variable): number {
    const amount = Math.max(0, this.workLeftOf(variable)) / variable.penalty;
    this.remove(variable);
    return amount;
  }

  /** Lets a variable take its share, from the next `solve` on. */
  start(variable: Variable): void {
    this.startedCount++;
    this.choice.startCount++;
    this.give(variable);
  }

  /** Ends a variable, started or not. Unless it is kept, it must not be used again. */
  remove(variable: Variable): void {
    if (variable.isStarted || variable.slot !== NO_SLOT) {
      this.startedCount--;
      if (this.isDense) this.dense.stop(variable);
      else this.sparse.stop(variable);
    }
    variable.isBusy = false;
    if (!variable.isKept) this.variables.release(variable);
  }

  /** Applies the changes made since the last solve. */
  solve(): void {
    if (this.isDense && this.dense.matrix.isOutlived) this.turnSparse();
    if (!(this.isDense ? this.dense.solve() : this.sparse.solve())) return;
    this.solveCount++;
    // Margins gain more than the dense method would.
    if (this.sparse.margins.isOn) return;
    const cost = this.isDense ? this.dense.cost : this.sparse.cost;
    if (!this.choice.isTimeToSwitch(this.isDense, cost, this.startedCount)) return;
    if (this.isDense) this.turnSparse();
    else this.turnDense();
    this.solve();
  }

  /** The rate that the last solve gave a variable. */
  rateOf(variable: Variable): number {
    return this.clockOf(variable).level / variable.penalty;
  }

  /** When a variable would be done at the rate of the last solve, or NaN if that gave it none. */
  endDateOf(variable: Variable): number {
    const deadlines = this.deadlines, clock = this.clockOf(variable);
    if (clock === variable) return variable.isInHeap ? deadlines.dates.keyOf(variable) : NaN;
    return deadlines.now + this.workLeftOf(variable) / clock.level;
  }

  /** What has the level of a variable: itself, or what stands for it and others. */
  private clockOf(variable: Variable): Variable {
    if (variable.slot !== NO_SLOT) return this.dense.matrix.holderOf(variable.slot);
    return variable.isGrouped ? variable.bottleneck!.group!.variable : variable;
  }

  private workLeftOf(variable: Variable): number {
    if (variable.slot !== NO_SLOT) return this.dense.matrix.workLeftOf(variable.slot);
    return variable.isGrouped
      ? this.deadlines.workLeftIn(variable.bottleneck!.group!, variable)
      : this.deadlines.workLeft(variable);
  }

  private give(variable: Variable): void {
    if (!this.isDense) return this.sparse.start(variable);
    this.dense.start(variable);
    if (this.dense.matrix.isFit) return;
    this.choice.noteLoss();
    this.turnSparse();
  }

  /** To be called right after a solve, when every variable is timed. */
  private turnDense(): void {
    const deadlines = this.deadlines, dates = deadlines.dates;
    while (dates.size !== 0) {
      const last = dates.at(dates.size - 1), group = last.standsFor;
      const variable = group === null ? last : group.members.at(group.members.size - 1);
      this.sparse.stop(variable);
      deadlines.assign(variable, deadlines.workLeft(variable));
      this.moving.push(variable);
    }
    this.sparse.solve();
    this.turn(true);
  }

  private turnSparse(): void {
    const order = this.dense.matrix.order;
    // With these levels, each variable starts on the bottleneck that it had.
    for (let rank = 0; rank < order.length; rank++) {
      const constraint = order.at(rank).constraint, level = order.at(rank).level;
      if (constraint !== null && level !== 0) {
        this.sparse.constraints.expectLevel(constraint, level);
      }
    }
    this.dense.stopAll(this.moving);
    this.turn(false);
  }

  private turn(isDense: boolean): void {
    this.isDense = isDense;
    this.choice.noteSwitch();
    while (this.moving.length !== 0) this.give(this.moving.pop());
  }
}

/** Weighted max-min sharing with bounds, kept up to date as variables come and go. */

import { invariant, MostlySorted } from "../../base/mod.ts";
import { Bundles } from "./bundles.ts";
import { Constraints, STALE, TIE } from "./constraints.ts";
import { Deadlines } from "./deadlines.ts";
import {
  Constraint,
  ConstraintReal,
  Element,
  ElementReal,
  NONE,
  Rows,
  Variable,
  VariableFlag,
  VariableReal,
} from "./rows.ts";
import { Variables } from "./variables.ts";

/** Rounding could keep tied constraints trading places. Ties are widened long before it shows. */
const STEPS_BEFORE_WIDER_TIES = 1 << 22;
const WIDEST_TIE = 1e-8;

/**
 * The rates are right when no constraint is over capacity and every variable is at its bound or a
 * member of a full constraint on which no level is higher than its own. A change breaks that for a
 * few constraints. They are mended from the lowest level up, since a change at one level never
 * reaches below it, and each mend may put others in doubt. Constraints and variables are known by
 * positive integers.
 */
export class MaxMin {
  /** How many solves had anything to mend, the elements they read and the levels they changed. */
  solveCount = 0;
  touchCount = 0;
  levelChangeCount = 0;

  readonly #rows = new Rows();
  readonly #constraints = new Constraints(this.#rows);
  readonly #deadlines = new Deadlines(this.#rows);
  readonly variables: Variables = new Variables(this.#rows, this.#deadlines);
  readonly #bundles: Bundles;
  #tie = TIE;

  /** @param bundleThreshold This many members of one constraint are worth a bundle. */
  constructor(bundleThreshold: number = 32) {
    this.#bundles = new Bundles({
      rows: this.#rows,
      variables: this.variables,
      constraints: this.#constraints,
      deadlines: this.#deadlines,
    }, bundleThreshold);
  }

  set now(date: number) {
    this.#deadlines.now = date;
  }

  /** Whether `solve` has anything to do. */
  get hasChanged(): boolean {
    return this.#constraints.queue.size + this.#deadlines.changed.length !== 0;
  }

  /** The date when the next variable is done, or infinity. */
  get firstEnd(): number {
    return this.#deadlines.dates.firstKey;
  }

  /** That variable, for the caller to remove. */
  get firstToEnd(): number {
    const variable = this.#deadlines.dates.firstId;
    const isBundle = this.#is(variable, VariableFlag.Bundle);
    return isBundle ? this.#bundles.of(variable).members.firstId : variable;
  }

  addConstraint(capacity: number): number {
    return this.#constraints.add(capacity);
  }

  /** Whether any started variable uses the constraint. */
  isInUse(constraint: number): boolean {
    return this.#rows.ints[constraint + Element.Next] !== constraint;
  }

  isStarted(variable: number): boolean {
    return this.#rows.reals[(variable >> 1) + VariableReal.Level] !== 0;
  }

  /** A queue for variables that are not started. Each must leave it before it starts or goes. */
  newWaitingQueue(): MostlySorted {
    return new MostlySorted(this.#rows.heapIndex);
  }

  /** Lets a variable take its share, from the next `solve` on. */
  start(variable: number): void {
    const rows = this.#rows, { ints, reals } = rows;
    const first = variable + Variable.Size, end = ints[variable + Variable.End]!;
    // The lowest full constraint on its way is the likeliest bottleneck.
    let level = reals[(variable >> 1) + VariableReal.BoundLevel]!, bottleneck = NONE;
    for (let element = first; element < end; element += Element.Size) {
      const constraint = ints[element + Element.Constraint]!;
      const fullAt = reals[(constraint >> 1) + ConstraintReal.Level]!;
      if (fullAt < level) {
        level = fullAt;
        bottleneck = constraint;
      }
    }
    reals[(variable >> 1) + VariableReal.Level] = level;
    ints[variable + Variable.Bottleneck] = bottleneck;
    if (bottleneck !== NONE) ints[bottleneck + Constraint.MemberCount]!++;
    for (let element = first; element < end; element += Element.Size) {
      const constraint = ints[element + Element.Constraint]!, at = constraint >> 1;
      const coefficient = reals[(element >> 1) + ElementReal.Coefficient]!;
      rows.append(constraint, element);
      reals[at + ConstraintReal.CoefficientSum]! += coefficient;
      const load = reals[at + ConstraintReal.Load]! += coefficient * level;
      if (load > reals[at + ConstraintReal.Alarm]!) this.#constraints.doubt(constraint, true);
    }
    this.#deadlines.noteChange(variable);
  }

  /** Ends a variable, started or not. Unless it is kept, its id may be given out again. */
  remove(variable: number): void {
    const rows = this.#rows, { ints, reals } = rows;
    if ((ints[variable + Variable.Flags]! & VariableFlag.Bundled) !== 0) {
      this.#bundles.release(variable);
    }
    const level = reals[(variable >> 1) + VariableReal.Level]!;
    if (level !== 0) {
      this.#constraints.dropMember(ints[variable + Variable.Bottleneck]!);
      const end = ints[variable + Variable.End]!;
      for (let element = variable + Variable.Size; element < end; element += Element.Size) {
        const constraint = ints[element + Element.Constraint]!, at = constraint >> 1;
        if (rows.unlink(element)) {
          // The sums lose their rounding. A new crowd may all end together, and need no bundle.
          reals[at + ConstraintReal.Load] = reals[at + ConstraintReal.CoefficientSum] = 0;
          reals[at + ConstraintReal.BundleDebt] = 1;
          continue;
        }
        const coefficient = reals[(element >> 1) + ElementReal.Coefficient]!;
        reals[at + ConstraintReal.CoefficientSum]! -= coefficient;
        const load = reals[at + ConstraintReal.Load]! -= coefficient * level;
        if (load > reals[at + ConstraintReal.Alarm]!) this.#constraints.doubt(constraint, false);
      }
      reals[(variable >> 1) + VariableReal.Level] = 0;
      this.#deadlines.dates.delete(variable);
    }
    const flags = ints[variable + Variable.Flags]! &= ~VariableFlag.Busy;
    if ((flags & VariableFlag.Kept) === 0) this.variables.release(variable);
  }

  /** Applies the changes made at `now`. */
  solve(): void {
    if (this.#constraints.queue.size !== 0) this.#mend();
    this.#retime();
  }

  /** The rate that the last solve gave a variable. */
  rateOf(variable: number): number {
    const { reals } = this.#rows, at = variable >> 1;
    const level = this.#is(variable, VariableFlag.Bundled)
      ? this.#bundles.of(variable).level
      : reals[at + VariableReal.Level]!;
    return level / reals[at + VariableReal.Penalty]!;
  }

  /** When a variable would be done at the rate of the last solve, if that gave it one. */
  endDateOf(variable: number): number | undefined {
    const { dates, now } = this.#deadlines;
    if (this.#is(variable, VariableFlag.Bundled)) {
      const bundle = this.#bundles.of(variable);
      return now + bundle.workLeftOf(variable) / bundle.level;
    }
    return this.isStarted(variable) && dates.has(variable) ? dates.keyOf(variable) : undefined;
  }

  #is(variable: number, flag: VariableFlag): boolean {
    return (this.#rows.ints[variable + Variable.Flags]! & flag) !== 0;
  }

  #retime(): void {
    const deadlines = this.#deadlines, { changed } = deadlines, { ints, reals } = this.#rows;
    while (changed.length !== 0) {
      const variable = changed.shift();
      const flags = ints[variable + Variable.Flags]! &= ~VariableFlag.Changed;
      if (reals[(variable >> 1) + VariableReal.Level] === 0) continue;
      if ((flags & VariableFlag.Bundle) !== 0) this.#bundles.of(variable).reschedule();
      else if ((flags & VariableFlag.Bundled) === 0 && deadlines.setPace(variable)) {
        deadlines.schedule(variable, 0);
      }
    }
  }

  #mend(): void {
    const constraints = this.#constraints, queue = constraints.queue, { reals } = this.#rows;
    this.solveCount++;
    for (let steps = 1; queue.size !== 0; steps++) {
      if (steps % STEPS_BEFORE_WIDER_TIES === 0) {
        this.#tie *= 2;
        invariant(this.#tie < WIDEST_TIE, "the max-min levels settle");
      }
      const constraint = constraints.dequeue(), at = constraint >> 1;
      if (constraints.isSlack(constraint)) {
        constraints.setLevel(constraint, Infinity);
        continue;
      }
      if (reals[at + ConstraintReal.FillLevel]! < 0) this.#findFillLevel(constraint);
      const key = Math.min(
        reals[at + ConstraintReal.FillLevel]!,
        reals[at + ConstraintReal.Level]!,
      );
      if (key === Infinity) constraints.setLevel(constraint, Infinity);
      else if (key > queue.firstKey * (1 + this.#tie)) constraints.enqueue(constraint, key);
      else {
        constraints.sweepLevel = key;
        this.#settle(constraint);
      }
    }
    this.#tie = TIE;
    constraints.sweepLevel = 0;
    this.#bundles.gatherCrowds();
  }

  /**
   * Finds the level at which a constraint fills if its members rise to their bounds and the other
   * variables stop where they are. The load is concave in the level, so Newton's method reaches it
   * from below after the first step, and that one is usually enough.
   */
  #findFillLevel(constraint: number): void {
    const { ints, reals } = this.#rows, at = constraint >> 1;
    let isBelow = ints[constraint + Constraint.MemberCount] === 0;
    let guess = isBelow ? 0 : reals[at + ConstraintReal.Level]!;
    for (;; isBelow = true) {
      let load = 0, stoppedLoad = 0, risingSum = 0, highestStopped = 0, lowestRising = Infinity;
      let count = 0;
      for (let element = constraint; (element = ints[element + Element.Next]!) !== constraint;) {
        const variable = ints[element + Element.Variable]!;
        const level = reals[(variable >> 1) + VariableReal.Level]!;
        if ((ints[variable + Variable.Flags]! & VariableFlag.Bundle) !== 0) {
          this.#bundles.of(variable).watch(element);
        }
        const coefficient = reals[(element >> 1) + ElementReal.Coefficient]!;
        const isMember = ints[variable + Variable.Bottleneck] === constraint;
        const limit = isMember ? reals[(variable >> 1) + VariableReal.BoundLevel]! : level;
        count++;
        load += coefficient * level;
        if (limit > guess) {
          risingSum += coefficient;
          if (limit < lowestRising) lowestRising = limit;
        } else {
          stoppedLoad += coefficient * limit;
          if (limit > highestStopped) highestStopped = limit;
        }
      }
      this.touchCount += count;
      const room = reals[at + ConstraintReal.Capacity]! - stoppedLoad;
      const level = risingSum === 0 ? Infinity : room / risingSum;
      if (level <= lowestRising && (isBelow || level * (1 + this.#tie) >= highestStopped)) {
        reals[at + ConstraintReal.Load] = load;
        reals[at + ConstraintReal.FillLevel] = isBelow ? Math.max(level, guess) : level;
        return;
      }
      guess = Math.max(level, 0);
    }
  }

  /** Moves a constraint's members to its fill level, and makes members of all that stand higher. */
  #settle(constraint: number): void {
    const constraints = this.#constraints, bundles = this.#bundles, { ints, reals } = this.#rows;
    const oldLevel = reals[(constraint >> 1) + ConstraintReal.Level]!;
    let level = reals[(constraint >> 1) + ConstraintReal.FillLevel]!;
    if (Math.abs(level / oldLevel - 1) <= this.#tie) level = oldLevel;
    const bundle = bundles.on(constraint);
    if (bundle !== undefined && level >= bundle.lowestBoundLevel) {
      bundles.releaseBounded(bundle, level);
      reals[(constraint >> 1) + ConstraintReal.FillLevel] = STALE;
      return constraints.enqueue(constraint, oldLevel);
    }
    constraints.settling = constraint;
    reals[(constraint >> 1) + ConstraintReal.FillLevel] = level;
    const highestTied = level * (1 + this.#tie);
    for (let element = constraint; (element = ints[element + Element.Next]!) !== constraint;) {
      const variable = ints[element + Element.Variable]!;
      const bottleneck = ints[variable + Variable.Bottleneck]!;
      const boundLevel = reals[(variable >> 1) + VariableReal.BoundLevel]!;
      if (bottleneck !== constraint) {
        if (reals[(variable >> 1) + VariableReal.Level]! <= highestTied) continue;
        if ((ints[variable + Variable.Flags]! & VariableFlag.Bundle) !== 0) {
          // The cell goes, and the elements it stood for come up later in this list.
          const cell = element;
          element = ints[cell + Element.Previous]!;
          bundles.releaseCell(cell);
          continue;
        }
        constraints.dropMember(bottleneck);
        ints[variable + Variable.Bottleneck] = constraint;
        ints[constraint + Constraint.MemberCount]!++;
      } else if (boundLevel <= level) {
        ints[variable + Variable.Bottleneck] = NONE;
        ints[constraint + Constraint.MemberCount]!--;
      }
      this.#move(variable, constraint);
    }
    constraints.settling = NONE;
    constraints.setLevel(constraint, level);
    bundles.noteSettled(constraint);
  }

  /** To the constraint's fill level, or its own bound. A level as an argument would be boxed. */
  #move(variable: number, settling: number): void {
    const { ints, reals } = this.#rows, constraints = this.#constraints;
    const fillLevel = reals[(settling >> 1) + ConstraintReal.FillLevel]!;
    const boundLevel = reals[(variable >> 1) + VariableReal.BoundLevel]!;
    const level = boundLevel < fillLevel ? boundLevel : fillLevel;
    const change = level - reals[(variable >> 1) + VariableReal.Level]!;
    if (change === 0) return;
    this.levelChangeCount++;
    this.#deadlines.noteChange(variable);
    if ((ints[variable + Variable.Flags]! & VariableFlag.Bundle) !== 0) {
      return this.#bundles.of(variable).setLevel(level);
    }
    reals[(variable >> 1) + VariableReal.Level] = level;
    const end = ints[variable + Variable.End]!;
    for (let element = variable + Variable.Size; element < end; element += Element.Size) {
      const constraint = ints[element + Element.Constraint]!, at = constraint >> 1;
      const coefficient = reals[(element >> 1) + ElementReal.Coefficient]!;
      const load = reals[at + ConstraintReal.Load]! += coefficient * change;
      if (load > reals[at + ConstraintReal.Alarm]!) constraints.doubt(constraint, change > 0);
    }
  }
}

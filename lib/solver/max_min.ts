/** Weighted max-min sharing with bounds, kept up to date as variables come and go. */

import { invariant } from "../base/errors.ts";
import { IntQueue } from "../base/int_queue.ts";
import { Bundle, type Tables } from "./bundle.ts";
import { Constraints, STALE, TIE } from "./constraints.ts";
import { Deadlines } from "./deadlines.ts";
import { Elements } from "./elements.ts";
import { BUNDLE, NONE, Variables } from "./variables.ts";

/** What a new variable uses: entries `first` to `first + count` of two columns. */
export interface Usage {
  /** Each constraint at most once. */
  readonly constraints: Int32Array;
  readonly weights: Float64Array;
  readonly first: number;
  readonly count: number;
  /** Rates on one bottleneck are in inverse proportion to this. */
  readonly penalty: number;
  /** The highest rate: positive and finite. */
  readonly bound: number;
}

/** Rounding could keep tied constraints trading places. Ties are widened long before it shows. */
const STEPS_BEFORE_WIDER_TIES = 1 << 22;
const WIDEST_TIE = 1e-8;

/**
 * The rates are right when no constraint is over capacity and every variable is at its bound or a
 * member of a full constraint on which no level is higher than its own. A change breaks that for a
 * few constraints. They are mended from the lowest level up, since a change at one level never
 * reaches below it, and each mend may put others in doubt.
 */
export class MaxMin {
  /** How many solves had anything to mend, the elements they read and the levels they changed. */
  solveCount = 0;
  touchCount = 0;
  levelChangeCount = 0;

  readonly #elements = new Elements();
  readonly #variables = new Variables();
  readonly #constraints = new Constraints();
  readonly #deadlines = new Deadlines();
  readonly #tables: Tables = {
    elements: this.#elements,
    variables: this.#variables,
    constraints: this.#constraints,
    deadlines: this.#deadlines,
  };
  readonly #bundlesByConstraint: (Bundle | undefined)[] = [];
  readonly #crowdedConstraints = new IntQueue();
  readonly #bundleThreshold: number;
  #tie = TIE;

  /** @param bundleThreshold This many members of one constraint are worth a bundle. */
  constructor(bundleThreshold: number = 32) {
    this.#bundleThreshold = bundleThreshold;
  }

  addConstraint(capacity: number): number {
    const head = this.#elements.allocate(1);
    this.#elements.startList(head);
    this.#bundlesByConstraint.push(undefined);
    return this.#constraints.add(capacity, head);
  }

  /** Whether any started variable uses the constraint. */
  isInUse(constraint: number): boolean {
    const head = this.#constraints.heads[constraint]!;
    return this.#elements.next[head] !== head;
  }

  /** A variable that is done once its rate has added up to `amount`. It waits for `start`. */
  create(usage: Usage, amount: number): number {
    const variables = this.#variables, elements = this.#elements;
    const { first, count, penalty } = usage;
    const variable = variables.allocate();
    const firstElement = elements.allocate(count);
    for (let index = 0; index < count; index++) {
      elements.constraints[firstElement + index] = usage.constraints[first + index]!;
      elements.coefficients[firstElement + index] = usage.weights[first + index]! / penalty;
      elements.variables[firstElement + index] = variable;
    }
    variables.firstElements[variable] = firstElement;
    variables.elementCounts[variable] = count;
    variables.penalties[variable] = penalty;
    variables.boundLevels[variable] = usage.bound * penalty;
    this.#deadlines.assign(variable, amount * penalty);
    return variable;
  }

  /** Lets a variable take its share, from the next `solve` on. */
  start(variable: number): void {
    const variables = this.#variables, elements = this.#elements, constraints = this.#constraints;
    const first = variables.firstElements[variable]!;
    const end = first + variables.elementCounts[variable]!;
    // The lowest full constraint on its way is the likeliest bottleneck.
    let level = variables.boundLevels[variable]!, bottleneck = NONE;
    for (let element = first; element < end; element++) {
      const constraint = elements.constraints[element]!;
      if (constraints.levels[constraint]! < level) {
        level = constraints.levels[constraint]!;
        bottleneck = constraint;
      }
    }
    variables.levels[variable] = level;
    variables.bottlenecks[variable] = bottleneck;
    if (bottleneck !== NONE) constraints.memberCounts[bottleneck]!++;
    for (let element = first; element < end; element++) {
      const constraint = elements.constraints[element]!;
      const coefficient = elements.coefficients[element]!;
      elements.append(constraints.heads[constraint]!, element);
      constraints.coefficientSums[constraint]! += coefficient;
      constraints.addLoad(constraint, coefficient * level);
    }
    this.#deadlines.noteChange(variable);
  }

  /** Forgets a variable, started or not. Its id may be given out again. */
  remove(variable: number): void {
    const variables = this.#variables, elements = this.#elements, constraints = this.#constraints;
    if (variables.isBundled[variable] === 1) this.#unbundle(variable);
    const first = variables.firstElements[variable]!, count = variables.elementCounts[variable]!;
    const level = variables.levels[variable]!;
    if (level !== 0) {
      constraints.dropMember(variables.bottlenecks[variable]!);
      for (let element = first; element < first + count; element++) {
        const constraint = elements.constraints[element]!;
        const coefficient = elements.coefficients[element]!;
        constraints.coefficientSums[constraint]! -= coefficient;
        constraints.addLoad(constraint, -coefficient * level);
        if (elements.unlink(element)) constraints.noteEmpty(constraint);
      }
      this.#deadlines.dates.delete(variable);
    }
    elements.release(first, count);
    variables.release(variable);
  }

  /** Applies the changes made at `now`. Returns the date when the next variable is done. */
  solve(now: number): number {
    const deadlines = this.#deadlines, variables = this.#variables;
    deadlines.now = now;
    if (this.#constraints.queue.size !== 0) this.#mend();
    while (deadlines.changed.length !== 0) {
      const variable = deadlines.takeChanged();
      const level = variables.levels[variable]!;
      if (level === 0 || variables.isBundled[variable] === 1) continue;
      if (variables.elementCounts[variable] === BUNDLE) this.#bundleOf(variable).reschedule();
      else if (deadlines.setPace(variable, level)) deadlines.schedule(variable, 0);
    }
    return deadlines.dates.firstKey;
  }

  /** A variable that is done by `horizon`, for the caller to remove, or -1 if there is none. */
  firstDoneBy(horizon: number): number {
    const dates = this.#deadlines.dates;
    if (dates.firstKey > horizon) return NONE;
    const variable = dates.firstId;
    const isBundle = this.#variables.elementCounts[variable] === BUNDLE;
    return isBundle ? this.#bundleOf(variable).members.firstId : variable;
  }

  /** The rate that the last solve gave a variable. */
  rateOf(variable: number): number {
    const { levels, penalties, isBundled } = this.#variables;
    const level = isBundled[variable] === 1 ? this.#bundleOf(variable).level : levels[variable]!;
    return level / penalties[variable]!;
  }

  /** When a variable would be done at the rate of the last solve, if that gave it one. */
  endDateOf(variable: number): number | undefined {
    const { dates, now } = this.#deadlines;
    if (this.#variables.isBundled[variable] === 1) {
      const bundle = this.#bundleOf(variable);
      return now + bundle.workLeftOf(variable) / bundle.level;
    }
    return dates.has(variable) ? dates.keyOf(variable) : undefined;
  }

  /** A variable's constraints, each with the weight that it was created with. */
  weightsOf(variable: number): [constraint: number, weight: number][] {
    const { firstElements, elementCounts, penalties } = this.#variables;
    const { constraints, coefficients } = this.#elements;
    return Array.from({ length: elementCounts[variable]! }, (_, index) => {
      const element = firstElements[variable]! + index;
      return [constraints[element]!, coefficients[element]! * penalties[variable]!];
    });
  }

  #mend(): void {
    const constraints = this.#constraints, queue = constraints.queue;
    this.solveCount++;
    for (let steps = 1; queue.size !== 0; steps++) {
      if (steps % STEPS_BEFORE_WIDER_TIES === 0) {
        this.#tie *= 2;
        invariant(this.#tie < WIDEST_TIE, "the max-min levels settle");
      }
      const constraint = constraints.dequeue();
      if (constraints.isSlack(constraint)) {
        constraints.setLevel(constraint, Infinity);
        continue;
      }
      if (constraints.fillLevels[constraint]! < 0) this.#findFillLevel(constraint);
      const key = Math.min(constraints.fillLevels[constraint]!, constraints.levels[constraint]!);
      if (key === Infinity) constraints.setLevel(constraint, Infinity);
      else if (key > queue.firstKey * (1 + this.#tie)) constraints.enqueue(constraint, key);
      else {
        constraints.sweepLevel = key;
        this.#settle(constraint);
      }
    }
    this.#tie = TIE;
    constraints.sweepLevel = 0;
    while (this.#crowdedConstraints.length !== 0) this.#bundle(this.#crowdedConstraints.shift());
  }

  /**
   * Finds the level at which a constraint fills if its members rise to their bounds and the other
   * variables stop where they are. The load is concave in the level, so Newton's method reaches it
   * from below after the first step, and that one is usually enough.
   */
  #findFillLevel(constraint: number): void {
    const constraints = this.#constraints;
    const { next, coefficients, variables: variableOf } = this.#elements;
    const { levels, boundLevels, bottlenecks, elementCounts } = this.#variables;
    const head = constraints.heads[constraint]!, capacity = constraints.capacities[constraint]!;
    let isBelow = constraints.memberCounts[constraint] === 0;
    let guess = isBelow ? 0 : constraints.levels[constraint]!;
    for (;; isBelow = true) {
      let load = 0, stoppedLoad = 0, risingSum = 0, highestStopped = 0, lowestRising = Infinity;
      let count = 0;
      for (let element = next[head]!; element !== head; element = next[element]!, count++) {
        const variable = variableOf[element]!, coefficient = coefficients[element]!;
        if (elementCounts[variable] === BUNDLE) this.#bundleOf(variable).watch(element);
        const level = levels[variable]!;
        const limit = bottlenecks[variable] === constraint ? boundLevels[variable]! : level;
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
      const level = risingSum === 0 ? Infinity : (capacity - stoppedLoad) / risingSum;
      if (level <= lowestRising && (isBelow || level * (1 + this.#tie) >= highestStopped)) {
        constraints.loads[constraint] = load;
        constraints.fillLevels[constraint] = isBelow ? Math.max(level, guess) : level;
        return;
      }
      guess = Math.max(level, 0);
    }
  }

  /** Moves a constraint's members to its fill level, and makes members of all that stand higher. */
  #settle(constraint: number): void {
    const constraints = this.#constraints;
    const { next, previous, variables: variableOf } = this.#elements;
    const { levels, boundLevels, bottlenecks, elementCounts } = this.#variables;
    const oldLevel = constraints.levels[constraint]!;
    let level = constraints.fillLevels[constraint]!;
    if (Math.abs(level / oldLevel - 1) <= this.#tie) level = oldLevel;
    const bundle = this.#bundlesByConstraint[constraint];
    if (bundle !== undefined && level >= bundle.lowestBoundLevel) {
      this.#unbundleBounded(bundle, level);
      constraints.fillLevels[constraint] = STALE;
      return constraints.enqueue(constraint, oldLevel);
    }
    constraints.settling = constraint;
    const head = constraints.heads[constraint]!, highestTied = level * (1 + this.#tie);
    for (let element = next[head]!; element !== head; element = next[element]!) {
      const variable = variableOf[element]!;
      if (bottlenecks[variable] !== constraint) {
        if (levels[variable]! <= highestTied) continue;
        if (elementCounts[variable] === BUNDLE) {
          // The cell goes, and the elements it stood for come up later in this list.
          const cell = element;
          element = previous[cell]!;
          this.#unbundleCell(cell);
          continue;
        }
        constraints.dropMember(bottlenecks[variable]!);
        bottlenecks[variable] = constraint;
        constraints.memberCounts[constraint]!++;
      } else if (boundLevels[variable]! <= level) {
        bottlenecks[variable] = NONE;
        constraints.memberCounts[constraint]!--;
      }
      this.#setLevel(variable, Math.min(level, boundLevels[variable]!));
    }
    constraints.settling = NONE;
    constraints.setLevel(constraint, level);
    if (this.#looseCount(constraint) >= this.#bundleThreshold) {
      this.#crowdedConstraints.push(constraint);
    }
  }

  #setLevel(variable: number, level: number): void {
    const variables = this.#variables;
    const change = level - variables.levels[variable]!;
    if (change === 0) return;
    this.levelChangeCount++;
    this.#deadlines.noteChange(variable);
    const count = variables.elementCounts[variable]!;
    if (count === BUNDLE) return this.#bundleOf(variable).setLevel(level);
    variables.levels[variable] = level;
    const constraints = this.#constraints;
    const { constraints: constraintOf, coefficients } = this.#elements;
    const first = variables.firstElements[variable]!;
    for (let element = first; element < first + count; element++) {
      constraints.addLoad(constraintOf[element]!, coefficients[element]! * change);
    }
  }

  /** The bundle that a variable is in, or stands for. */
  #bundleOf(variable: number): Bundle {
    return this.#bundlesByConstraint[this.#variables.bottlenecks[variable]!]!;
  }

  /** How many of a constraint's members are outside its bundle. */
  #looseCount(constraint: number): number {
    const bundledCount = this.#bundlesByConstraint[constraint]?.members.size ?? 0;
    return this.#constraints.memberCounts[constraint]! - bundledCount;
  }

  #bundle(constraint: number): void {
    const looseCount = this.#looseCount(constraint), { bundleDebts } = this.#constraints;
    if (looseCount < this.#bundleThreshold) return;
    if (bundleDebts[constraint]! > 0) {
      bundleDebts[constraint]! -= looseCount;
      return;
    }
    const elements = this.#elements, head = this.#constraints.heads[constraint]!;
    const bundle = this.#bundlesByConstraint[constraint] ??= new Bundle(this.#tables, constraint);
    for (let element = elements.next[head]!; element !== head;) {
      const variable = elements.variables[element]!;
      element = elements.next[element]!;
      const isMember = this.#variables.bottlenecks[variable] === constraint;
      if (isMember && variable !== bundle.variable) bundle.absorb(variable);
    }
  }

  #unbundle(member: number): void {
    const bundle = this.#bundleOf(member);
    bundle.release(member);
    if (bundle.members.size !== 0) return;
    this.#bundlesByConstraint[this.#variables.bottlenecks[member]!] = undefined;
    this.#deadlines.dates.delete(bundle.variable);
    this.#variables.release(bundle.variable);
  }

  #unbundleCell(cell: number): void {
    const { next, variables: variableOf } = this.#elements;
    for (let element = next[cell + 1]!; element !== cell + 1;) {
      const member = variableOf[element]!;
      element = next[element]!;
      this.#constraints.bundleDebts[this.#variables.bottlenecks[member]!]! += this.#bundleThreshold;
      this.#unbundle(member);
    }
  }

  /** Takes out the members whose bound keeps them from following the bundle to `level`. */
  #unbundleBounded(bundle: Bundle, level: number): void {
    bundle.lowestBoundLevel = Infinity;
    for (const member of bundle.members.ids()) {
      const boundLevel = this.#variables.boundLevels[member]!;
      if (boundLevel <= level) this.#unbundle(member);
      else bundle.lowestBoundLevel = Math.min(bundle.lowestBoundLevel, boundLevel);
    }
  }
}

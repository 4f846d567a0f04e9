import { MinHeap } from "../../base/mod.ts";
import { Constraint, ConstraintReal, NONE, type Rows } from "./rows.ts";

/** Levels or loads whose relative gap is smaller than this are tied. */
export const TIE = 1e-13;

/** As a fill level: the load has changed since the fill level was found. */
export const STALE = -1;
/** Likewise, and the load went so high that its running sum has lost digits. */
const STALE_AND_ROUNDED = -2;
const ROUNDING_OVERLOAD = 64;

/** The loads and levels of max-min constraints, and the queue of those whose level may be wrong. */
export class Constraints {
  /** The constraint being given a new level, which need not hear of its own changes. */
  settling = NONE;
  /** No level below this one changes any more in this solve. */
  sweepLevel = 0;
  /** Keyed by a level below which the constraint is known to be right. */
  readonly queue: MinHeap;
  readonly #rows: Rows;

  constructor(rows: Rows) {
    this.#rows = rows;
    this.queue = new MinHeap(rows.heapIndex);
  }

  add(capacity: number): number {
    const constraint = this.#rows.allocate(Constraint.Size), { reals } = this.#rows;
    reals[(constraint >> 1) + ConstraintReal.Capacity] = capacity;
    reals[(constraint >> 1) + ConstraintReal.Key] = Infinity;
    reals[(constraint >> 1) + ConstraintReal.BundleDebt] = 1;
    this.#rows.startList(constraint);
    this.setLevel(constraint, Infinity);
    return constraint;
  }

  /** A change of load spreads through full and overflowing constraints only. */
  addLoad(constraint: number, change: number): void {
    const { reals } = this.#rows, load = reals[(constraint >> 1) + ConstraintReal.Load]! += change;
    if (load > reals[(constraint >> 1) + ConstraintReal.Alarm]!) this.doubt(constraint, change > 0);
  }

  /** To be called when a change has left the load above the alarm. */
  doubt(constraint: number, hasGrown: boolean): void {
    if (constraint === this.settling) return;
    const { reals } = this.#rows, at = constraint >> 1;
    if (reals[at + ConstraintReal.FillLevel]! >= 0) reals[at + ConstraintReal.FillLevel] = STALE;
    let key = reals[at + ConstraintReal.Level]!;
    if (hasGrown) {
      const capacity = reals[at + ConstraintReal.Capacity]!;
      if (reals[at + ConstraintReal.Load]! > ROUNDING_OVERLOAD * capacity) {
        reals[at + ConstraintReal.FillLevel] = STALE_AND_ROUNDED;
      }
      // It cannot fill before the level at which all its variables together would fill it.
      const earliest = capacity / reals[at + ConstraintReal.CoefficientSum]!;
      key = Math.min(key, Math.max(this.sweepLevel, earliest));
    }
    if (key < reals[at + ConstraintReal.Key]!) this.enqueue(constraint, key);
  }

  /** Records the level of a constraint that is not queued. */
  setLevel(constraint: number, level: number): void {
    const { ints, reals } = this.#rows, at = constraint >> 1;
    const isFull = ints[constraint + Constraint.MemberCount] !== 0;
    const mostLoad = reals[at + ConstraintReal.Capacity]! * (1 + TIE);
    reals[at + ConstraintReal.Level] = isFull ? level : Infinity;
    reals[at + ConstraintReal.Alarm] = isFull ? -Infinity : mostLoad;
    reals[at + ConstraintReal.FillLevel] = STALE;
  }

  dropMember(constraint: number): void {
    const { ints, reals } = this.#rows, at = constraint >> 1;
    if (constraint === NONE || --ints[constraint + Constraint.MemberCount]! !== 0) return;
    if (reals[at + ConstraintReal.Key] === Infinity) this.setLevel(constraint, Infinity);
    else reals[at + ConstraintReal.Level] = Infinity;
  }

  /** Whether a queued constraint turns out to hold nothing back and to have room. */
  isSlack(constraint: number): boolean {
    const { ints, reals } = this.#rows, at = constraint >> 1;
    return ints[constraint + Constraint.MemberCount] === 0 &&
      reals[at + ConstraintReal.FillLevel] === STALE &&
      reals[at + ConstraintReal.Load]! <= reals[at + ConstraintReal.Capacity]! * (1 + TIE);
  }

  enqueue(constraint: number, key: number): void {
    const { reals } = this.#rows;
    reals[(constraint >> 1) + ConstraintReal.Key] = key;
    reals[(constraint >> 1) + ConstraintReal.Alarm] = -Infinity;
    this.queue.set(constraint, key);
  }

  dequeue(): number {
    const constraint = this.queue.pop();
    this.#rows.reals[(constraint >> 1) + ConstraintReal.Key] = Infinity;
    return constraint;
  }
}

import { grown } from "../base/arrays.ts";
import { MinHeap } from "../base/min_heap.ts";
import { NONE } from "./variables.ts";

/** Levels or loads whose relative gap is smaller than this are tied. */
export const TIE = 1e-13;

/** In `fillLevels`: the load has changed since the fill level was found. */
export const STALE = -1;
/** Likewise, and the load went so high that its running sum has lost digits. */
const STALE_AND_ROUNDED = -2;
const ROUNDING_OVERLOAD = 64;

/** The table of max-min constraints, and the queue of those whose level may be wrong. */
export class Constraints {
  capacities: Float64Array = new Float64Array(64);
  /** A running sum. It only raises alarms: levels are computed from the elements. */
  loads: Float64Array = new Float64Array(64);
  coefficientSums: Float64Array = new Float64Array(64);
  /** A load above this needs a look: the capacity, or any load once full or queued. */
  alarms: Float64Array = new Float64Array(64);
  /** The level of the members, the variables that it holds back. Infinity when it has none. */
  levels: Float64Array = new Float64Array(64);
  memberCounts: Int32Array = new Int32Array(64);
  /** While queued: the level at which it fills, or negative if that is not known. */
  fillLevels: Float64Array = new Float64Array(64);
  /** How many members it must move one by one before a bundle is worth its making. */
  bundleDebts: Float64Array = new Float64Array(64);
  /** The head of its list of elements. */
  heads: Int32Array = new Int32Array(64);

  /** The constraint being given a new level, which need not hear of its own changes. */
  settling = NONE;
  /** No level below this one changes any more in this solve. */
  sweepLevel = 0;

  /** Keyed by a level below which the constraint is known to be right. */
  readonly queue: MinHeap = new MinHeap();
  /** The key in the queue, or infinity when not in it. */
  #keys = new Float64Array(64);
  #count = 0;

  add(capacity: number, head: number): number {
    const constraint = this.#count++;
    if (constraint === this.heads.length) this.#grow(2 * constraint);
    this.capacities[constraint] = capacity;
    this.heads[constraint] = head;
    this.#keys[constraint] = Infinity;
    this.setLevel(constraint, Infinity);
    this.noteEmpty(constraint);
    return constraint;
  }

  /** Clears the sums of their rounding. A new crowd may all end together, and need no bundle. */
  noteEmpty(constraint: number): void {
    this.loads[constraint] = 0;
    this.coefficientSums[constraint] = 0;
    this.bundleDebts[constraint] = 1;
  }

  /** A change of load spreads through full and overflowing constraints only. */
  addLoad(constraint: number, change: number): void {
    const load = this.loads[constraint]! += change;
    if (load > this.alarms[constraint]!) this.#doubt(constraint, change > 0);
  }

  /** Records the level of a constraint that is not queued. */
  setLevel(constraint: number, level: number): void {
    const isFull = this.memberCounts[constraint] !== 0;
    this.levels[constraint] = isFull ? level : Infinity;
    this.alarms[constraint] = isFull ? -Infinity : this.capacities[constraint]! * (1 + TIE);
    this.fillLevels[constraint] = STALE;
  }

  dropMember(constraint: number): void {
    if (constraint === NONE || --this.memberCounts[constraint]! !== 0) return;
    if (this.#keys[constraint] === Infinity) this.setLevel(constraint, Infinity);
    else this.levels[constraint] = Infinity;
  }

  /** Whether a queued constraint turns out to hold nothing back and to have room. */
  isSlack(constraint: number): boolean {
    return this.memberCounts[constraint] === 0 && this.fillLevels[constraint] === STALE &&
      this.loads[constraint]! <= this.capacities[constraint]! * (1 + TIE);
  }

  enqueue(constraint: number, key: number): void {
    this.#keys[constraint] = key;
    this.alarms[constraint] = -Infinity;
    this.queue.set(constraint, key);
  }

  dequeue(): number {
    const constraint = this.queue.pop();
    this.#keys[constraint] = Infinity;
    return constraint;
  }

  #doubt(constraint: number, hasGrown: boolean): void {
    if (constraint === this.settling) return;
    const capacity = this.capacities[constraint]!;
    if (this.fillLevels[constraint]! >= 0) this.fillLevels[constraint] = STALE;
    let key = this.levels[constraint]!;
    if (hasGrown) {
      if (this.loads[constraint]! > ROUNDING_OVERLOAD * capacity) {
        this.fillLevels[constraint] = STALE_AND_ROUNDED;
      }
      // It cannot fill before the level at which all its variables together would fill it.
      const earliest = capacity / this.coefficientSums[constraint]!;
      key = Math.min(key, Math.max(this.sweepLevel, earliest));
    }
    if (key < this.#keys[constraint]!) this.enqueue(constraint, key);
  }

  #grow(length: number): void {
    this.capacities = grown(this.capacities, length);
    this.loads = grown(this.loads, length);
    this.coefficientSums = grown(this.coefficientSums, length);
    this.alarms = grown(this.alarms, length);
    this.levels = grown(this.levels, length);
    this.memberCounts = grown(this.memberCounts, length);
    this.fillLevels = grown(this.fillLevels, length);
    this.bundleDebts = grown(this.bundleDebts, length);
    this.heads = grown(this.heads, length);
    this.#keys = grown(this.#keys, length);
  }
}

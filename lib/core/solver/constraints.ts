import { Heap } from "../collections/heap.ts";
import { int } from "../memory.ts";
import { Constraint, STALE } from "./records.ts";

/** Levels or loads whose relative gap is smaller than this are tied. */
export const TIE: number = 1e-13;

/** A constraint without members lets its ties go first, which then leave it nothing to take. */
export const AFTER_TIES: number = 1 + 4 * TIE;

/** As a fill level: it is stale, and the load went so high that its running sum has lost digits. */
const STALE_AND_ROUNDED: number = -2;
const ROUNDING_OVERLOAD: number = 64;

/** The loads and levels of constraints, and the queue of the dirty ones, whose level may be wrong. */
export class Constraints {
  /** How many solves found a dirty constraint. */
  solveCount: number = 0;
  /** The constraint being given a new level, which need not hear of its own changes. */
  settling: Constraint | null = null;
  /** No level below this one changes any more in this solve. */
  sweepLevel: number = 0;
  /** Keyed by a level below which the constraint is known to be right. */
  readonly queue: Heap<Constraint> = new Heap<Constraint>();

  add(capacity: number, id: int): Constraint {
    const constraint = new Constraint(capacity, id);
    this.setLevel(constraint, Infinity);
    return constraint;
  }

  /** A change of load spreads through full and overflowing constraints only. */
  addLoad(constraint: Constraint, change: number): void {
    constraint.load += change;
    if (constraint.load > constraint.alarm) this.markDirty(constraint, change > 0);
  }

  /** Records the level of a constraint that is not queued. */
  setLevel(constraint: Constraint, level: number): void {
    const isFull = constraint.memberCount !== 0;
    constraint.level = isFull ? level : Infinity;
    constraint.alarm = isFull ? -Infinity : constraint.capacity * (1 + TIE);
    constraint.fillLevel = STALE;
  }

  dropMember(constraint: Constraint | null): void {
    if (constraint === null || --constraint.memberCount !== 0) return;
    if (constraint.key === Infinity) this.setLevel(constraint, Infinity);
    else constraint.level = Infinity;
  }

  /** Whether a queued constraint turns out to hold nothing back and to have room. */
  isSlack(constraint: Constraint): boolean {
    return constraint.memberCount === 0 && constraint.fillLevel === STALE &&
      constraint.load <= constraint.capacity * (1 + TIE);
  }

  enqueue(constraint: Constraint, key: number): void {
    constraint.key = key;
    constraint.alarm = -Infinity;
    this.queue.set(constraint, key);
  }

  dequeue(): Constraint {
    const constraint = this.queue.pop();
    constraint.key = Infinity;
    return constraint;
  }

  markDirty(constraint: Constraint, hasGrown: boolean): void {
    if (constraint === this.settling) return;
    if (constraint.fillLevel >= 0) constraint.fillLevel = STALE;
    let key = constraint.level;
    if (hasGrown) {
      const capacity = constraint.capacity;
      if (constraint.load > ROUNDING_OVERLOAD * capacity) constraint.fillLevel = STALE_AND_ROUNDED;
      // It cannot fill before the level at which all its variables together would fill it.
      const share = capacity / constraint.coefficientSum;
      const earliest = constraint.memberCount === 0 ? share * AFTER_TIES : share;
      const lowest = earliest > this.sweepLevel ? earliest : this.sweepLevel;
      if (lowest < key) key = lowest;
    }
    if (key < constraint.key) this.enqueue(constraint, key);
  }
}

export function areTied(level: number, other: number, tie: number): boolean {
  return Math.abs(level - other) <= tie * other;
}

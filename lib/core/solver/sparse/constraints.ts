import { Heap } from "../../collections/heap.ts";
import { int } from "../../memory.ts";
import { Constraint, Element, STALE, Variable } from "../records.ts";
import { TIE } from "../ties.ts";

/** Levels this near may be tied, which a running load has too few digits to tell. */
export const NEAR_TIE: number = 1e-10;

/** A constraint without members lets its ties go first, which then leave it nothing to take. */
export const AFTER_TIES: number = 1 + 4 * TIE;

/** As a fill level: it is stale, and the load went so high that its running sum has lost digits. */
const STALE_AND_ROUNDED: number = -2;
const ROUNDING_OVERLOAD: number = 64;
/** A full constraint whose load stays under this many times its capacity fills near its level. */
const SLIGHT_OVERLOAD: number = 1.02;
/** Within a margin, another variable may stand this many times as high as the members. */
const MOST_UNFAIR: number = 1.5;

/** The loads and levels of constraints, and the queue of the dirty ones, whose level may be wrong. */
export class Constraints {
  /** How many solves found a dirty constraint. */
  solveCount: number = 0;
  /** Of the margins that this solve gives, as a share of a capacity. It is 0 in an exact one. */
  marginWidth: number = 0;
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

  /** Changes a constraint that nothing uses, and that is therefore right as it is. */
  setCapacity(constraint: Constraint, capacity: number): void {
    if (constraint.key !== Infinity) this.queue.delete(constraint);
    constraint.key = Infinity;
    constraint.capacity = capacity;
    this.setLevel(constraint, Infinity);
  }

  /** A change of load spreads through full and overflowing constraints only. */
  addLoad(constraint: Constraint, change: number): void {
    const load = constraint.load + change;
    constraint.load = load;
    if (load > constraint.alarm || load < constraint.lowAlarm) {
      this.markDirty(constraint, change > 0);
    }
  }

  /** Takes note of the level of a variable that uses a constraint and is no member of it. */
  noteOther(constraint: Constraint, level: number): void {
    if (level <= constraint.highestOther) return;
    constraint.highestOther = level;
    // A margin on the load must not hide that the variable takes more than its share.
    if (constraint.hasMargin && level > MOST_UNFAIR * constraint.level) {
      this.markDirty(constraint, true);
    }
  }

  /** Records the level of a constraint that is not queued. */
  setLevel(constraint: Constraint, level: number): void {
    const isFull = constraint.memberCount !== 0;
    constraint.level = isFull ? level : Infinity;
    constraint.alarm = isFull ? -Infinity : constraint.capacity * (1 + TIE);
    constraint.lowAlarm = -Infinity;
    constraint.fillLevel = STALE;
    if (!isFull) constraint.highestOther = Infinity;
  }

  /** Gives a likely level to a constraint that no variable uses yet. The next solve checks it. */
  expectLevel(constraint: Constraint, level: number): void {
    constraint.level = level;
    this.enqueue(constraint, 0);
  }

  /** Makes a variable that has no bottleneck a member of an element's constraint. */
  hold(element: Element): void {
    const constraint = element.constraint;
    element.variable.bottleneck = constraint;
    constraint.memberCount++;
    constraint.addLooseMember(element);
  }

  /** Leaves a variable that is in no group without a bottleneck. */
  letGo(variable: Variable): void {
    const constraint = variable.bottleneck;
    if (constraint === null) return;
    constraint.deleteLooseMember(variable.heldElement);
    variable.bottleneck = null;
    this.dropMember(constraint);
  }

  dropMember(constraint: Constraint): void {
    if (--constraint.memberCount !== 0 || constraint === this.settling) return;
    if (constraint.key === Infinity) this.setLevel(constraint, Infinity);
    else constraint.level = Infinity;
  }

  /** Whether no variable but its members is near or above a level, without looking at them. */
  isAboveOthers(constraint: Constraint, level: number): boolean {
    return constraint.highestOther < level * (1 - NEAR_TIE);
  }

  /** Whether a queued constraint turns out to hold nothing back and to have room. */
  isSlack(constraint: Constraint): boolean {
    return constraint.memberCount === 0 && constraint.fillLevel === STALE &&
      constraint.load <= constraint.capacity * (1 + TIE);
  }

  enqueue(constraint: Constraint, key: number): void {
    constraint.key = key;
    constraint.alarm = constraint.lowAlarm = -Infinity;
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
    const capacity = constraint.capacity, slightLoad = SLIGHT_OVERLOAD * capacity;
    const isSlight = constraint.load <= slightLoad && constraint.hasOwnLevel;
    let key = constraint.level;
    if (hasGrown && !isSlight) {
      if (constraint.load > ROUNDING_OVERLOAD * capacity) constraint.fillLevel = STALE_AND_ROUNDED;
      // It cannot fill before the level at which all its variables together would fill it.
      const share = capacity / constraint.coefficientSum;
      const earliest = constraint.memberCount === 0 ? share * AFTER_TIES : share;
      const lowest = earliest > this.sweepLevel ? earliest : this.sweepLevel;
      if (lowest < key) key = lowest;
    }
    if (key < constraint.key) this.enqueue(constraint, key);
    // More changes of this kind would tell nothing new.
    if (isSlight) constraint.alarm = slightLoad;
  }
}

import { List } from "../../collections/list.ts";
import {
  freeTable,
  grown,
  grownRecords,
  int,
  Ints,
  newInts,
  newReals,
  newRecords,
  Reals,
  Records,
} from "../../memory.ts";
import { Deadlines } from "../deadlines.ts";
import { Constraint, FlowGroup, NO_SLOT, Variable } from "../records.ts";

/** The index of the limit that holds the slots of ended variables. It has no other use. */
export const ENDED: int = 0;
/** A group's load is reserved at this many times its level. */
const HEADROOM: number = 1.02;
/** Rounding stays far below the least coefficient of a sum that is at most this many times it. */
const WIDEST_SUM: number = 1e8;
export const MOST_LIMITS: int = 4096;
const MOST_BOUNDS: int = 256;
/** The tables are dropped once they have this many slots for each variable that is left. */
const MOST_SLOTS_PER_VARIABLE: int = 4;

/** What can hold variables back: a constraint, or a bound that some have in common. */
export class Limit {
  /** None for a bound. */
  constraint: Constraint | null = null;
  boundLevel: number = Infinity;
  /** The variables that it holds back. */
  readonly group: FlowGroup = new FlowGroup(-1);
  /** By the index of a limit, the sum of the coefficients that its group has there. */
  row: Reals = newReals(0);
  /** The level at which the load of its group is reserved. */
  ceiling: number = 0;
  /** The slots of the variables that it applies to, or did before they ended. */
  slots: Ints = newInts(6);
  slotCount: int = 0;

  constructor(public index: int) {}

  get level(): number {
    return this.group.variable.level;
  }
}

/**
 * Which limit holds each variable back, and what each limit's group asks of every other. A variable
 * is known by a slot, which is not used again before `removeAll`.
 */
export class LoadMatrix {
  /** The first `limitCount` are in use. */
  readonly limits: List<Limit> = new List<Limit>();
  limitCount: int = 0;
  readonly bounds: List<Limit> = new List<Limit>();
  /** By limit: the capacity, which is infinite for a bound. */
  capacities: Reals = newReals(0);
  /** By limit: the sum of all coefficients. */
  totals: Reals = newReals(0);
  /** By limit: a sum under this is what rounding has left of nothing. */
  noises: Reals = newReals(0);
  /** By limit: the capacity that is not reserved. One that has some left cannot be full. */
  rooms: Reals = newReals(0);
  /** By slot: the index of the limit that holds it back. */
  holders: Ints = newInts(30);
  variables: Records<Variable> = newRecords<Variable>(30);
  slotCount: int = 0;
  variableCount: int = 0;
  /** False once the variables are too many or differ too much for these tables. */
  isFit: boolean = true;
  private boundIndices: Ints = newInts(30);

  constructor(private readonly deadlines: Deadlines) {
    this.addLimit(null);
  }

  /** Whether most variables have ended. Their slots then slow it, and their rounding lingers. */
  get isOutlived(): boolean {
    return this.slotCount > MOST_SLOTS_PER_VARIABLE * this.variableCount;
  }

  holderOf(variable: Variable): Limit {
    return this.limits.at(this.holders[variable.slot]!);
  }

  /** Gives a variable to the lowest limit on its way, which is its likeliest holder. */
  add(variable: Variable): void {
    if (this.slotCount === this.holders.length) this.growSlots();
    const slot = this.slotCount++, bound = this.boundOf(variable.boundLevel);
    let holder = bound, level = bound.boundLevel;
    variable.slot = slot;
    this.variables[slot] = variable;
    this.boundIndices[slot] = bound.index;
    this.variableCount++;
    this.enlist(bound, slot, 1);
    for (let element = variable.firstElement; element !== null; element = element!.sibling) {
      const constraint = element.constraint;
      const limit = constraint.limitIndex === ENDED
        ? this.addLimit(constraint)
        : this.limits.at(constraint.limitIndex);
      this.enlist(limit, slot, element.coefficient);
      constraint.denseCount++;
      if (limit.level === 0 || limit.level >= level) continue;
      holder = limit;
      level = limit.level;
    }
    this.hold(holder, variable, level);
  }

  /** Takes a variable out, with the work that it has left. */
  remove(variable: Variable): void {
    const totals = this.totals, slot = variable.slot, boundIndex = this.boundIndices[slot]!;
    this.letGo(variable);
    totals[boundIndex] = totals[boundIndex]! - 1;
    for (let element = variable.firstElement; element !== null; element = element!.sibling) {
      const index = element.constraint.limitIndex;
      totals[index] = --element.constraint.denseCount === 0
        ? 0
        : totals[index]! - element.coefficient;
    }
    this.holders[slot] = ENDED;
    variable.slot = NO_SLOT;
    this.variableCount--;
  }

  /** @param level That of the new holder, if it has none yet. */
  handOver(variable: Variable, holder: Limit, level: number): void {
    this.letGo(variable);
    this.hold(holder, variable, level);
  }

  /** Keeps a limit's ceiling a little above its level. Returns whether it had to move. */
  followLevel(limit: Limit): boolean {
    const level = limit.level;
    if (level <= limit.ceiling && level * HEADROOM * HEADROOM >= limit.ceiling) return false;
    const row = this.rowOf(limit), rooms = this.rooms, rise = level * HEADROOM - limit.ceiling;
    for (let index = 0; index < this.limitCount; index++) {
      rooms[index] = rooms[index]! - row[index]! * rise;
    }
    limit.ceiling = level * HEADROOM;
    return true;
  }

  /** A limit's row, with an entry for every limit. */
  rowOf(limit: Limit): Reals {
    if (limit.row.length < this.limitCount) limit.row = grown(limit.row, this.totals.length);
    return limit.row;
  }

  /**
   * Numbers the limits anew, so that what a pass reads lies side by side in memory.
   * @param sequence Every limit but the first, in their new order.
   */
  renumber(sequence: List<Limit>): void {
    const newIndices = newInts(this.limitCount), scratch = newReals(this.limitCount);
    newIndices[ENDED] = ENDED;
    for (let index = ENDED + 1; index < this.limitCount; index++) {
      const limit = sequence.at(index - 1), constraint = limit.constraint;
      newIndices[limit.index] = index;
      limit.index = index;
      if (constraint !== null) constraint.limitIndex = index;
      this.limits.set(index, limit);
    }
    for (let index = ENDED + 1; index < this.limitCount; index++) {
      const limit = this.limits.at(index);
      if (limit.level !== 0) permute(this.rowOf(limit), newIndices, scratch);
    }
    permute(this.capacities, newIndices, scratch);
    permute(this.totals, newIndices, scratch);
    permute(this.noises, newIndices, scratch);
    permute(this.rooms, newIndices, scratch);
    for (let slot = 0; slot < this.slotCount; slot++) {
      this.holders[slot] = newIndices[this.holders[slot]!]!;
      this.boundIndices[slot] = newIndices[this.boundIndices[slot]!]!;
    }
    freeTable(newIndices);
    freeTable(scratch);
  }

  /** Adds every variable to a list, the latest first, and starts afresh. */
  removeAll(removed: List<Variable>): void {
    for (let slot = this.slotCount - 1; slot >= 0; slot--) {
      if (this.holders[slot] === ENDED) continue;
      removed.push(this.variables[slot]!);
      this.remove(this.variables[slot]!);
    }
    for (let index = ENDED + 1; index < this.limitCount; index++) {
      const constraint = this.limits.at(index).constraint;
      if (constraint !== null) constraint.limitIndex = ENDED;
    }
    this.limitCount = ENDED + 1;
    this.bounds.length = 0;
    this.slotCount = 0;
    this.isFit = true;
  }

  private hold(holder: Limit, variable: Variable, level: number): void {
    if (holder.group.members.size === 0) {
      this.deadlines.startClock(holder.group, level);
      holder.ceiling = level * HEADROOM;
    }
    this.deadlines.enterGroup(holder.group, variable);
    this.holders[variable.slot] = holder.index;
    this.count(holder, variable, 1);
  }

  private letGo(variable: Variable): void {
    const holder = this.holderOf(variable);
    this.count(holder, variable, -1);
    this.deadlines.leaveGroup(holder.group, variable);
  }

  /** Adds a variable's coefficients to its holder's row, or with a sign of -1 takes them off. */
  private count(holder: Limit, variable: Variable, sign: number): void {
    const row = this.rowOf(holder), rooms = this.rooms, noises = this.noises;
    const boundIndex = this.boundIndices[variable.slot]!, ceiling = holder.ceiling;
    row[boundIndex] = row[boundIndex]! + sign;
    for (let element = variable.firstElement; element !== null; element = element!.sibling) {
      const index = element.constraint.limitIndex, change = sign * element.coefficient;
      const sum = row[index]! + change;
      row[index] = sum < noises[index]! ? 0 : sum;
      rooms[index] = rooms[index]! - change * ceiling;
    }
  }

  private enlist(limit: Limit, slot: int, coefficient: number): void {
    if (limit.slotCount === limit.slots.length) {
      limit.slots = grown(limit.slots, 2 * limit.slotCount + 2);
    }
    limit.slots[limit.slotCount++] = slot;
    const index = limit.index, total = this.totals[index]! + coefficient;
    const noise = Math.min(this.noises[index]!, coefficient / 2);
    this.totals[index] = total;
    this.noises[index] = noise;
    if (total > WIDEST_SUM * noise) this.isFit = false;
  }

  private boundOf(boundLevel: number): Limit {
    const bounds = this.bounds;
    for (let index = bounds.length - 1; index >= 0; index--) {
      if (bounds.at(index).boundLevel === boundLevel) return bounds.at(index);
    }
    const bound = this.addLimit(null);
    bound.boundLevel = boundLevel;
    bounds.push(bound);
    if (bounds.length > MOST_BOUNDS) this.isFit = false;
    return bound;
  }

  private addLimit(constraint: Constraint | null): Limit {
    const index = this.limitCount++;
    if (index === this.limits.length) this.limits.push(new Limit(index));
    if (index === this.totals.length) {
      this.capacities = grown(this.capacities, 2 * index + 30);
      this.totals = grown(this.totals, 2 * index + 30);
      this.noises = grown(this.noises, 2 * index + 30);
      this.rooms = grown(this.rooms, 2 * index + 30);
    }
    if (index === MOST_LIMITS) this.isFit = false;
    const limit = this.limits.at(index);
    limit.constraint = constraint;
    limit.slotCount = 0;
    this.totals[index] = 0;
    this.noises[index] = Infinity;
    this.capacities[index] = constraint === null ? Infinity : constraint.capacity;
    this.rooms[index] = this.capacities[index]!;
    if (constraint !== null) constraint.limitIndex = index;
    return limit;
  }

  private growSlots(): void {
    const length = 2 * this.slotCount + 2;
    this.holders = grown(this.holders, length);
    this.boundIndices = grown(this.boundIndices, length);
    this.variables = grownRecords(this.variables, length);
  }
}

function permute(table: Reals, newIndices: Ints, scratch: Reals): void {
  for (let index = 0; index < scratch.length; index++) scratch[newIndices[index]!] = table[index]!;
  for (let index = 0; index < scratch.length; index++) table[index] = scratch[index]!;
}

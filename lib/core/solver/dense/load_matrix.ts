import { List } from "../../collections/list.ts";
import { grownRecords, int, Ints, newRecords, Records, short } from "../../memory.ts";
import { Deadlines } from "../deadlines.ts";
import { NO_SLOT, Variable } from "../records.ts";
import { Column } from "./column.ts";
import { Limit } from "./limit.ts";
import { Limits } from "./limits.ts";
import { ENDED, Slots } from "./slots.ts";

/** The load of a limit's members is reserved at this many times their level. */
const HEADROOM: number = 1.05;
/** Rounding stays far below the least coefficient of a sum that is at most this many times it. */
const WIDEST_SUM: number = 1e8;
/** A limit forgets what it has lost once that is an eighth of its users. */
const LOST_SHARE_BITS: int = 3;
/** The tables are dropped once they have this many slots for each variable that is left. */
const MOST_SLOTS_PER_VARIABLE: int = 8;

/**
 * Which limit holds each variable back, and what each limit's members ask of every other. They
 * reserve a little more than that. A limit with room for all the reservations cannot be reached, and
 * need not be watched.
 */
export class LoadMatrix {
  readonly slots: Slots;
  readonly limits: Limits;
  /** The limits that the latest pass reached, from the lowest level up. */
  readonly order: List<Limit> = new List<Limit>();
  /** Whether a column that is not watched may have run out of room. */
  isAlarmed: boolean = false;
  /** False once the variables are too many or differ too much for these tables. */
  isFit: boolean = true;
  /** The first `movingCount` have a `movingSum`. */
  private moving: Records<Column> = newRecords<Column>(0);
  private movingCount: int = 0;
  private variableCount: int = 0;

  constructor(private readonly deadlines: Deadlines) {
    const slots = new Slots();
    this.slots = slots;
    this.limits = new Limits(slots);
  }

  /** Whether most variables have ended. Their slots then slow it, and their rounding lingers. */
  get isOutlived(): boolean {
    return this.slots.count > MOST_SLOTS_PER_VARIABLE * this.variableCount;
  }

  holderOf(slot: int): Limit {
    return this.limits.at(this.slots.holders[slot]!);
  }

  workLeftOf(slot: int): number {
    return this.slots.keys[slot]! + this.deadlines.workLeft(this.holderOf(slot));
  }

  setWatched(column: Column, isWatched: boolean): void {
    const order = this.order, bounds = this.limits.bounds;
    column.isWatched = isWatched;
    column.idleCount = 0;
    for (let rank = 0; rank < order.length; rank++) order.at(rank).row.sort(column);
    for (let rank = 0; rank < bounds.length; rank++) bounds.at(rank).row.sort(column);
  }

  /** Gives a variable to the lowest limit on its way, which is its likeliest holder. */
  add(variable: Variable): void {
    const limits = this.limits;
    let holder = limits.ofBound(variable.boundLevel), level = variable.boundLevel;
    this.slots.add(variable);
    this.variableCount++;
    this.enlist(holder, variable.slot, 1);
    for (let element = variable.firstElement; element !== null; element = element!.sibling) {
      const limit = limits.ofConstraint(element.constraint);
      this.enlist(limit, variable.slot, element.coefficient);
      element.constraint.denseCount++;
      if (limit.level === 0 || limit.level >= level) continue;
      holder = limit;
      level = limit.level;
    }
    if (limits.areTooMany) this.isFit = false;
    if (this.moving.length < limits.count) {
      this.moving = grownRecords(this.moving, 2 * limits.count);
    }
    this.prepare(holder, level);
    holder.members.add(variable.slot, variable.workLeft - this.deadlines.workLeft(holder));
    this.lift(variable.slot);
    this.shift(null, holder);
  }

  /** Takes a variable out, with the work that it has left. */
  remove(variable: Variable): void {
    const slots = this.slots, slot = variable.slot;
    const holder = this.holderOf(slot), end = slots.firstEntries[slot + 1]!;
    this.deadlines.assign(variable, this.workLeftOf(slot));
    slots.holders[slot] = ENDED as short;
    this.dropMembers(holder, 1);
    for (let entry = slots.firstEntries[slot]!; entry < end; entry++) {
      const column = slots.columns[entry]!, constraint = this.limits.at(column.index).constraint;
      const isLast = constraint !== null && --constraint.denseCount === 0;
      const coefficient = slots.coefficients[entry]!;
      column.total = isLast ? 0 : column.total - coefficient;
      column.room += coefficient * holder.ceiling;
      holder.row.subtract(column, coefficient);
    }
    variable.slot = NO_SLOT;
    this.variableCount--;
  }

  /**
   * Gives a limit some of the `chosen` slots, which all have one holder.
   * @param level That of the new holder, if it has none yet.
   */
  handOver(chosen: Ints, start: int, end: int, holder: Limit, level: number): void {
    const slots = this.slots, former = this.holderOf(chosen[start]!);
    this.prepare(holder, level);
    if (former.lost.length > former.users.length >> LOST_SHARE_BITS) former.lost.length = 0;
    const left = this.deadlines.workLeft(former), entered = this.deadlines.workLeft(holder);
    for (let at = start; at < end; at++) {
      const slot = chosen[at]!;
      holder.members.add(slot, slots.keys[slot]! + left - entered);
      former.lost.push(slot);
      this.lift(slot);
    }
    this.shift(former, holder);
    this.dropMembers(former, end - start);
  }

  /** Keeps a limit's ceiling a little above its level. Returns whether it had to move. */
  followLevel(limit: Limit): boolean {
    const level = limit.level;
    if (level <= limit.ceiling && level * HEADROOM * HEADROOM >= limit.ceiling) return false;
    const row = limit.row, rise = level * HEADROOM - limit.ceiling;
    const columns = row.columns, sums = row.sums, end = row.end;
    for (let cell = 1; cell < end; cell++) this.reserve(columns[cell]!, sums[cell]! * rise);
    limit.ceiling = level * HEADROOM;
    return true;
  }

  /** Adds every variable to a list, the latest first, and starts afresh. */
  removeAll(removed: List<Variable>): void {
    const slots = this.slots;
    for (let slot = slots.count - 1; slot >= 0; slot--) {
      if (slots.holders[slot] === ENDED) continue;
      removed.push(slots.variables[slot]!);
      this.remove(slots.variables[slot]!);
    }
    this.limits.clear();
    this.order.length = slots.count = 0;
    this.isFit = true;
  }

  /** Adds up the coefficients of slots, which share many columns, before they change rows. */
  private lift(slot: int): void {
    const slots = this.slots, columns = slots.columns, coefficients = slots.coefficients;
    const moving = this.moving, end = slots.firstEntries[slot + 1]!;
    let count = this.movingCount;
    for (let entry = slots.firstEntries[slot]!; entry < end; entry++) {
      const column = columns[entry]!, before = column.movingSum;
      column.movingSum = before + coefficients[entry]!;
      moving[count] = column;
      count += before === 0 ? 1 : 0;
    }
    this.movingCount = count;
  }

  /** Takes what was lifted to a limit's row, and off that of its former holder, if any. */
  private shift(from: Limit | null, to: Limit): void {
    const rise: number = to.ceiling - (from === null ? 0 : from.ceiling);
    for (let at = 0; at < this.movingCount; at++) {
      const column = this.moving[at]!, sum = column.movingSum;
      column.movingSum = 0;
      if (from !== null) from.row.subtract(column, sum);
      to.row.add(column, sum);
      this.reserve(column, sum * rise);
    }
    this.movingCount = 0;
  }

  /** Readies a limit to take members. */
  private prepare(holder: Limit, level: number): void {
    holder.isChanged = true;
    if (holder.members.count !== 0) return;
    this.deadlines.startClock(holder, level);
    holder.ceiling = level * HEADROOM;
  }

  private dropMembers(former: Limit, count: int): void {
    former.isChanged = true;
    former.members.count -= count;
    if (former.members.count === 0) this.deadlines.stopClock(former);
  }

  private reserve(column: Column, load: number): void {
    column.room -= load;
    if (column.isOverlooked) this.isAlarmed = true;
  }

  private enlist(limit: Limit, slot: int, coefficient: number): void {
    const column = limit.column;
    this.slots.addEntry(column, coefficient);
    limit.users.push(slot);
    column.total += coefficient;
    column.noise = Math.min(column.noise, coefficient / 2);
    if (column.total > WIDEST_SUM * column.noise) this.isFit = false;
  }
}

import { List } from "../../collections/list.ts";
import { grown, int, Ints, invariant, newInts } from "../../memory.ts";
import { Cost } from "../costs.ts";
import { Deadlines } from "../deadlines.ts";
import { Variable } from "../records.ts";
import { areTied, TIE } from "../ties.ts";
import { Limit } from "./limit.ts";
import { LoadMatrix } from "./load_matrix.ts";
import { OPEN, Pass } from "./pass.ts";
import { ENDED, SlotList } from "./slots.ts";

/**
 * Progressive filling: all levels rise together, and the variables of each limit stop as it is
 * reached. A pass reads one row of the matrix for each limit that it reaches, and looks at variables
 * only where that order has changed. Its cost does not depend on how far a change spreads.
 */
export class DenseMethod {
  readonly matrix: LoadMatrix;
  handOverCount: number = 0;
  levelChangeCount: number = 0;
  /** Whether a variable has started or stopped since the last solve. */
  isStale: boolean = false;
  private readonly pass: Pass;
  /** How many of the last pass's steps are still right. */
  private keptCount: int = 0;
  private startCount: number = 0;
  private readCount: number = 0;
  /** The slots that a limit is about to take. */
  private taken: Ints = newInts(0);

  constructor(private readonly deadlines: Deadlines) {
    const matrix = new LoadMatrix(deadlines);
    this.matrix = matrix;
    this.pass = new Pass(matrix);
  }

  /** How many cells of the matrix and users of limits have been read. */
  get touchCount(): number {
    return this.readCount + this.pass.touchCount;
  }

  /** Of all solves so far. */
  get cost(): number {
    return Cost.Cell * this.touchCount + Cost.Step * this.pass.stepCount +
      Cost.HandOver * (this.handOverCount + 2 * this.startCount);
  }

  get firstToEnd(): Variable {
    const matrix = this.matrix;
    return matrix.slots.variables[matrix.limits.at(this.deadlines.dates.first.tag).members.first]!;
  }

  start(variable: Variable): void {
    this.matrix.add(variable);
    this.startCount++;
    this.keptCount = 0;
    this.isStale = true;
  }

  /** An end changes no level below that of its holder. */
  stop(variable: Variable): void {
    const holder = this.matrix.holderOf(variable.slot);
    if (this.keptCount !== 0) {
      const step = this.pass.lastSteps[holder.column.index]!;
      if (step <= this.keptCount) this.keptCount = step - 1;
    }
    this.matrix.remove(variable);
    if (holder.members.count !== 0) this.retime(holder);
    this.isStale = true;
  }

  /** Adds every variable to a list, and starts afresh. */
  stopAll(stopped: List<Variable>): void {
    this.matrix.removeAll(stopped);
    this.pass.clear();
    this.keptCount = 0;
    this.isStale = false;
  }

  /** Returns whether anything had changed. */
  solve(): boolean {
    if (!this.isStale) return false;
    if (this.keptCount === 0) this.watchOverlooked(false);
    do this.fill(); while (this.watchOverlooked(true));
    this.keptCount = this.matrix.order.length;
    this.isStale = false;
    return true;
  }

  private fill(): void {
    const matrix = this.matrix, pass = this.pass, order = matrix.order;
    pass.rewind(this.keptCount);
    let level: number = order.length === 0 ? 0 : order.at(order.length - 1).level;
    for (let limit = pass.next(); limit !== null; limit = pass.next()) {
      level = limit.constraint === null ? pass.level : Math.max(level, pass.level);
      if (limit.lacksMembers) {
        this.gather(limit, limit.lost, level);
        if (limit.lacksMembers) this.gather(limit, limit.users, level);
        invariant(!limit.lacksMembers, "a limit holds all that rises on it");
      }
      const hasMoved = !areTied(level, limit.level, TIE);
      if (hasMoved) {
        limit.level = level;
        this.levelChangeCount++;
      }
      if (hasMoved || limit.isChanged) this.retime(limit);
      if (matrix.followLevel(limit)) this.readCount += limit.row.end;
      pass.stop(limit);
    }
  }

  private retime(limit: Limit): void {
    const members = limit.members, shift = this.deadlines.adjustClock(limit);
    if (shift !== 0) members.addToEveryKey(shift);
    if (shift !== 0 || limit.isChanged) members.tidy();
    this.deadlines.schedule(limit, members.firstKey);
    limit.isChanged = false;
  }

  /** Takes from the limits still open those of some slots that rise on this one. */
  private gather(limit: Limit, among: SlotList, level: number): void {
    const matrix = this.matrix, count = this.findRising(among, among === limit.lost);
    matrix.slots.prefetch(this.taken, count);
    for (let start = 0; start < count;) {
      const end = this.bringTogether(start, count);
      matrix.handOver(this.taken, start, end, limit, level);
      start = end;
    }
    this.handOverCount += count;
  }

  /**
   * Notes in `taken` the slots of a list that open limits hold, and returns their count. Those of
   * ended variables leave the list.
   */
  private findRising(list: SlotList, dropsTaken: boolean): int {
    const slots = list.slots;
    if (this.taken.length < slots.length) this.taken = grown(this.taken, slots.length);
    const holders = this.matrix.slots.holders, lastSteps = this.pass.lastSteps, taken = this.taken;
    let count = 0;
    this.readCount += list.length;
    for (let position = list.length - 1; position >= 0; position--) {
      const slot = slots[position]!, holder: int = holders[slot]!;
      if (lastSteps[holder] !== OPEN) continue;
      if (holder !== ENDED) taken[count++] = slot;
      if (holder === ENDED || dropsTaken) slots[position] = slots[--list.length]!;
    }
    return count;
  }

  /** Moves up to `start` the taken slots with the holder of that one, and returns where they end. */
  private bringTogether(start: int, count: int): int {
    const taken = this.taken, holders = this.matrix.slots.holders, holder = holders[taken[start]!]!;
    let end = start + 1;
    for (let at = end; at < count; at++) {
      const slot = taken[at]!;
      if (holders[slot] !== holder) continue;
      taken[at] = taken[end]!;
      taken[end++] = slot;
    }
    this.readCount += count - start;
    return end;
  }

  /**
   * Watches the limits that have run out of room. Returns whether any overflows.
   * @param isAfterPass Whether the levels are those of a pass, which left these limits out.
   */
  private watchOverlooked(isAfterPass: boolean): boolean {
    const matrix = this.matrix;
    if (!matrix.isAlarmed) return false;
    matrix.isAlarmed = false;
    let overflows = false;
    for (let index = ENDED + 1; index < matrix.limits.count; index++) {
      const column = matrix.limits.columns.at(index);
      if (!column.isOverlooked) continue;
      this.pass.watch(column);
      if (!isAfterPass) continue;
      this.pass.catchUp(column);
      if (column.spare < -TIE * column.capacity) overflows = true;
    }
    this.readCount += matrix.limits.count;
    return overflows;
  }
}

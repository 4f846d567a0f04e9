import { List } from "../../collections/list.ts";
import { grown, int, Ints, newInts, newReals, Reals } from "../../memory.ts";
import { Deadlines } from "../deadlines.ts";
import { Variable } from "../records.ts";
import { areTied, TIE } from "../ties.ts";
import { ENDED, Limit, LoadMatrix } from "./load_matrix.ts";

/** What handing a variable over and changing a level cost, in entries of the matrix. */
const HAND_OVER_COST: number = 150;
const LEVEL_COST: number = 20;
/** The limits are numbered anew once the passes have cost this many times as much as that does. */
const PASSES_PER_RENUMBERING: number = 32;

/** As a rank: the limit takes part in this pass, and is not reached yet. */
const OPEN: int = -1;
/** As a rank: the limit has room to spare, and is left out of this pass. */
const LEFT_OUT: int = -2;
const NOWHERE: int = -1;

/**
 * Progressive filling: all levels rise together, and the variables of each limit stop as it is
 * reached. A pass reads one row of the matrix for each limit that it reaches, and looks at variables
 * only where that order has changed. Its cost does not depend on how far a change spreads.
 */
export class DenseMethod {
  readonly matrix: LoadMatrix;
  /** How many entries of the matrix and of lists of slots have been read. */
  touchCount: number = 0;
  handOverCount: number = 0;
  levelChangeCount: number = 0;
  /** Whether a variable has started or stopped since the last solve. */
  isStale: boolean = false;
  /** The limits that hold variables back, from the lowest level up. The first `keptCount` are right. */
  readonly order: List<Limit> = new List<Limit>();
  private keptCount: int = 0;
  private touchCountAtRenumbering: number = 0;
  /** By limit: its place in `order`. */
  private ranks: Ints = newInts(1);
  /** The open limits: constraints from `first`, in their former order, then bounds up to `end`. */
  private indices: Ints = newInts(1);
  private first: int = 0;
  private firstBound: int = 0;
  private end: int = 0;
  /** Beside `indices`: the capacity that stopped variables leave, and the sum of those that rise. */
  private spares: Reals = newReals(1);
  private risingSums: Reals = newReals(1);

  constructor(private readonly deadlines: Deadlines) {
    this.matrix = new LoadMatrix(deadlines);
  }

  /** Of all solves so far. */
  get cost(): number {
    return this.touchCount + HAND_OVER_COST * this.handOverCount +
      LEVEL_COST * this.levelChangeCount;
  }

  start(variable: Variable): void {
    this.matrix.add(variable);
    this.keptCount = 0;
    this.isStale = true;
  }

  /** An end changes no level below that of its holder. */
  stop(variable: Variable): void {
    if (this.keptCount !== 0) {
      const rank = this.ranks[this.matrix.holders[variable.slot]!]!;
      if (rank < this.keptCount) this.keptCount = rank;
    }
    this.matrix.remove(variable);
    this.isStale = true;
  }

  /** Adds every variable to a list, and starts afresh. */
  stopAll(stopped: List<Variable>): void {
    this.matrix.removeAll(stopped);
    this.order.length = this.keptCount = 0;
    this.isStale = false;
  }

  /** Returns whether anything had changed. */
  solve(): boolean {
    if (!this.isStale) return false;
    const length = this.matrix.totals.length;
    if (this.ranks.length < length) {
      this.ranks = grown(this.ranks, length);
      this.indices = grown(this.indices, length);
      this.spares = grown(this.spares, length);
      this.risingSums = grown(this.risingSums, length);
    }
    this.renumberIfDue();
    do this.fill(); while (this.hasOverlooked());
    this.deadlines.retime();
    this.isStale = false;
    return true;
  }

  private renumberIfDue(): void {
    const matrix = this.matrix, order = this.order;
    const cost: number = order.length * matrix.limitCount + matrix.slotCount;
    if (this.touchCount - this.touchCountAtRenumbering < PASSES_PER_RENUMBERING * cost) return;
    this.touchCountAtRenumbering = this.touchCount;
    const sequence = new List<Limit>();
    this.open();
    for (let rank = 0; rank < this.keptCount; rank++) sequence.push(order.at(rank));
    for (let place = 0; place < this.end; place++) {
      sequence.push(matrix.limits.at(this.indices[place]!));
    }
    for (let index = ENDED + 1; index < matrix.limitCount; index++) {
      if (this.ranks[index] === LEFT_OUT) sequence.push(matrix.limits.at(index));
    }
    matrix.renumber(sequence);
    sequence.dispose();
  }

  private fill(): void {
    const order = this.order;
    this.open();
    order.length = this.keptCount;
    for (let rank = 0; rank < order.length; rank++) this.subtract(order.at(rank));
    for (let place = this.findLowest(); place !== NOWHERE; place = this.findLowest()) {
      this.reach(place);
    }
  }

  /** Lists the limits that may be reached above those that are kept. */
  private open(): void {
    const matrix = this.matrix, order = this.order, ranks = this.ranks, rooms = matrix.rooms;
    for (let index = ENDED + 1; index < matrix.limitCount; index++) ranks[index] = LEFT_OUT;
    this.first = this.end = 0;
    for (let rank = 0; rank < order.length; rank++) {
      const limit = order.at(rank);
      if (rank < this.keptCount) ranks[limit.index] = rank;
      else if (limit.constraint !== null) this.list(limit.index);
    }
    for (let index = ENDED + 1; index < matrix.limitCount; index++) {
      if (rooms[index]! < 0 && ranks[index] === LEFT_OUT) this.list(index);
    }
    this.firstBound = this.end;
    for (let index = 0; index < matrix.bounds.length; index++) {
      const bound = matrix.bounds.at(index);
      if (ranks[bound.index] === LEFT_OUT) this.list(bound.index);
    }
    this.touchCount += 2 * matrix.limitCount;
  }

  private list(index: int): void {
    const place = this.end++;
    this.ranks[index] = OPEN;
    this.indices[place] = index;
    this.spares[place] = this.matrix.capacities[index]!;
    this.risingSums[place] = this.matrix.totals[index]!;
  }

  /** Takes the load of a limit's group off the open limits. */
  private subtract(limit: Limit): void {
    const row = this.matrix.rowOf(limit), level = limit.level, end = this.end;
    const indices = this.indices, spares = this.spares, risingSums = this.risingSums;
    for (let place = this.first; place < end; place++) {
      const coefficient = row[indices[place]!]!;
      spares[place] = spares[place]! - coefficient * level;
      risingSums[place] = risingSums[place]! - coefficient;
    }
    this.touchCount += end - this.first;
  }

  /** The place of the next limit to be reached. Tied ones keep their order, and so their variables. */
  private findLowest(): int {
    const spares = this.spares, risingSums = this.risingSums, firstBound = this.firstBound;
    let lowest = NOWHERE, level: number = Infinity;
    while (this.first < firstBound && !this.isRising(this.first)) this.first++;
    for (let place = this.first; place < firstBound; place++) {
      if (spares[place]! < level * risingSums[place]! && this.isRising(place)) {
        lowest = place;
        level = spares[place]! / risingSums[place]! * (1 - TIE);
      }
    }
    for (let place = firstBound; place < this.end; place++) {
      const boundLevel = this.matrix.limits.at(this.indices[place]!).boundLevel;
      if (boundLevel < level && this.isRising(place)) {
        lowest = place;
        level = boundLevel;
      }
    }
    return lowest;
  }

  private isRising(place: int): boolean {
    return this.risingSums[place]! > this.matrix.noises[this.indices[place]!]!;
  }

  /** Stops the variables that rise on the limit at a place. */
  private reach(place: int): void {
    const order = this.order, limit = this.matrix.limits.at(this.indices[place]!);
    const risingSum = this.risingSums[place]!, isBound = limit.constraint === null;
    const below: number = order.length === 0 ? 0 : order.at(order.length - 1).level;
    const level = isBound ? limit.boundLevel : Math.max(below, this.spares[place]! / risingSum);
    this.ranks[limit.index] = order.length;
    order.push(limit);
    this.gather(limit, risingSum, level);
    if (!areTied(level, limit.level, TIE)) {
      limit.group.variable.level = level;
      this.deadlines.noteChange(limit.group.variable);
      this.levelChangeCount++;
    }
    if (!isBound) this.close(place);
    this.subtract(limit);
  }

  /** Takes from the limits still open the variables that rise on this one. */
  private gather(limit: Limit, risingSum: number, level: number): void {
    const matrix = this.matrix, row = matrix.rowOf(limit), index = limit.index;
    const slots = limit.slots, holders = matrix.holders, ranks = this.ranks;
    const enough = risingSum - matrix.noises[index]!;
    let position = 0;
    for (let isShort = row[index]! < enough; isShort; position++) {
      const slot = slots[position]!;
      if (ranks[holders[slot]!] !== OPEN) continue;
      matrix.handOver(matrix.variables[slot]!, limit, level);
      this.handOverCount++;
      isShort = row[index]! < enough;
    }
    this.touchCount += position;
  }

  /** Takes a constraint out of the open ones, and keeps the order of the rest. */
  private close(place: int): void {
    const indices = this.indices, spares = this.spares, risingSums = this.risingSums;
    for (; place > this.first; place--) {
      indices[place] = indices[place - 1]!;
      spares[place] = spares[place - 1]!;
      risingSums[place] = risingSums[place - 1]!;
    }
    this.first++;
  }

  /** Reserves the loads of a pass, and says whether a constraint that it left out may overflow. */
  private hasOverlooked(): boolean {
    const matrix = this.matrix, order = this.order, rooms = matrix.rooms, ranks = this.ranks;
    for (let rank = this.keptCount; rank < order.length; rank++) {
      if (matrix.followLevel(order.at(rank))) this.touchCount += matrix.limitCount;
    }
    this.keptCount = order.length;
    for (let index = ENDED + 1; index < matrix.limitCount; index++) {
      if (rooms[index]! < 0 && ranks[index] === LEFT_OUT && this.overflows(index)) {
        this.keptCount = 0;
        return true;
      }
    }
    return false;
  }

  private overflows(index: int): boolean {
    const matrix = this.matrix, order = this.order;
    let load: number = 0;
    for (let rank = 0; rank < order.length; rank++) {
      load += matrix.rowOf(order.at(rank))[index]! * order.at(rank).level;
    }
    this.touchCount += order.length;
    return load > matrix.capacities[index]! * (1 + TIE);
  }
}

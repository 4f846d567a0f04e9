import { List } from "../../collections/list.ts";
import {
  firstBelow,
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
import { TIE } from "../ties.ts";
import { Column } from "./column.ts";
import { Limit } from "./limit.ts";
import { LoadMatrix } from "./load_matrix.ts";
import { ENDED } from "./slots.ts";

/** A stage of a pass has 2 to the power of this many steps. */
const STAGE_BITS: int = 5;
const STAGE_MASK: int = (1 << STAGE_BITS) - 1;
/** A column that has had room for this many passes is no longer watched. */
const MOST_IDLE_PASSES: int = 80;

/** As a last step: some of the limit's variables may still rise. */
export const OPEN: int = -1;

/** What had stopped on the open columns as a stage began. */
class Stage {
  /** Two numbers for each column. */
  values: Reals = newReals(0);

  save(column: Column): void {
    this.values[2 * column.index] = column.spare;
    this.values[2 * column.index + 1] = column.total - column.risingSum;
  }

  restore(column: Column): void {
    column.spare = this.values[2 * column.index]!;
    column.risingSum = column.total - this.values[2 * column.index + 1]!;
  }
}

/**
 * Finds the order in which the limits are reached as all levels rise together. Each is one step. A
 * pass keeps the start of each stage, so that the next can go on from its last right step.
 */
export class Pass {
  /** How many cells and columns have been read. Columns that are only passed over count less. */
  touchCount: number = 0;
  stepCount: number = 0;
  /** By limit: after how many steps none of its variables rises, or `OPEN`. */
  lastSteps: Ints = newInts(0);
  /** The level at which the limit that `next` gave is reached. */
  level: number = 0;
  /** The watched columns on which nothing rises, in the order of their closing. */
  private readonly closed: List<Column> = new List<Column>();
  /** By step: how many columns had closed before it. */
  private closedCounts: Ints = newInts(0);
  private readonly stages: List<Stage> = new List<Stage>();
  /** By place, from `first` to `end`. They are in the order in which they last closed. */
  private open: Records<Column> = newRecords<Column>(0);
  /** By place: the level at which the limit is reached if no other is first, or else infinity. */
  private fillLevels: Reals = newReals(0);
  private first: int = 0;
  private end: int = 0;

  constructor(private readonly matrix: LoadMatrix) {}

  /** Has the passes follow a column from now on. */
  watch(column: Column): void {
    this.matrix.setWatched(column, true);
    this.closed.push(column);
  }

  /** For a matrix that starts afresh. */
  clear(): void {
    this.closed.length = 0;
  }

  /** Goes back to where the last pass was after so many steps. */
  rewind(step: int): void {
    const matrix = this.matrix, order = matrix.order, closed = this.closed;
    if (this.fillLevels.length < matrix.limits.count) this.grow(matrix.limits.columns.length);
    const stage = step > STAGE_MASK ? this.stageAt(step) : null;
    this.first = this.end = 0;
    const closedCount = step === 0 ? 0 : this.closedCounts[step]!;
    for (let position = closedCount; position < closed.length; position++) {
      const column = closed.at(position);
      column.idleCount = column.room < 0 ? 0 : column.idleCount + 1;
      if (column.idleCount <= MOST_IDLE_PASSES) this.reopen(column, stage);
      else matrix.setWatched(column, false);
    }
    this.touchCount += 2 * this.end;
    closed.length = closedCount;
    order.length = step;
    for (let rank = step & ~STAGE_MASK; rank < step; rank++) this.stopMembers(order.at(rank));
    const open = this.open, fillLevels = this.fillLevels, end = this.end;
    for (let place = 0; place < end; place++) {
      const column = open[place]!;
      fillLevels[place] = this.fillLevelOf(column, column.spare, column.risingSum);
    }
  }

  /** Adds the next limit to the order. Tied ones keep their order, and so their members. */
  next(): Limit | null {
    const fillLevels = this.fillLevels, end = this.end, order = this.matrix.order;
    let lowest = this.first = firstBelow(fillLevels, this.first, end, Infinity);
    this.closedCounts[order.length] = this.closed.length;
    if (lowest === end) return null;
    for (let place = lowest; place !== end;) {
      lowest = place;
      place = firstBelow(fillLevels, place + 1, end, fillLevels[place]! * (1 - TIE));
    }
    this.touchCount += end - this.first >> 4;
    this.stepCount++;
    const index = this.open[lowest]!.index, limit = this.matrix.limits.at(index);
    this.level = fillLevels[lowest]!;
    limit.column.idleCount = 0;
    order.push(limit);
    this.lastSteps[index] = order.length;
    return limit;
  }

  /** Ends a step, once the limit that `next` gave has its members and its level. */
  stop(limit: Limit): void {
    const row = limit.row, level = limit.level, fillLevels = this.fillLevels;
    const columns = row.columns, sums = row.sums, frontEnd = row.frontEnd;
    for (let cell = 1; cell < frontEnd; cell++) {
      const column = columns[cell]!, sum = sums[cell]!;
      const spare = column.spare - sum * level, risingSum = column.risingSum - sum;
      column.spare = spare;
      column.risingSum = risingSum;
      fillLevels[column.place] = this.fillLevelOf(column, spare, risingSum);
    }
    this.touchCount += frontEnd;
    if ((this.matrix.order.length & STAGE_MASK) === 0) this.beginStage();
  }

  /** Takes a column that the pass left out through its steps. */
  catchUp(column: Column): void {
    const order = this.matrix.order;
    column.start();
    for (let step = 1; step <= order.length; step++) {
      const reached = order.at(step - 1), sum = reached.row.at(column);
      column.stop(sum, reached.level);
      if ((step & STAGE_MASK) === 0) this.stageAt(step).save(column);
    }
    this.touchCount += 4 * order.length;
  }

  /** Saves the open columns, and closes up their places. */
  private beginStage(): void {
    const stage = this.stageAt(this.matrix.order.length);
    const open = this.open, fillLevels = this.fillLevels, end = this.end;
    let count = 0;
    for (let place = this.first; place < end; place++) {
      const column = open[place]!, fillLevel = fillLevels[place]!;
      if (fillLevel === Infinity) continue;
      stage.save(column);
      column.place = count;
      open[count] = column;
      fillLevels[count++] = fillLevel;
    }
    this.touchCount += end - this.first;
    this.first = 0;
    this.end = count;
  }

  /** Like `stop`, for a step that is kept. */
  private stopMembers(limit: Limit): void {
    const row = limit.row, level = limit.level;
    const columns = row.columns, sums = row.sums, frontEnd = row.frontEnd;
    for (let cell = 1; cell < frontEnd; cell++) columns[cell]!.stop(sums[cell]!, level);
    this.touchCount += frontEnd;
  }

  private grow(length: int): void {
    this.lastSteps = grown(this.lastSteps, length);
    this.closedCounts = grown(this.closedCounts, length);
    this.open = grownRecords(this.open, length);
    this.fillLevels = grown(this.fillLevels, length);
    // So a search of a limit's users comes upon the ended ones, and can drop them.
    this.lastSteps[ENDED] = OPEN;
  }

  private stageAt(step: int): Stage {
    while (this.stages.length <= step >> STAGE_BITS) this.stages.push(new Stage());
    const stage = this.stages.at(step >> STAGE_BITS), length = 2 * this.fillLevels.length;
    if (stage.values.length < length) stage.values = grown(stage.values, length);
    return stage;
  }

  private reopen(column: Column, stage: Stage | null): void {
    if (stage === null) column.start();
    else stage.restore(column);
    const place = this.end++;
    this.lastSteps[column.index] = OPEN;
    this.open[place] = column;
    column.place = place;
  }

  /** Also closes a column on which nothing rises. */
  private fillLevelOf(column: Column, spare: number, risingSum: number): number {
    if (risingSum <= column.noise) {
      this.lastSteps[column.index] = this.matrix.order.length;
      this.closed.push(column);
      return Infinity;
    }
    return spare === Infinity ? column.boundLevel : spare / risingSum;
  }
}

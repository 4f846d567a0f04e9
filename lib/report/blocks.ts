/** Rectangles that cover a stretch of time and some rows, kept in typed columns. */

import { grown } from "../base/mod.ts";

/** The rectangles of a chart, in the order of their starts. */
export interface Blocks {
  readonly starts: Float64Array;
  readonly ends: Float64Array;
  /** Whole numbers, but for a block that takes only a part of one row. */
  readonly rows: Float64Array;
  readonly rowCounts: Float64Array;
  /** What each stands for, such as a job. */
  readonly items: Int32Array;
}

export class BlockList {
  #length = 0;
  #starts = new Float64Array(64);
  #ends = new Float64Array(64);
  #rows = new Float64Array(64);
  #rowCounts = new Float64Array(64);
  #items = new Int32Array(64);

  get length(): number {
    return this.#length;
  }

  add(start: number, end: number, row: number, rowCount: number, item: number): void {
    const at = this.#length++;
    if (at === this.#starts.length) {
      this.#starts = grown(this.#starts, 2 * at);
      this.#ends = grown(this.#ends, 2 * at);
      this.#rows = grown(this.#rows, 2 * at);
      this.#rowCounts = grown(this.#rowCounts, 2 * at);
      this.#items = grown(this.#items, 2 * at);
    }
    this.#starts[at] = start;
    this.#ends[at] = end;
    this.#rows[at] = row;
    this.#rowCounts[at] = rowCount;
    this.#items[at] = item;
  }

  /** The positions by start of the blocks, or of those whose row and item `keeps` accepts. */
  order(keeps: (row: number, item: number) => boolean = () => true): Int32Array {
    return orderOf(this.#starts.subarray(0, this.#length))
      .filter((at) => keeps(this.#rows[at]!, this.#items[at]!));
  }

  sorted(order = this.order()): Blocks {
    const ordered = (column: Float64Array) => numbersAt(order, (at) => column[at]!);
    return {
      starts: ordered(this.#starts),
      ends: ordered(this.#ends),
      rows: ordered(this.#rows),
      rowCounts: ordered(this.#rowCounts),
      items: order.map((at) => this.#items[at]!),
    };
  }
}

/** The number for each position. `Float64Array.from` gives the same, far more slowly. */
export function numbersAt(positions: Int32Array, of: (position: number) => number): Float64Array {
  const numbers = new Float64Array(positions.length);
  for (let at = 0; at < numbers.length; at++) numbers[at] = of(positions[at]!);
  return numbers;
}

/** The positions of `values` from the least to the greatest, ties in their own order. */
export function orderOf(values: Float64Array): Int32Array {
  // An array's sort, unlike a typed array's, is quick on what is nearly in order.
  const positions = new Array<number>(values.length).fill(0).map((_, at) => at);
  const order = new Int32Array(values.length);
  order.set(positions.sort((one, other) => values[one]! - values[other]!));
  return order;
}

/** How many rows there are up to the last one that a block covers. */
export function rowsCovered(blocks: Blocks): number {
  return blocks.items.reduce((most, _, block) => Math.max(most, lastRowOf(blocks, block) + 1), 0);
}

/** The least share of a row that a block takes, which is 1 if none takes only a part. */
export function thinnestPart({ rowCounts }: Blocks): number {
  return rowCounts.reduce((least, count) => Math.min(least, count), 1);
}

export function lastRowOf({ rows, rowCounts }: Blocks, block: number): number {
  return Math.floor(rows[block]!) + Math.ceil(rowCounts[block]!) - 1;
}

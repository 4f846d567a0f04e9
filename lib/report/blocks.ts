/** Rectangles that cover a stretch of time and some rows, kept in typed columns. */

import { grown } from "../base/mod.ts";

/** The rectangles of a chart, in the order of their starts. */
export interface Blocks {
  readonly starts: Float64Array;
  readonly ends: Float64Array;
  readonly rows: Int32Array;
  readonly rowCounts: Int32Array;
  /** What each stands for, such as a job. */
  readonly items: Int32Array;
}

export class BlockList {
  #length = 0;
  #starts = new Float64Array(64);
  #ends = new Float64Array(64);
  #rows = new Int32Array(64);
  #rowCounts = new Int32Array(64);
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
    const dates = (column: Float64Array) =>
      new Float64Array(order.length).map((_, at) => column[order[at]!]!);
    const integers = (column: Int32Array) => order.map((at) => column[at]!);
    return {
      starts: dates(this.#starts),
      ends: dates(this.#ends),
      rows: integers(this.#rows),
      rowCounts: integers(this.#rowCounts),
      items: integers(this.#items),
    };
  }
}

/** The positions of `values` from the least to the greatest, ties in their own order. */
export function orderOf(values: Float64Array): Int32Array {
  // An array's sort, unlike a typed array's, is quick on what is nearly in order.
  const positions = Array.from({ length: values.length }, (_, at) => at);
  return Int32Array.from(positions.sort((one, other) => values[one]! - values[other]!));
}

/** How many rows there are up to the last one that a block covers. */
export function rowsCovered({ rows, rowCounts }: Blocks): number {
  return rows.reduce((most, row, block) => Math.max(most, row + rowCounts[block]!), 0);
}

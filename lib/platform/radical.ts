/** The numbers in the names of a cluster's hosts, such as `1-4,7`, kept as ranges. */

import { InputError, lastAtMost, type Place } from "../base/mod.ts";

const MAX_NUMBER = 2 ** 31 - 1;

/** A range of host numbers, with both ends included. */
export interface NumberRange {
  readonly low: number;
  readonly high: number;
}

export class Radical {
  readonly count: number;
  /** For each range, the index of its first number. */
  readonly firstIndexes: number[] = [];

  constructor(readonly ranges: readonly NumberRange[]) {
    let count = 0;
    for (const { low, high } of ranges) {
      this.firstIndexes.push(count);
      count += high - low + 1;
    }
    this.count = count;
  }

  numberAt(index: number): number {
    const range = lastAtMost(this.firstIndexes, index);
    return this.ranges[range]!.low + index - this.firstIndexes[range]!;
  }

  /** A radical of the first `count` numbers of this one. */
  cut(count: number): Radical {
    const kept = this.ranges.slice(0, lastAtMost(this.firstIndexes, count - 1) + 1);
    kept.push({ low: kept.pop()!.low, high: this.numberAt(count - 1) });
    return new Radical(kept);
  }
}

export function parseRadical(text: string, place: Place): Radical {
  return new Radical(
    text.split(",").map((part) => {
      const fail = (cause: string) =>
        new InputError(`Cannot use "${part.trim()}" in a radical: ${cause}`, place);
      const match = /^\s*(\d+)\s*(?:-\s*(\d+)\s*)?$/.exec(part);
      if (!match) throw fail('write numbers and ranges between commas, like "0-15,20"');
      const low = Number(match[1]);
      const high = Number(match[2] ?? low);
      if (high < low) throw fail(`the range runs backwards, write "${high}-${low}"`);
      if (high > MAX_NUMBER) throw fail(`host numbers end at ${MAX_NUMBER}, use a smaller range`);
      return { low, high };
    }),
  );
}

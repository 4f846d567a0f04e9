/** Hosts named prefix + number + suffix. Names are searched, ordered and compared as ranges. */

import type { NumberRange } from "./radical.ts";
import { lastAtMost } from "../base/mod.ts";

/** Stands for any digit in a pattern. XML cannot hold it, so no name does. */
const ANY_DIGIT = "\0";

/** Consecutive hosts with consecutive numbers. */
export interface Span extends NumberRange {
  readonly firstHost: number;
}

/** All the hosts with one prefix and suffix, whichever clusters they are in. */
export class HostSeries {
  readonly #spans: Span[] = [];
  #lows: number[] = [];

  constructor(readonly prefix: string, readonly suffix: string) {}

  add(span: Span): void {
    this.#spans.push(span);
  }

  /** Call it after the last `add`. Returns two hosts with one name, if there are any. */
  seal(): [number, number] | undefined {
    this.#sort();
    const spans = this.#spans;
    for (let next = 1; next < spans.length; next++) {
      const earlier = spans[next - 1]!;
      const { low, firstHost } = spans[next]!;
      if (low <= earlier.high) return [earlier.firstHost + low - earlier.low, firstHost];
    }
  }

  /** The host with that number, or -1. */
  find(number: number): number {
    if (this.#lows.length < this.#spans.length) this.#sort();
    const { low, high, firstHost } = this.#spans[lastAtMost(this.#lows, number)]!;
    return low <= number && number <= high ? firstHost + number - low : -1;
  }

  /** Visits a set of numbers that includes the first `count` in name order. */
  visitEarliest(count: number, visit: (number: number, host: number) => void): void {
    // Among numbers of one length, name order is numeric order.
    let nextLength = 10;
    let taken = 0;
    for (const { low, high, firstHost } of this.#spans) {
      for (let number = low; number <= high;) {
        for (; number >= nextLength; nextLength *= 10) taken = 0;
        if (taken++ < count) visit(number, firstHost + number++ - low);
        else number = nextLength;
      }
    }
  }

  /** A host of each series with the same name, as `n` + 12 and `n1` + 2 have, if there is one. */
  clashWith(other: HostSeries): [number, number] | undefined {
    if (!this.suffix.endsWith(other.suffix) && !other.suffix.endsWith(this.suffix)) return;
    const theirs = other.#patterns();
    for (const mine of this.#patterns()) {
      for (const pattern of theirs) {
        const name = nameMatchingBoth(mine, pattern);
        if (name !== undefined) return [this.#hostNamed(name), other.#hostNamed(name)];
      }
    }
  }

  #sort(): void {
    this.#lows = this.#spans.sort((a, b) => a.low - b.low).map(({ low }) => low);
  }

  #hostNamed(name: string): number {
    return this.find(Number(name.slice(this.prefix.length, name.length - this.suffix.length)));
  }

  /** The names in few patterns: 8-31 is 8, 9, 1?, 2?, 30 and 31. */
  #patterns(): string[] {
    const patterns = [];
    for (const { low, high } of this.#spans) {
      for (let number = low; number <= high;) {
        let size = 1;
        while (number > 0 && number % (size * 10) === 0 && number + size * 10 - 1 <= high) {
          size *= 10;
        }
        const digits = String(number / size).padEnd(String(number).length, ANY_DIGIT);
        patterns.push(this.prefix + digits + this.suffix);
        number += size;
      }
    }
    return patterns;
  }
}

export function isDigit(character: string | undefined): boolean {
  return character !== undefined && character >= "0" && character <= "9";
}

function nameMatchingBoth(first: string, second: string): string | undefined {
  if (first.length !== second.length) return;
  let name = "";
  for (let position = 0; position < first.length; position++) {
    const a = first[position]!, b = second[position]!;
    if (a === b) name += a === ANY_DIGIT ? "0" : a;
    else if (a === ANY_DIGIT && isDigit(b)) name += b;
    else if (b === ANY_DIGIT && isDigit(a)) name += a;
    else return;
  }
  return name;
}

/** Checks what a program passes to one call of MPI. */

import type { ArgumentChecks } from "../actors/arguments.ts";
import type { Reduction } from "./api.ts";
import { type Combine, namedCombiner, REDUCTION_NAMES, sizeBytesOf } from "./values.ts";

export const MAX_BYTES = 2 ** 48;

export class CallChecks {
  constructor(private readonly checks: ArgumentChecks, readonly call: string) {}

  wrong(expected: string, value: unknown): never {
    this.checks.wrong(this.call, expected, value);
  }

  /** A mistyped `bytes` would quietly change the times. */
  options(options: unknown, ...keys: string[]): this {
    if (options !== undefined) this.checks.options(this.call, options, keys);
    return this;
  }

  whole(role: string, value: number, least: number, most: number): number {
    if (Number.isInteger(value) && value >= least && value <= most) return value;
    this.wrong(`${role} as a whole number from ${least} to ${most}`, value);
  }

  amount(unit: string, value: number): number {
    return this.checks.amount(this.call, unit, value);
  }

  /** The size given, rounded up, or else that of the value. */
  bytes(value: unknown, bytes: number | undefined): number {
    if (value instanceof Promise) this.wrong("a value", value);
    if (bytes === undefined) return sizeBytesOf(value);
    return this.whole("bytes", Math.ceil(this.amount("bytes", bytes)), 0, MAX_BYTES);
  }

  /** Some algorithms skip empty blocks. With one byte, no rank leaves before its values come. */
  blockBytes(value: unknown, bytes: number | undefined): number {
    return Math.max(1, this.bytes(value, bytes));
  }

  onePerRank<Item>(role: string, items: readonly Item[] | undefined, size: number): Item[] {
    if (Array.isArray(items) && items.length === size) return Array.from(items);
    this.wrong(`${role} as an array of ${size}, one for each rank`, items);
  }

  /** The function may change and return its left argument. */
  combiner<Value>(by: Reduction<Value>): Combine {
    if (typeof by === "function") return by as Combine;
    return namedCombiner(by) ?? this.wrong(`${REDUCTION_NAMES} or a function`, by);
  }
}

/**
 * The core's memory when it runs as ordinary TypeScript. The compiled build reads `wasm/memory.ts`
 * in place of this file, and that is the only difference between the two.
 */

import { grown, InputError } from "../base/mod.ts";

export { invariant } from "../base/mod.ts";

/** A whole number of 32 bits. Compiled, it divides and overflows as one, so the core does neither. */
export type int = number;
/** An entry of `Shorts`: from 0 to 65,535. */
export type short = number;

/** Bytes, of which the core uses a few little-endian accessors. */
export type Bytes = DataView;
export type Shorts = Uint16Array;
export type Ints = Int32Array;
export type Reals = Float64Array;
/** A table of records. An entry that was never set is `null`. */
export type Records<T> = T[];

export function newBytes(length: int): Bytes {
  return new DataView(new ArrayBuffer(length));
}

export function newShorts(length: int): Shorts {
  return new Uint16Array(length);
}

export function newInts(length: int): Ints {
  return new Int32Array(length);
}

export function newReals(length: int): Reals {
  return new Float64Array(length);
}

export function newRecords<T>(length: int): Records<T> {
  return new Array(length).fill(null);
}

/** A longer table with the same entries. The old one must not be used again. */
export { grown };

/** More bytes that start with the same ones. The old ones must not be used again. */
export function grownBytes(bytes: Bytes, length: int): Bytes {
  return new DataView(grown(new Uint8Array(bytes.buffer), length).buffer);
}

/** A longer table with the same records. The old one must not be used again. */
export function grownRecords<T>(records: Records<T>, length: int): Records<T> {
  return records.concat(newRecords<T>(length - records.length));
}

/** Gives back the memory of a record that nothing refers to any more. */
export function free<T>(_record: T): void {}

/** Gives back the memory of a table that nothing refers to any more. */
export function freeTable<T>(_table: T): void {}

/** The first index from `start` on whose entry is below `value`, or else `end`. */
export function firstBelow(table: Reals, start: int, end: int, value: number): int {
  while (start < end && !(table[start]! < value)) start++;
  return start;
}

/** Asks the processor for entries that will soon be read, so that the waits for them overlap. */
export function prefetchEntries<T>(_table: T, _start: int, _end: int): void {}

/** The product of two integers, wrapped to 32 bits. */
export const wrappedProduct: (one: int, other: int) => int = Math.imul;

export function runOutOfMemory(): never {
  throw new InputError(
    "Cannot keep so many messages and computations under way at once: they pass the 4 GiB, or " +
      "the 16 million activities, that one simulation may hold, or the memory that it is allowed",
  );
}

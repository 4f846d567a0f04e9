/** The core's memory in WebAssembly. `../memory.ts` says what each export is for. */

import { allocate, release, runOutOfMemory } from "./allocator.ts";

export { runOutOfMemory };

export type int = i32;
export type Shorts = Table<u16>;
export type short = u16;
export type Ints = Table<i32>;
export type Reals = Table<f64>;
export type Records<T> = Table<T>;

/** Throws in the host. */
declare function breakInvariant(what: string): void;

@inline
export function invariant(holds: bool, what: string): void {
  if (!holds) breakInvariant(what);
}

/** The entries start this far behind the length. `../instance.ts` reads tables too. */
const HEADER_BYTES: usize = 8;

class Table<T> {
  length: i32 = 0;

  @inline @operator("[]")
  private get(index: i32): T {
    if (<u32> index >= <u32> this.length) unreachable();
    return load<T>(changetype<usize>(this) + (<usize> index << alignof<T>()), HEADER_BYTES);
  }

  @inline @operator("[]=")
  private set(index: i32, value: T): void {
    if (<u32> index >= <u32> this.length) unreachable();
    store<T>(changetype<usize>(this) + (<usize> index << alignof<T>()), value, HEADER_BYTES);
  }

  @inline
  get sizeBytes(): u64 {
    return (<u64> this.length << alignof<T>()) + HEADER_BYTES;
  }
}

export class Bytes extends Table<u8> {
  @inline
  getUint8(offset: i32): i32 {
    return load<u8>(this.addressOf(offset, 1));
  }

  @inline
  setUint8(offset: i32, value: i32): void {
    store<u8>(this.addressOf(offset, 1), value);
  }

  @inline
  getInt32(offset: i32, _isLittleEndian: bool): i32 {
    return load<i32>(this.addressOf(offset, 4));
  }

  @inline
  getFloat64(offset: i32, _isLittleEndian: bool): f64 {
    return load<f64>(this.addressOf(offset, 8));
  }

  @inline
  setFloat64(offset: i32, value: f64, _isLittleEndian: bool): void {
    store<f64>(this.addressOf(offset, 8), value);
  }

  @inline
  private addressOf(offset: i32, sizeBytes: u32): usize {
    if (<u32> offset + (sizeBytes - 1) >= <u32> this.length) unreachable();
    return changetype<usize>(this) + offset + HEADER_BYTES;
  }
}

export function newRecords<T>(length: int): Table<T> {
  const address = allocate((<u64> length << alignof<T>()) + HEADER_BYTES);
  const table = changetype<Table<T>>(address);
  table.length = length;
  return table;
}

export function newBytes(length: int): Bytes {
  return changetype<Bytes>(newRecords<u8>(length));
}

export function newShorts(length: int): Shorts {
  return newRecords<u16>(length);
}

export function newInts(length: int): Ints {
  return newRecords<i32>(length);
}

export function newReals(length: int): Reals {
  return newRecords<f64>(length);
}

export function grown<T>(table: Table<T>, length: int): Table<T> {
  const larger = newRecords<T>(length);
  memory.copy(changetype<usize>(larger), changetype<usize>(table), <usize> table.sizeBytes);
  larger.length = length;
  freeTable(table);
  return larger;
}

export function grownBytes(bytes: Bytes, length: int): Bytes {
  return changetype<Bytes>(grown<u8>(bytes, length));
}

export function grownRecords<T>(records: Table<T>, length: int): Table<T> {
  return grown(records, length);
}

export function free<T>(record: T): void {
  release(changetype<usize>(record), offsetof<T>());
}

export function freeTable<T>(table: T): void {
  release(changetype<usize>(table), table.sizeBytes);
}

/** It compares eight entries at a time. */
@inline
export function firstBelow(table: Reals, start: int, end: int, value: f64): int {
  if (<u32> start > <u32> end || <u32> end > <u32> table.length) unreachable();
  const entries = changetype<usize>(table) + HEADER_BYTES, values = f64x2.splat(value);
  for (; start + 8 <= end; start += 8) {
    const at = entries + (<usize> start << 3);
    const below = i64x2.bitmask(f64x2.lt(v128.load(at), values)) |
      i64x2.bitmask(f64x2.lt(v128.load(at, 16), values)) << 2 |
      i64x2.bitmask(f64x2.lt(v128.load(at, 32), values)) << 4 |
      i64x2.bitmask(f64x2.lt(v128.load(at, 48), values)) << 6;
    if (below != 0) return start + ctz(below);
  }
  while (start < end && !(table[start] < value)) start++;
  return start;
}

/** WebAssembly has no prefetch, so a byte is read into this. */
const PREFETCHED = memory.data(1);
const CACHE_LINE_BYTES: usize = 64;

@inline
export function prefetchEntries<T>(table: Table<T>, start: int, end: int): void {
  const entries = changetype<usize>(table) + HEADER_BYTES;
  const last = entries + (<usize> end << alignof<T>()) - 1;
  for (let at = entries + (<usize> start << alignof<T>()); at < last; at += CACHE_LINE_BYTES) {
    store<u8>(PREFETCHED, load<u8>(at));
  }
  store<u8>(PREFETCHED, load<u8>(last));
}

@inline
export function wrappedProduct(one: int, other: int): int {
  return one * other;
}

/** The core's memory in WebAssembly. `../memory.ts` says what each export is for. */

import { allocate, release, runOutOfMemory } from "./allocator.ts";

export { runOutOfMemory };

export type int = i32;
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

@inline
export function wrappedProduct(one: int, other: int): int {
  return one * other;
}

/** Where the max-min solver keeps its constraints, its variables and the elements that join them. */

import { grown, HeapIndex, InputError } from "../../base/mod.ts";

/** No row. */
export const NONE = 0;

// Field F of a row is `ints[row + F]`, or `reals[(row >> 1) + F]` if its enum is named so.

/** A non-zero entry of the matrix of variables by constraints. */
export const enum Element {
  Variable = 0,
  Constraint = 1,
  /** In its constraint's circular list, whose head is the constraint. */
  Next = 2,
  Previous = 3,
  Size = 6,
}

export const enum ElementReal {
  /** Weight over penalty: what one unit of the variable's level takes from the constraint. */
  Coefficient = 2,
}

/** Field 0 is its place in the queue of doubts, and 2 and 3 are an element's. */
export const enum Constraint {
  /** Of the variables that it holds back. */
  MemberCount = 1,
  HasBundle = 20,
  Size = 22,
}

export const enum ConstraintReal {
  /** A running sum. It only raises alarms: levels are computed from the elements. */
  Load = 2,
  CoefficientSum,
  /** A load above this needs a look: the capacity, or any load once full or queued. */
  Alarm,
  /** The level of the members. Infinity when it has none. */
  Level,
  Capacity,
  /** While queued: the level at which it fills, or negative if that is not known. */
  FillLevel,
  /** Its key in the queue, or infinity when not in it. */
  Key,
  /** How many members it must move one by one before a bundle is worth its making. */
  BundleDebt,
}

/** Field 0 is its place in a heap. Its elements follow it. */
export const enum Variable {
  /** The full constraint that holds it back, or `NONE` when it is at its bound. */
  Bottleneck = 1,
  /** The row after its last element. */
  End,
  Flags,
  /** A number of its user's choice. */
  Tag,
  Size = 18,
}

/** A level is a rate times a penalty. Work is counted so that a variable does `level` a second. */
export const enum VariableReal {
  /** 0 unless it is started. A bundled variable's is out of date: see its bundle's. */
  Level = 3,
  BoundLevel,
  Penalty,
  /** It was so at `CountedAt`, and has fallen at `TimedLevel` since. */
  WorkLeft,
  CountedAt,
  TimedLevel,
}

export const enum VariableFlag {
  /** It stands for a bundle of others. */
  Bundle = 1,
  Bundled = 2,
  /** It is in the list of those to time again, even if its row has since been given to another. */
  Changed = 4,
  /** It has work: it was not removed since it was created or repeated. */
  Busy = 8,
  /** Its row outlasts its removal. */
  Kept = 16,
}

/** In a free row: the next free row of that size. */
const NEXT_FREE = 1;
/** So that sums of rows and fields stay small integers. */
const MOST_INTS = 2 ** 30;

/**
 * All rows lie in one buffer, so that a variable and its elements are a few cache lines, and a loop
 * needs two arrays where columns would be ten. A row is an even position in `ints`.
 */
export class Rows {
  /** Both views are replaced as the buffer grows, so neither may be kept across `allocate`. */
  ints: Int32Array = new Int32Array(1 << 14);
  reals: Float64Array = new Float64Array(this.ints.buffer);
  /** For every heap of rows. A row is in one of them at most. */
  readonly heapIndex: HeapIndex = new HeapIndex(this.ints);

  #end = 2;
  #freeRowsBySize = new Int32Array(256);

  constructor() {
    // V8 takes a field that was set once for a constant, and drops its compiled code at a change.
    this.#grow(this.ints.length);
  }

  /** A new row is all zeros. A used one is as it was left. */
  allocate(size: number): number {
    if (size >= this.#freeRowsBySize.length) {
      this.#freeRowsBySize = grown(this.#freeRowsBySize, 2 * size);
    }
    const reused = this.#freeRowsBySize[size]!;
    if (reused !== NONE) {
      this.#freeRowsBySize[size] = this.ints[reused + NEXT_FREE]!;
      return reused;
    }
    const row = this.#end;
    this.#end += size;
    // Pages never touched cost no memory, while an outgrown buffer does until it is collected.
    if (this.#end > this.ints.length) this.#grow(Math.min(4 * this.#end, MOST_INTS));
    return row;
  }

  release(row: number, size: number): void {
    this.ints[row + NEXT_FREE] = this.#freeRowsBySize[size]!;
    this.#freeRowsBySize[size] = row;
  }

  startList(head: number): void {
    this.ints[head + Element.Next] = this.ints[head + Element.Previous] = head;
  }

  append(head: number, element: number): void {
    const { ints } = this, last = ints[head + Element.Previous]!;
    ints[last + Element.Next] = ints[head + Element.Previous] = element;
    ints[element + Element.Previous] = last;
    ints[element + Element.Next] = head;
  }

  /** Takes an element out of its list. Returns whether the list is now empty. */
  unlink(element: number): boolean {
    const { ints } = this;
    const before = ints[element + Element.Previous]!, after = ints[element + Element.Next]!;
    ints[before + Element.Next] = after;
    ints[after + Element.Previous] = before;
    return before === after;
  }

  #grow(length: number): void {
    if (length < this.#end) {
      throw new InputError("Cannot keep so many messages under way at once: they pass 4 GiB");
    }
    this.heapIndex.positions = this.ints = grown(this.ints, length);
    this.reals = new Float64Array(this.ints.buffer);
  }
}

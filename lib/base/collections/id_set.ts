import { lastAtMost } from "./search.ts";

let readEdges: (set: IdSet) => readonly number[];

/** Each range's first id and the one after its last, for loops that cannot afford a callback. */
export function edgesOf(set: IdSet): readonly number[] {
  return readEdges(set);
}

/** Where a new set's edges are gathered, since an array that grows takes three times its size. */
const SCRATCH: number[] = [];

/** An unchangeable set of host ids, kept as ranges. It iterates in ascending order. */
export class IdSet implements Iterable<number> {
  static readonly EMPTY: IdSet = new IdSet([], 0);
  static {
    readEdges = (set) => set.#edges;
  }

  readonly #size: number;
  /** The first id of each range and the one after its last, ascending. Ranges never touch. */
  readonly #edges: readonly number[];

  private constructor(edges: readonly number[], size: number) {
    this.#edges = edges;
    this.#size = size;
  }

  /** The `count` ids from `first` on. */
  static range(first: number, count: number): IdSet {
    checkId(first);
    checkId(count);
    return count === 0 ? IdSet.EMPTY : new IdSet([first, first + count], count);
  }

  /** The given ids, in any order and with any repeats. */
  static from(ids: Iterable<number>): IdSet {
    if (ids instanceof IdSet) return ids;
    return IdSet.fromRanges(Array.from(ids, (id) => [id, id]));
  }

  /** Reads Batsim's notation, such as `0-2 5 7-8`. Gives `undefined` for any other text. */
  static parse(text: string): IdSet | undefined {
    const ranges: [number, number][] = [];
    for (const word of text.split(/\s+/)) {
      if (word === "") continue;
      const match = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(word);
      if (match === null) return undefined;
      const first = Number(match[1]), last = Number(match[2] ?? first);
      if (last < first) return undefined;
      ranges.push([first, last]);
    }
    return IdSet.fromRanges(ranges);
  }

  /** The ids of the given ranges, both ends included, in any order and with any overlaps. */
  static fromRanges(ranges: readonly (readonly [first: number, last: number])[]): IdSet {
    const edges: number[] = [];
    for (const [first, last] of ranges.toSorted((one, other) => one[0] - other[0])) {
      if (checkId(last) < checkId(first)) continue;
      if (edges.length === 0 || first > edges.at(-1)!) edges.push(first, last + 1);
      else edges[edges.length - 1] = Math.max(edges.at(-1)!, last + 1);
    }
    return new IdSet(edges, edges.reduce((size, edge) => edge - size, 0));
  }

  get size(): number {
    return this.#size;
  }

  /** The lowest id, or `undefined` if the set is empty. */
  get first(): number | undefined {
    return this.#edges[0];
  }

  /** The highest id, or `undefined` if the set is empty. */
  get last(): number | undefined {
    return this.#size === 0 ? undefined : this.#edges[this.#edges.length - 1]! - 1;
  }

  has(id: number): boolean {
    const edges = this.#edges;
    return edges.length > 0 && id >= edges[0]! && lastAtMost(edges, id) % 2 === 0;
  }

  /** The `count` lowest ids, or all of them if there are fewer. */
  lowest(count: number): IdSet {
    if (checkId(count) >= this.#size) return this;
    if (count === 0) return IdSet.EMPTY;
    let end = 0, surplus = -count;
    for (; surplus < 0; end += 2) surplus += this.#edges[end + 1]! - this.#edges[end]!;
    // A slice has no spare room, which counts when a million jobs each keep their hosts.
    const edges = this.#edges.slice(0, end);
    edges[end - 1]! -= surplus;
    return new IdSet(edges, count);
  }

  union(other: IdSet): IdSet {
    return other.#size === 0 ? this : IdSet.#joined(this, other, INSIDE);
  }

  intersection(other: IdSet): IdSet {
    return this.difference(this.difference(other));
  }

  difference(other: IdSet): IdSet {
    return other.#size === 0 ? this : IdSet.#joined(this, other, OUTSIDE);
  }

  isSubsetOf(other: IdSet): boolean {
    return this.difference(other).size === 0;
  }

  isDisjointFrom(other: IdSet): boolean {
    const own = this.#edges, given = other.#edges;
    for (let onOwn = 0, onGiven = 0; onOwn < own.length && onGiven < given.length;) {
      if (own[onOwn + 1]! <= given[onGiven]!) onOwn += 2;
      else if (given[onGiven + 1]! <= own[onOwn]!) onGiven += 2;
      else return false;
    }
    return true;
  }

  /** Calls `visit` with the first and the last id of each range, in ascending order. */
  forEachRange(visit: (first: number, last: number) => void): void {
    const edges = this.#edges;
    for (let edge = 0; edge < edges.length; edge += 2) visit(edges[edge]!, edges[edge + 1]! - 1);
  }

  toArray(): number[] {
    const ids = new Array<number>(this.#size), edges = this.#edges;
    for (let edge = 0, count = 0; edge < edges.length; edge += 2) {
      for (let id = edges[edge]!; id < edges[edge + 1]!; id++) ids[count++] = id;
    }
    return ids;
  }

  [Symbol.iterator](): Iterator<number> {
    return this.toArray().values();
  }

  /** Batsim's notation. */
  toString(): string {
    let text = "";
    this.forEachRange((first, last) => {
      text += (text === "" ? "" : " ") + (first === last ? first : `${first}-${last}`);
    });
    return text;
  }

  toJSON(): string {
    return this.toString();
  }

  [Symbol.for("Deno.customInspect")](): string {
    return `IdSet { ${this} }`;
  }

  /** A set with the ids of `other` put on one `side` of it. */
  static #joined(set: IdSet, other: IdSet, side: number): IdSet {
    const own = set.#edges, given = other.#edges, edges = SCRATCH;
    let count = 0, passed = 0, size = 0; // The size is the edges' alternating sum.
    for (let edge = 0; edge < given.length; edge += 2) {
      const first = given[edge]!, end = given[edge + 1]!;
      while (passed < own.length && own[passed]! < first) {
        size = (edges[count++] = own[passed++]!) - size;
      }
      if ((passed & 1) !== side) size = (edges[count++] = first) - size;
      while (passed < own.length && own[passed]! <= end) passed++;
      if ((passed & 1) !== side) size = (edges[count++] = end) - size;
    }
    while (passed < own.length) size = (edges[count++] = own[passed++]!) - size;
    if (size === set.#size) return set;
    return size === 0 ? IdSet.EMPTY : new IdSet(edges.slice(0, count), size);
  }
}

/** An id is inside a set if an odd number of the set's edges are at most that id. */
const OUTSIDE = 0, INSIDE = 1;
const ID_LIMIT = 1e9;

function checkId(id: number): number {
  if (Number.isInteger(id) && id >= 0 && id < ID_LIMIT) return id;
  throw new RangeError(`Cannot use ${id} as a host id or count: give a whole number from 0 up`);
}

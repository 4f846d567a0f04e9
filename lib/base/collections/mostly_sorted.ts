import { grown } from "./arrays.ts";
import { type HeapIndex, MinHeap } from "./min_heap.ts";

const GONE = -1;

/**
 * A `MinHeap` for keys that mostly come in rising order, such as the ends of equal latencies. Those
 * that do wait in a plain line, and cost O(1). Only the others go through a heap.
 */
export class MostlySorted {
  /** The least key, or infinity when empty. */
  firstKey = Infinity;

  readonly #index: HeapIndex;
  readonly #heap: MinHeap;
  /** The sorted ids, from `#start` to `#end`. The index holds -1 - position for each. */
  #ids = new Int32Array(256);
  #keys = new Float64Array(256);
  #start = 0;
  #end = 0;
  /** The last sorted key. It never falls, so of two equal keys the sorted one is the older. */
  #lastInLine = -Infinity;

  /** @param index It must have room for every id. */
  constructor(index: HeapIndex) {
    this.#index = index;
    this.#heap = new MinHeap(index);
  }

  /** The id must be absent. */
  add(id: number, key: number): void {
    if (key < this.firstKey) this.firstKey = key;
    if (key < this.#lastInLine) return this.#heap.set(id, key);
    this.#lastInLine = key;
    if (this.#end === this.#ids.length) this.#makeRoom();
    this.#ids[this.#end] = id;
    this.#keys[this.#end] = key;
    this.#index.positions[id] = -++this.#end;
  }

  /** Removes and returns the id with the least key, the oldest of equals. */
  pop(): number {
    const isInLine = this.#start !== this.#end && this.#keys[this.#start] === this.firstKey;
    const id = isInLine ? this.#ids[this.#start++]! : this.#heap.pop();
    this.#index.positions[id] = 0;
    this.#findFirst();
    return id;
  }

  /** Removes `id` if present. */
  delete(id: number): void {
    const { positions } = this.#index, position = positions[id]!;
    if (position < 0) this.#ids[-position - 1] = GONE;
    else this.#heap.delete(id);
    positions[id] = 0;
    this.#findFirst();
  }

  #findFirst(): void {
    let start = this.#start;
    while (start !== this.#end && this.#ids[start] === GONE) start++;
    this.#start = start;
    const inLine = start === this.#end ? Infinity : this.#keys[start]!;
    const inHeap = this.#heap.firstKey;
    this.firstKey = inHeap < inLine ? inHeap : inLine;
  }

  #makeRoom(): void {
    const length = this.#end - this.#start;
    if (2 * length > this.#ids.length) {
      this.#ids = grown(this.#ids, 2 * this.#end);
      this.#keys = grown(this.#keys, 2 * this.#end);
      return;
    }
    const ids = this.#ids.copyWithin(0, this.#start), { positions } = this.#index;
    this.#keys.copyWithin(0, this.#start);
    for (let at = 0; at < length; at++) if (ids[at] !== GONE) positions[ids[at]!] = -at - 1;
    this.#start = 0;
    this.#end = length;
  }
}

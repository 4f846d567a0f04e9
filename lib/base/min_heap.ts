import { grown } from "./arrays.ts";

/** Where each id stands in its heap. Heaps that never hold the same id at once can share one. */
export class HeapIndex {
  /** By id: 1 more than its position, or 0 when absent. */
  positions: Int32Array = new Int32Array(64);
}

/**
 * Small integer ids ordered by a key, any of which can be moved or removed in O(log n). Equal keys
 * come out in the order they were set, so that reruns are identical.
 */
export class MinHeap {
  size = 0;
  #ids = new Int32Array(64);
  #keys = new Float64Array(64);
  #sequences = new Float64Array(64);
  #nextSequence = 0;
  readonly #index: HeapIndex;

  constructor(index: HeapIndex = new HeapIndex()) {
    this.#index = index;
  }

  /** The least key, or infinity when empty. */
  get firstKey(): number {
    return this.size === 0 ? Infinity : this.#keys[0]!;
  }

  get firstId(): number {
    return this.#ids[0]!;
  }

  has(id: number): boolean {
    return id < this.#index.positions.length && this.#index.positions[id] !== 0;
  }

  keyOf(id: number): number {
    return this.#keys[this.#index.positions[id]! - 1]!;
  }

  /** Adds `id`, or moves it if present. */
  set(id: number, key: number): void {
    if (id >= this.#index.positions.length) {
      this.#index.positions = grown(this.#index.positions, 2 * id);
    }
    let position = this.#index.positions[id]! - 1;
    if (position < 0) {
      if (this.size === this.#ids.length) this.#grow();
      position = this.size++;
    }
    this.#ids[position] = id;
    this.#keys[position] = key;
    this.#sequences[position] = this.#nextSequence++;
    this.#place(position, position);
  }

  /** Removes `id` if present. */
  delete(id: number): void {
    if (!this.has(id)) return;
    const position = this.#index.positions[id]! - 1;
    this.#index.positions[id] = 0;
    if (position < --this.size) this.#place(this.size, position);
  }

  /** Removes and returns the id with the least key. */
  pop(): number {
    const id = this.#ids[0]!;
    this.delete(id);
    return id;
  }

  /** Every id, in no particular order. */
  ids(): Int32Array {
    return this.#ids.slice(0, this.size);
  }

  addToEveryKey(amount: number): void {
    for (let position = 0; position < this.size; position++) this.#keys[position]! += amount;
  }

  #grow(): void {
    this.#ids = grown(this.#ids, 2 * this.size);
    this.#keys = grown(this.#keys, 2 * this.size);
    this.#sequences = grown(this.#sequences, 2 * this.size);
  }

  /** Moves the entry at `from` into the hole at `start`, then up or down to where it belongs. */
  #place(from: number, start: number): void {
    const ids = this.#ids, keys = this.#keys, sequences = this.#sequences;
    const positions = this.#index.positions, size = this.size;
    const id = ids[from]!, key = keys[from]!, sequence = sequences[from]!;
    let hole = start;
    for (;;) {
      let next = (hole - 1) >> 1;
      const rises = hole > 0 && hole <= start &&
        (key < keys[next]! || (key === keys[next] && sequence < sequences[next]!));
      if (!rises) {
        next = 2 * hole + 1;
        if (hole < start || next >= size) break;
        const right = next + 1;
        if (
          right < size && (keys[right]! < keys[next]! ||
            (keys[right] === keys[next] && sequences[right]! < sequences[next]!))
        ) next = right;
        if (key < keys[next]! || (key === keys[next] && sequence < sequences[next]!)) break;
      }
      ids[hole] = ids[next]!;
      keys[hole] = keys[next]!;
      sequences[hole] = sequences[next]!;
      positions[ids[hole]!] = hole + 1;
      hole = next;
    }
    ids[hole] = id;
    keys[hole] = key;
    sequences[hole] = sequence;
    positions[id] = hole + 1;
  }
}

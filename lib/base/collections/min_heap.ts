import { grown } from "./arrays.ts";

/** Where each id stands in its heap. Heaps that never hold the same id at once can share one. */
export class HeapIndex {
  /** For each id, its position in the heap plus 1, or 0 when it is absent. */
  positions: Int32Array;

  constructor(positions: Int32Array = new Int32Array(64)) {
    this.positions = positions;
  }
}

/**
 * Small integer ids ordered by a key, any of which can be moved or removed in O(log n). Equal keys
 * come out in the order they were set, so that reruns are identical.
 */
export class MinHeap {
  size = 0;
  /** The least key, or infinity when empty. */
  firstKey = Infinity;
  private members = new Int32Array(64);
  private keys = new Float64Array(64);
  private sequences = new Float64Array(64);
  private nextSequence = 0;

  constructor(private readonly index: HeapIndex = new HeapIndex()) {}

  get firstId(): number {
    return this.members[0]!;
  }

  has(id: number): boolean {
    return id < this.index.positions.length && this.index.positions[id] !== 0;
  }

  keyOf(id: number): number {
    return this.keys[this.index.positions[id]! - 1]!;
  }

  /** Adds `id`, or moves it if present. */
  set(id: number, key: number): void {
    const { index } = this;
    if (id >= index.positions.length) index.positions = grown(index.positions, 2 * id);
    let hole = index.positions[id]! - 1;
    if (hole < 0) {
      if (this.size === this.members.length) this.grow();
      hole = this.size++;
    } else if (key >= this.keys[hole]!) hole = this.sink(hole);
    this.rise(hole, id, key, this.nextSequence++);
    this.firstKey = this.keys[0]!;
  }

  /** Removes `id` if present. */
  delete(id: number): void {
    if (this.has(id)) this.removeAt(this.index.positions[id]! - 1);
  }

  /** Removes and returns the id with the least key. */
  pop(): number {
    const id = this.members[0]!;
    this.removeAt(0);
    return id;
  }

  /** Every id, in no particular order. */
  ids(): Int32Array {
    return this.members.slice(0, this.size);
  }

  addToEveryKey(amount: number): void {
    const { keys, size } = this;
    for (let position = 0; position < size; position++) keys[position]! += amount;
    this.firstKey += amount;
  }

  idAt(position: number): number {
    return this.members[position]!;
  }

  /**
   * To give every id a new key, call it for each position from 0 up. That takes linear time if their
   * order hardly changes.
   */
  rekeyAt(position: number, key: number): void {
    const { keys } = this;
    if (position > 0 && keys[(position - 1) >> 1]! < key) keys[position] = key;
    else {
      this.rise(position, this.members[position]!, key, this.sequences[position]!);
      this.firstKey = keys[0]!;
    }
  }

  private grow(): void {
    this.members = grown(this.members, 2 * this.size);
    this.keys = grown(this.keys, 2 * this.size);
    this.sequences = grown(this.sequences, 2 * this.size);
  }

  private removeAt(position: number): void {
    this.index.positions[this.members[position]!] = 0;
    const last = --this.size;
    if (position !== last) {
      this.rise(this.sink(position), this.members[last]!, this.keys[last]!, this.sequences[last]!);
    }
    this.firstKey = last === 0 ? Infinity : this.keys[0]!;
  }

  /** Moves a hole all the way down, which takes no branch that is hard to predict. */
  private sink(hole: number): number {
    const ids = this.members, keys = this.keys, sequences = this.sequences;
    const positions = this.index.positions, size = this.size;
    for (let child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
      if (child + 1 < size) {
        const left = keys[child]!, right = keys[child + 1]!;
        child += left === right ? +(sequences[child + 1]! < sequences[child]!) : +(right < left);
      }
      positions[ids[hole] = ids[child]!] = hole + 1;
      keys[hole] = keys[child]!;
      sequences[hole] = sequences[child]!;
      hole = child;
    }
    return hole;
  }

  /** Puts an entry in a hole, or as far above it as it belongs. */
  private rise(hole: number, id: number, key: number, sequence: number): void {
    const ids = this.members, keys = this.keys, sequences = this.sequences;
    const positions = this.index.positions;
    while (hole > 0) {
      const parent = (hole - 1) >> 1, parentKey = keys[parent]!;
      if (parentKey < key || (parentKey === key && sequences[parent]! < sequence)) break;
      positions[ids[hole] = ids[parent]!] = hole + 1;
      keys[hole] = parentKey;
      sequences[hole] = sequences[parent]!;
      hole = parent;
    }
    positions[ids[hole] = id] = hole + 1;
    keys[hole] = key;
    sequences[hole] = sequence;
  }
}

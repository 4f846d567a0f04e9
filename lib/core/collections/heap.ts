import {
  free,
  freeTable,
  grown,
  grownRecords,
  int,
  newReals,
  newRecords,
  Reals,
  Records,
} from "../memory.ts";

const ABSENT: int = -1;

/** A record that can stand in one heap at a time. */
export class HeapNode {
  /** Orders equal keys: it rises each time that a key is set. */
  sequence: number = 0;
  position: int = ABSENT;

  get isInHeap(): boolean {
    return this.position !== ABSENT;
  }
}

/**
 * Records ordered by a key, any of which can be moved or removed in O(log n). Equal keys come out
 * in the order they were set, so that reruns are identical.
 */
export class Heap<T extends HeapNode> {
  size: int = 0;
  /** The least key, or infinity when empty. */
  firstKey: number = Infinity;
  private nodes: Records<T> = newRecords<T>(30);
  private keys: Reals = newReals(30);
  private nextSequence: number = 0;

  get first(): T {
    return this.nodes[0]!;
  }

  /** The record at a position below `size`, in no particular order. */
  at(position: int): T {
    return this.nodes[position]!;
  }

  keyOf(node: T): number {
    return this.keys[node.position]!;
  }

  /** Adds a record, or moves it if present. */
  set(node: T, key: number): void {
    let hole = node.position;
    if (hole === ABSENT) {
      if (this.size === this.keys.length) this.grow();
      hole = this.size++;
    } else if (key >= this.keys[hole]! && !this.isBelowChildren(hole, key)) hole = this.sink(hole);
    node.sequence = this.nextSequence++;
    this.rise(hole, node, key);
    this.firstKey = this.keys[0]!;
  }

  /** Removes a record if present. */
  delete(node: T): void {
    const position = node.position;
    if (position === ABSENT) return;
    node.position = ABSENT;
    const last = --this.size;
    if (position !== last) this.rise(this.sink(position), this.nodes[last]!, this.keys[last]!);
    this.firstKey = last === 0 ? Infinity : this.keys[0]!;
  }

  /** Removes and returns the record with the least key. */
  pop(): T {
    const node = this.first;
    this.delete(node);
    return node;
  }

  addToEveryKey(amount: number): void {
    const keys = this.keys;
    for (let position = 0; position < this.size; position++) {
      keys[position] = keys[position]! + amount;
    }
    this.firstKey += amount;
  }

  /** Frees the heap, but not its records. */
  dispose(): void {
    freeTable(this.nodes);
    freeTable(this.keys);
    free(this);
  }

  private grow(): void {
    this.nodes = grownRecords(this.nodes, 2 * this.size + 2);
    this.keys = grown(this.keys, 2 * this.size + 2);
  }

  /** A key that grows a little mostly keeps its place. */
  private isBelowChildren(position: int, key: number): boolean {
    const left = 2 * position + 1, keys = this.keys;
    if (left >= this.size) return true;
    return key < keys[left]! && (left + 1 === this.size || key < keys[left + 1]!);
  }

  /** Moves a hole all the way down, which takes no branch that is hard to predict. */
  private sink(hole: int): int {
    const nodes = this.nodes, keys = this.keys, size = this.size;
    for (let child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
      if (child + 1 < size) {
        const left = keys[child]!, right = keys[child + 1]!;
        if (left === right) child += nodes[child + 1]!.sequence < nodes[child]!.sequence ? 1 : 0;
        else child += right < left ? 1 : 0;
      }
      const node = nodes[child]!;
      nodes[hole] = node;
      keys[hole] = keys[child]!;
      node.position = hole;
      hole = child;
    }
    return hole;
  }

  /** Puts a record in a hole, or as far above it as it belongs. */
  private rise(hole: int, node: T, key: number): void {
    const nodes = this.nodes, keys = this.keys;
    while (hole > 0) {
      const parent = (hole - 1) >> 1, parentKey = keys[parent]!;
      if (parentKey < key) break;
      const above = nodes[parent]!;
      if (parentKey === key && above.sequence < node.sequence) break;
      nodes[hole] = above;
      keys[hole] = parentKey;
      above.position = hole;
      hole = parent;
    }
    nodes[hole] = node;
    keys[hole] = key;
    node.position = hole;
  }
}

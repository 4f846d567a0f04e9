import { grown } from "../../base/mod.ts";

// A node's fields: four of key, its neighbours in a ring, the next queue of its bucket, its hash.
const NEXT = 4, PREVIOUS = 5, CHAIN = 6, HASH = 7, STRIDE = 8;
/** In `CHAIN`: the node is not the first of its queue. */
const FOLLOWER = -1;

function hashOf(a: number, b: number, c: number, d: number): number {
  let hash = Math.imul(Math.imul(a, 0x27d4eb2f) + b | 0, 0x9e3779b1);
  hash = Math.imul((hash ^ hash >>> 15) + c | 0, 0x85ebca6b);
  hash = Math.imul((hash ^ hash >>> 13) + d | 0, 0xc2b2ae35);
  return (hash ^ hash >>> 16) & 0x3fffffff;
}

/**
 * First-in, first-out queues of nodes, found by a key of four integers. Nodes are small positive
 * integers, and 0 is none. Every operation takes O(1), and an empty queue takes no room.
 */
export class KeyedQueues {
  #nodes = new Int32Array(2 * STRIDE);
  #buckets = new Int32Array(16);
  #queueCount = 0;

  /** The oldest node with that key. */
  first(a: number, b: number, c: number, d: number): number {
    return this.#queueCount === 0 ? 0 : this.#find(hashOf(a, b, c, d), a, b, c, d);
  }

  /** The queue that starts with this node. */
  list(first: number): number[] {
    const queue = [first];
    for (let node = first; (node = this.#nodes[node * STRIDE + NEXT]!) !== first;) queue.push(node);
    return queue;
  }

  push(node: number, a: number, b: number, c: number, d: number): void {
    const base = node * STRIDE, hash = hashOf(a, b, c, d);
    if (base >= this.#nodes.length) this.#nodes = grown(this.#nodes, 2 * base);
    const nodes = this.#nodes, first = this.#find(hash, a, b, c, d);
    nodes[base] = a;
    nodes[base + 1] = b;
    nodes[base + 2] = c;
    nodes[base + 3] = d;
    nodes[base + HASH] = hash;
    if (first === 0) {
      nodes[base + NEXT] = nodes[base + PREVIOUS] = node;
      // Sparse buckets make a miss cheap, and half of all look-ups miss.
      if (4 * ++this.#queueCount > this.#buckets.length) this.#growBuckets();
      this.#chain(node);
    } else {
      const last = nodes[first * STRIDE + PREVIOUS]!;
      nodes[base + NEXT] = first;
      nodes[base + PREVIOUS] = last;
      nodes[base + CHAIN] = FOLLOWER;
      nodes[last * STRIDE + NEXT] = nodes[first * STRIDE + PREVIOUS] = node;
    }
  }

  /** Takes a node out, wherever it stands in its queue. */
  remove(node: number): void {
    const nodes = this.#nodes, buckets = this.#buckets, base = node * STRIDE;
    const next = nodes[base + NEXT]!, previous = nodes[base + PREVIOUS]!;
    nodes[previous * STRIDE + NEXT] = next;
    nodes[next * STRIDE + PREVIOUS] = previous;
    let successor = nodes[base + CHAIN]!;
    if (successor === FOLLOWER) return;
    if (next === node) this.#queueCount--;
    else {
      nodes[next * STRIDE + CHAIN] = successor;
      successor = next;
    }
    const bucket = nodes[base + HASH]! & (buckets.length - 1);
    let before = buckets[bucket]!;
    if (before === node) buckets[bucket] = successor;
    else {
      while (nodes[before * STRIDE + CHAIN] !== node) before = nodes[before * STRIDE + CHAIN]!;
      nodes[before * STRIDE + CHAIN] = successor;
    }
  }

  #find(hash: number, a: number, b: number, c: number, d: number): number {
    const nodes = this.#nodes;
    let node = this.#buckets[hash & (this.#buckets.length - 1)]!;
    while (node !== 0) {
      const base = node * STRIDE;
      if (
        nodes[base + 2] === c && nodes[base + 1] === b && nodes[base + 3] === d && nodes[base] === a
      ) break;
      node = nodes[base + CHAIN]!;
    }
    return node;
  }

  #chain(node: number): void {
    const bucket = this.#nodes[node * STRIDE + HASH]! & (this.#buckets.length - 1);
    this.#nodes[node * STRIDE + CHAIN] = this.#buckets[bucket]!;
    this.#buckets[bucket] = node;
  }

  #growBuckets(): void {
    const old = this.#buckets;
    this.#buckets = new Int32Array(2 * old.length);
    for (let bucket = 0; bucket < old.length; bucket++) {
      for (let node = old[bucket]!; node !== 0;) {
        const following = this.#nodes[node * STRIDE + CHAIN]!;
        this.#chain(node);
        node = following;
      }
    }
  }
}

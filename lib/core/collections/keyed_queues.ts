import { freeTable, int, newRecords, Records, wrappedProduct } from "../memory.ts";

/** What lets a record wait in `KeyedQueues`. A record has one for each table that it can be in. */
export class QueueNode<T> {
  key1: int = 0;
  key2: int = 0;
  key3: int = 0;
  key4: int = 0;
  /** The neighbours in its queue, which is a ring. */
  next!: QueueNode<T>;
  previous!: QueueNode<T>;
  /** For the oldest of a queue: the oldest of the next queue in its bucket. */
  chain: QueueNode<T> | null = null;

  constructor(readonly item: T) {}
}

/**
 * First-in, first-out queues, found by a key of four integers. Every operation takes O(1), and an
 * empty queue takes no room.
 */
export class KeyedQueues<T> {
  private buckets: Records<QueueNode<T> | null> = newRecords<QueueNode<T> | null>(16);
  private queueCount: int = 0;

  /** The oldest node with that key. */
  first(key1: int, key2: int, key3: int, key4: int): QueueNode<T> | null {
    let node = this.buckets[this.bucketOf(key1, key2, key3, key4)] as QueueNode<T> | null;
    while (node !== null) {
      if (node.key1 === key1 && node.key2 === key2 && node.key3 === key3 && node.key4 === key4) {
        break;
      }
      node = node.chain;
    }
    return node;
  }

  push(node: QueueNode<T>, key1: int, key2: int, key3: int, key4: int): void {
    this.pushBehind(this.first(key1, key2, key3, key4), node, key1, key2, key3, key4);
  }

  /** Like `push`, for a caller who has just asked for the `first` of that key. */
  pushBehind(
    first: QueueNode<T> | null,
    node: QueueNode<T>,
    key1: int,
    key2: int,
    key3: int,
    key4: int,
  ): void {
    node.key1 = key1;
    node.key2 = key2;
    node.key3 = key3;
    node.key4 = key4;
    if (first === null) {
      node.next = node;
      node.previous = node;
      // Sparse buckets make a miss cheap, and half of all look-ups miss.
      if (2 * ++this.queueCount > this.buckets.length) this.grow();
      this.addQueue(node);
    } else {
      node.next = first;
      node.previous = first.previous;
      first.previous.next = node;
      first.previous = node;
    }
  }

  /** Takes a node out, wherever it stands in its queue. */
  remove(node: QueueNode<T>): void {
    const next = node.next, bucket = this.bucketOf(node.key1, node.key2, node.key3, node.key4);
    node.previous.next = next;
    next.previous = node.previous;
    let before: QueueNode<T> | null = null, found = this.buckets[bucket] as QueueNode<T> | null;
    while (found !== null && found !== node) {
      before = found;
      found = found.chain;
    }
    if (found === null) return;
    if (next === node) this.queueCount--;
    else next.chain = node.chain;
    const successor = next === node ? node.chain : next;
    if (before === null) this.buckets[bucket] = successor;
    else before.chain = successor;
  }

  private bucketOf(key1: int, key2: int, key3: int, key4: int): int {
    const hash = wrappedProduct(key1, 0x27d4eb2f) ^ wrappedProduct(key2, 0x165667b1) ^
      wrappedProduct(key3, 0x2545f491) ^ wrappedProduct(key4, 0x61c88647);
    return (hash ^ hash >> 15) & this.buckets.length - 1;
  }

  private addQueue(first: QueueNode<T>): void {
    const bucket = this.bucketOf(first.key1, first.key2, first.key3, first.key4);
    first.chain = this.buckets[bucket] as QueueNode<T> | null;
    this.buckets[bucket] = first;
  }

  private grow(): void {
    const old = this.buckets;
    this.buckets = newRecords<QueueNode<T> | null>(4 * old.length);
    for (let bucket = 0; bucket < old.length; bucket++) {
      let first = old[bucket] as QueueNode<T> | null;
      while (first !== null) {
        const following = first.chain;
        this.addQueue(first);
        first = following;
      }
    }
    freeTable(old);
  }
}

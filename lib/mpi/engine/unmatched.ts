import { type Request, RequestFlag, type Requests } from "./requests.ts";

/** A bucket holds a hash, and the row of its queue's newest request. Row 0 is none. */
const enum Bucket {
  Hash,
  Row,
  Size,
}

function hashOf(context: number, destination: number, source: number, tag: number): number {
  const pair = Math.imul(Math.imul(destination, 0x27d4eb2f) + source | 0, 0x9e3779b1);
  const hash = Math.imul((pair ^ pair >>> 15) + tag + (context << 20) | 0, 0x85ebca6b);
  return (hash ^ hash >>> 14) & 0x3ffffffe;
}

/**
 * The unmatched requests, in one first-in, first-out queue for each context, destination, source
 * and tag. A queue is a ring of requests, so a look-up reads one bucket and no other table.
 */
export class Unmatched {
  readonly #requests: Requests;
  readonly #all: readonly Request[];
  /** Open addressing, at most half full. */
  #buckets = new Int32Array(16 * Bucket.Size);
  #queueCount = 0;

  constructor(requests: Requests) {
    this.#requests = requests;
    this.#all = requests.all;
  }

  /** The bucket of that key's queue, or the empty one that it would get. It holds until a change. */
  find(context: number, destination: number, source: number, tag: number): number {
    const buckets = this.#buckets, mask = buckets.length - 1;
    const hash = hashOf(context, destination, source, tag);
    for (let bucket = hash & mask;; bucket = bucket + Bucket.Size & mask) {
      const row = buckets[bucket + Bucket.Row]!;
      if (row === 0) {
        buckets[bucket + Bucket.Hash] = hash;
        return bucket;
      }
      if (buckets[bucket + Bucket.Hash] !== hash) continue;
      const newest = this.#all[row]!;
      if (
        newest.source === source && newest.destination === destination && newest.tag === tag &&
        newest.context === context
      ) return bucket;
    }
  }

  oldest(bucket: number): Request | undefined {
    const row = this.#buckets[bucket + Bucket.Row]!;
    return row === 0 ? undefined : this.#all[row]!.partner;
  }

  push(bucket: number, request: Request): void {
    const buckets = this.#buckets, row = buckets[bucket + Bucket.Row]!;
    buckets[bucket + Bucket.Row] = request.row;
    request.flags |= RequestFlag.Unmatched;
    this.#requests.stamp(request);
    if (row !== 0) {
      const newest = this.#all[row]!;
      request.partner = newest.partner;
      newest.partner = request;
      return;
    }
    request.partner = request;
    if (2 * Bucket.Size * ++this.#queueCount > buckets.length) this.#grow();
  }

  /** Takes out the oldest. */
  shift(bucket: number): void {
    const newest = this.#all[this.#buckets[bucket + Bucket.Row]!]!, oldest = newest.partner!;
    if (oldest === newest) this.#empty(bucket);
    else newest.partner = oldest.partner;
    oldest.flags &= ~RequestFlag.Unmatched;
    oldest.partner = undefined;
  }

  /** Moves up the queues that were pushed past the bucket, so that no search stops short of them. */
  #empty(hole: number): void {
    const buckets = this.#buckets, mask = buckets.length - 1;
    for (let bucket = hole; buckets[(bucket = bucket + Bucket.Size & mask) + Bucket.Row] !== 0;) {
      const hash = buckets[bucket + Bucket.Hash]!;
      if ((bucket - hash & mask) < (bucket - hole & mask)) continue;
      buckets[hole + Bucket.Hash] = hash;
      buckets[hole + Bucket.Row] = buckets[bucket + Bucket.Row]!;
      hole = bucket;
    }
    buckets[hole + Bucket.Row] = 0;
    this.#queueCount--;
  }

  #grow(): void {
    const old = this.#buckets, buckets = this.#buckets = new Int32Array(2 * old.length);
    const mask = buckets.length - 1;
    for (let from = 0; from < old.length; from += Bucket.Size) {
      if (old[from + Bucket.Row] === 0) continue;
      let to = old[from + Bucket.Hash]! & mask;
      while (buckets[to + Bucket.Row] !== 0) to = to + Bucket.Size & mask;
      buckets[to + Bucket.Hash] = old[from + Bucket.Hash]!;
      buckets[to + Bucket.Row] = old[from + Bucket.Row]!;
    }
  }
}

import { int, newRecords, Records, wrappedProduct } from "../memory.ts";
import { Variable } from "../solver/records.ts";
import { Variables } from "../solver/variables.ts";

/** Enough for the neighbours of a grid and of a few trees. */
const PAIRS_PER_HOST: number = 16;
const LEAST_PAIRS: int = 1 << 12;
const MOST_PAIRS: int = 1 << 15;
/** A full table is emptied once it has turned away this many times as many pairs as it holds. */
const REFUSALS_PER_PAIR: int = 16;

/** The variable of a pair of hosts. Its links, penalty and bound depend on the pair alone. */
export class KeptFlow {
  source: int = 0;
  destination: int = 0;
  latencySeconds: number = 0;
  variable!: Variable;
  /** The next of its bucket, or of the unused ones. */
  next: KeptFlow | null = null;
}

/**
 * Keeps the variables of some pairs of hosts, so that their next message needs no routing and no
 * new variable. Its size is fixed, so memory does not grow with a run.
 */
export class KeptFlows {
  private readonly buckets: Records<KeptFlow | null>;
  private firstUnused: KeptFlow | null = null;
  private pairCount: int = 0;
  private refusalCount: int = 0;

  constructor(private readonly variables: Variables, hostCount: int) {
    let capacity = LEAST_PAIRS;
    while (capacity < MOST_PAIRS && capacity < PAIRS_PER_HOST * hostCount) capacity *= 2;
    this.buckets = newRecords<KeptFlow | null>(2 * capacity);
  }

  find(source: int, destination: int): KeptFlow | null {
    let kept = this.buckets[this.bucketOf(source, destination)] as KeptFlow | null;
    while (kept !== null && (kept.source !== source || kept.destination !== destination)) {
      kept = kept.next;
    }
    return kept;
  }

  /** Keeps the variable of a pair that has none, if there is room. */
  offer(source: int, destination: int, variable: Variable, latencySeconds: number): void {
    if (2 * this.pairCount === this.buckets.length) {
      // Replacing one pair at a time would keep none long enough, in a cycle longer than the table.
      if (++this.refusalCount < REFUSALS_PER_PAIR * this.pairCount) return;
      this.forgetAll();
    }
    const unused = this.firstUnused, kept = unused === null ? new KeptFlow() : unused;
    const bucket = this.bucketOf(source, destination);
    this.firstUnused = kept.next;
    kept.source = source;
    kept.destination = destination;
    kept.latencySeconds = latencySeconds;
    kept.variable = variable;
    kept.next = this.buckets[bucket] as KeptFlow | null;
    this.buckets[bucket] = kept;
    variable.isKept = true;
    this.pairCount++;
  }

  /** Drops the variable of a pair, if it has one. */
  forget(source: int, destination: int): void {
    const kept = this.find(source, destination), bucket = this.bucketOf(source, destination);
    if (kept === null) return;
    let before = this.buckets[bucket] as KeptFlow;
    if (before === kept) this.buckets[bucket] = kept.next;
    else {
      while (before.next !== kept) before = before.next!;
      before.next = kept.next;
    }
    this.release(kept);
  }

  private bucketOf(source: int, destination: int): int {
    const hash = wrappedProduct(wrappedProduct(source, 0x2545f491) ^ destination, 0x61c88647);
    return hash >> 15 & this.buckets.length - 1;
  }

  private forgetAll(): void {
    for (let bucket = 0; bucket < this.buckets.length; bucket++) {
      let kept = this.buckets[bucket] as KeptFlow | null;
      this.buckets[bucket] = null;
      while (kept !== null) {
        const following = kept.next;
        this.release(kept);
        kept = following;
      }
    }
    this.refusalCount = 0;
  }

  private release(kept: KeptFlow): void {
    this.variables.forget(kept.variable);
    kept.next = this.firstUnused;
    this.firstUnused = kept;
    this.pairCount--;
  }
}

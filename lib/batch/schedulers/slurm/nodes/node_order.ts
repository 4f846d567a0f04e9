import { bitsFor } from "../../policies/host_bits.ts";
import type { Offer } from "./gap.ts";

/** Up to so many offers, moving each to its place is quicker than a walk through all nodes. */
const FEW = 12;

/** Sorts offers by their first nodes, which differ. The built-in sort would be most of a run. */
export class NodeOrder {
  /** A bit for each node at which an offer begins. They are all clear between two sorts. */
  readonly #bits: Int32Array;
  readonly #positions: Int32Array;

  constructor(nodeCount: number) {
    this.#bits = bitsFor(nodeCount);
    this.#positions = new Int32Array(nodeCount);
  }

  sort(offers: Offer[]): void {
    if (offers.length <= FEW) return insertionSort(offers);
    const bits = this.#bits, positions = this.#positions, given = offers.slice();
    for (let at = 0; at < given.length; at++) {
      const { first } = given[at]!;
      bits[first >> 5]! |= 1 << (first & 31);
      positions[first] = at;
    }
    for (let word = 0, count = 0; count < given.length; word++) {
      for (let rest = bits[word]!; rest !== 0; rest &= rest - 1) {
        offers[count++] = given[positions[32 * word + 31 - Math.clz32(rest & -rest)]!]!;
      }
      bits[word] = 0;
    }
  }
}

function insertionSort(offers: Offer[]): void {
  for (let end = 1; end < offers.length; end++) {
    const offer = offers[end]!;
    let at = end;
    for (; at > 0 && offers[at - 1]!.first > offer.first; at--) offers[at] = offers[at - 1]!;
    offers[at] = offer;
  }
}

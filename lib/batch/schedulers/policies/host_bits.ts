/** Sets of hosts as one bit each, which combine without allocating. */

import { edgesOf, type IdSet } from "../../../base/mod.ts";

export function bitsFor(hostCount: number): Int32Array {
  return new Int32Array(Math.ceil(hostCount / 32));
}

/** The id that has `rank` others below it. The set must be larger than `rank`. */
export function idOfRank(bits: Int32Array, rank: number): number {
  let word = 0, toSkip = rank;
  for (let count; (count = countBits(bits[word]!)) <= toSkip; word++) toSkip -= count;
  let rest = bits[word]!;
  for (; toSkip > 0; toSkip--) rest &= rest - 1;
  return word * 32 + 31 - Math.clz32(rest & -rest);
}

export function addIds(bits: Int32Array, ids: IdSet): void {
  const edges = edgesOf(ids);
  for (let edge = 0; edge < edges.length; edge += 2) {
    for (let id = edges[edge]!, last = edges[edge + 1]! - 1; id <= last; id = (id | 31) + 1) {
      bits[id >> 5]! |= -1 << (id & 31) & -1 >>> 31 - Math.min(last - (id & ~31), 31);
    }
  }
}

function countBits(bits: number): number {
  const pairs = bits - (bits >>> 1 & 0x55555555) | 0;
  const nibbles = (pairs & 0x33333333) + (pairs >>> 2 & 0x33333333);
  return Math.imul(nibbles + (nibbles >>> 4) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** Sets of hosts as one bit each, which combine without allocating. */

import { edgesOf, IdSet } from "../../../base/mod.ts";

export function bitsFor(hostCount: number): Int32Array {
  return new Int32Array(Math.ceil(hostCount / 32));
}

/** Returns how many hosts the result has. */
export function intersect(result: Int32Array, one: Int32Array, other: Int32Array): number {
  let count = 0;
  for (let word = 0; word < result.length; word++) {
    const bits = result[word] = one[word]! & other[word]!;
    if (bits !== 0) count += countBits(bits);
  }
  return count;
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

export function lowestIds(bits: Int32Array, count: number): IdSet {
  const ranges: [first: number, last: number][] = [];
  // One word past the end closes a range that reaches it.
  for (let word = 0, carry = 0, first = 0, missing = count; word <= bits.length; word++) {
    const value = word < bits.length ? bits[word]! : 0;
    for (let edges = value ^ (value << 1 | carry); edges !== 0; edges &= edges - 1) {
      const bit = edges & -edges, id = word * 32 + 31 - Math.clz32(bit);
      if (value & bit) first = id;
      else {
        const taken = Math.min(missing, id - first);
        ranges.push([first, first + taken - 1]);
        if ((missing -= taken) === 0) return IdSet.fromRanges(ranges);
      }
    }
    carry = value >>> 31;
  }
  return IdSet.fromRanges(ranges);
}

function countBits(bits: number): number {
  const pairs = bits - (bits >>> 1 & 0x55555555) | 0;
  const nibbles = (pairs & 0x33333333) + (pairs >>> 2 & 0x33333333);
  return Math.imul(nibbles + (nibbles >>> 4) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

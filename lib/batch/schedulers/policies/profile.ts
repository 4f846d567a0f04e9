/** Which hosts are free from now on, as slices of time with one bit per host. */

import type { IdSet } from "../../../base/mod.ts";
import { addIds, bitsFor, intersect, lowestIds } from "./host_bits.ts";
import { after, type ExactDate, exactly, isBefore } from "./exact_date.ts";

interface Slice {
  /** It lasts until the next one starts. The last has every host free, for ever. */
  start: ExactDate;
  freeCount: number;
  readonly free: Int32Array;
  /** During a search: the hosts that are free from this slice up to the pivot. */
  readonly freeToPivot: Int32Array;
}

export interface Reservation {
  readonly start: ExactDate;
  readonly end: ExactDate;
  readonly hosts: IdSet;
}

export class FreeProfile {
  readonly #slices: Slice[] = [];
  readonly #unused: Slice[] = [];
  /** During a search: the hosts that are free from the pivot to the end of the window. */
  readonly #freeFromPivot: Int32Array;
  readonly #scratch: Int32Array;

  /** The plan covers `hosts`, whose ids are below `hostCount`. */
  constructor(hostCount: number, hosts: IdSet) {
    this.#freeFromPivot = bitsFor(hostCount);
    this.#scratch = bitsFor(hostCount);
    addIds(this.#scratch, hosts);
    this.#slices.push(this.#newSlice(exactly(0), hosts.size, this.#scratch));
  }

  /** Forgets the past. */
  advance(now: ExactDate): void {
    const past = this.#sliceAt(now);
    if (past > 0) { for (const slice of this.#slices.splice(0, past)) this.#unused.push(slice); }
    this.#slices[0]!.start = now;
  }

  /**
   * The earliest date from which `hostCount` hosts stay free for `seconds`, and the lowest such
   * hosts. At the present date, `preferred` hosts are chosen if there are enough of them.
   */
  find(hostCount: number, seconds: number, preferred: IdSet): Reservation {
    const found = this.#scratch, first = this.#search(hostCount, seconds, found);
    const { start } = this.#slices[first]!;
    let hosts = lowestIds(found, first === 0 ? Infinity : hostCount);
    if (first === 0) {
      const best = hosts.intersection(preferred);
      hosts = (best.size >= hostCount ? best : hosts).lowest(hostCount);
    }
    return { start, end: after(start, seconds), hosts };
  }

  reserve(reservation: Reservation): void {
    this.#flip(reservation, -reservation.hosts.size);
  }

  release(reservation: Reservation): void {
    this.#flip(reservation, reservation.hosts.size);
  }

  /**
   * Slides a window over the slices. What is free throughout it is kept in two parts that meet at
   * a pivot, so each slice is intersected a bounded number of times, however long the window.
   */
  #search(hostCount: number, seconds: number, found: Int32Array): number {
    const slices = this.#slices, fromPivot = this.#freeFromPivot;
    windows: for (let first = 0, pivot = 0, end = 0;; first++) {
      if (slices[first]!.freeCount < hostCount) continue;
      const deadline = after(slices[first]!.start, seconds);
      end = Math.max(end, first);
      for (; end < slices.length && isBefore(slices[end]!.start, deadline); end++) {
        const { freeCount, free } = slices[end]!;
        if (freeCount < hostCount) {
          first = end;
          continue windows;
        }
        if (first < pivot) intersect(fromPivot, fromPivot, free);
      }
      if (first >= pivot) {
        pivot = end = Math.max(end, first + 1);
        let later = fromPivot.fill(-1);
        for (let index = pivot - 1; index >= first; index--) {
          const { free, freeToPivot } = slices[index]!;
          if (intersect(freeToPivot, free, later) < hostCount) {
            first = index;
            continue windows;
          }
          later = freeToPivot;
        }
      }
      if (intersect(found, slices[first]!.freeToPivot, fromPivot) >= hostCount) return first;
    }
  }

  #flip({ start, end, hosts }: Reservation, countChange: number): void {
    const slices = this.#slices, bits = this.#scratch;
    if (hosts.size === 0 || !isBefore(slices[0]!.start, end)) return;
    const from = this.#split(start), to = this.#split(end);
    addIds(bits.fill(0), hosts);
    const firstWord = hosts.first! >> 5, endWord = bits.findLastIndex((word) => word !== 0) + 1;
    for (let index = from; index < to; index++) {
      const slice = slices[index]!, { free } = slice;
      slice.freeCount += countChange;
      for (let word = firstWord; word < endWord; word++) free[word]! ^= bits[word]!;
    }
    this.#mergeWithPrevious(to);
    this.#mergeWithPrevious(from);
  }

  /** The last slice to start by `date`, or the first of all. */
  #sliceAt(date: ExactDate): number {
    let low = 0, high = this.#slices.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (isBefore(date, this.#slices[middle]!.start)) high = middle - 1;
      else low = middle;
    }
    return low;
  }

  #split(date: ExactDate): number {
    const index = this.#sliceAt(date), { start, freeCount, free } = this.#slices[index]!;
    if (!isBefore(start, date)) return index;
    this.#slices.splice(index + 1, 0, this.#newSlice(date, freeCount, free));
    return index + 1;
  }

  #mergeWithPrevious(index: number): void {
    const slice = this.#slices[index]!, previous = index > 0 && this.#slices[index - 1]!;
    if (!previous || previous.freeCount !== slice.freeCount) return;
    if (intersect(this.#scratch, previous.free, slice.free) !== slice.freeCount) return;
    this.#slices.splice(index, 1);
    this.#unused.push(slice);
  }

  #newSlice(start: ExactDate, freeCount: number, free: Int32Array): Slice {
    const slice = this.#unused.pop();
    if (!slice) return { start, freeCount, free: free.slice(), freeToPivot: free.slice() };
    slice.start = start;
    slice.freeCount = freeCount;
    slice.free.set(free);
    return slice;
  }
}

/** The timers of a countdown, when they are many. */

import { HeapIndex, MinHeap, REAL_ZERO } from "../../base/mod.ts";
import type { Timers } from "../../kernel/mod.ts";
import { exponentBitsOf, leastWithExponent } from "./rounding.ts";

/** The timers that have from `floor`, a power of 2, up to twice that left. */
class Band {
  /** Half the spacing of the numbers in the band. */
  readonly halfSpacing: number;
  /** A key is the time left, less `floor`, plus `taken`. All of these sums are exact. */
  readonly heap: MinHeap;
  taken = REAL_ZERO;
  /** The next band up that has timers. */
  above: Band | undefined = undefined;

  constructor(readonly floor: number, index: HeapIndex) {
    this.halfSpacing = floor * 2 ** -53;
    this.heap = new MinHeap(index);
  }

  secondsLeft(key: number): number {
    return key - this.taken + this.floor;
  }
}

/**
 * Takes each step of the clock off every timer, with the rounding of one subtraction each, but
 * without visiting them. Numbers between two powers of 2 are evenly spaced, so all of them lose the
 * same amount: the step, rounded to that spacing. Only the timers that leave their band are moved.
 */
export class TimerBands implements Timers {
  firstKey = Infinity;

  private readonly index = new HeapIndex();
  private readonly bandsByExponent = new Array<Band | undefined>(2048).fill(undefined);
  /** The band of each timer, by id. */
  private readonly bandsById: (Band | undefined)[] = [];
  private lowest: Band | undefined = undefined;

  set(id: number, seconds: number): void {
    while (this.bandsById.length <= id) this.bandsById.push(undefined);
    const bits = exponentBitsOf(seconds);
    const band = this.bandsByExponent[bits] ??= new Band(leastWithExponent(bits), this.index);
    if (band.heap.size === 0) this.link(band);
    band.heap.set(id, seconds - band.floor + band.taken);
    this.bandsById[id] = band;
    if (seconds < this.firstKey) this.firstKey = seconds;
  }

  keyOf(id: number): number {
    const band = this.bandsById[id];
    return band === undefined ? Infinity : band.secondsLeft(band.heap.keyOf(id));
  }

  delete(id: number): void {
    const band = this.bandsById[id];
    if (band === undefined) return;
    this.bandsById[id] = undefined;
    band.heap.delete(id);
    if (band.heap.size === 0) this.unlink(band);
    this.findFirst();
  }

  pop(): number {
    const id = this.lowest!.heap.firstId;
    this.delete(id);
    return id;
  }

  /** Takes a step off every timer. None may have less than that left. */
  takeOff(step: number): void {
    // From the lowest band up, so that a timer falls into one that has had its step.
    for (let band = this.lowest; band !== undefined; band = band.above) {
      const { floor, heap } = band;
      if (heap.firstKey - band.taken < step && !this.dropLeavers(band, step)) continue;
      const rounded = floor + step - floor;
      if (Math.abs(rounded - step) === band.halfSpacing) stepEach(band, step);
      else if ((band.taken += rounded) >= floor / 2) stepEach(band, 0);
    }
    this.findFirst();
  }

  /** Moves the timers that this step takes below the band. Returns whether any stay. */
  private dropLeavers(band: Band, step: number): boolean {
    const { heap } = band;
    while (heap.firstKey - band.taken < step) {
      const seconds = band.secondsLeft(heap.firstKey) - step;
      if (seconds === band.floor) break;
      this.set(heap.pop(), seconds);
    }
    if (heap.size === 0) this.unlink(band);
    return heap.size > 0;
  }

  private findFirst(): void {
    const band = this.lowest;
    this.firstKey = band === undefined ? Infinity : band.secondsLeft(band.heap.firstKey);
  }

  private link(band: Band): void {
    const below = this.below(band);
    band.taken = 0;
    band.above = below === undefined ? this.lowest : below.above;
    if (below === undefined) this.lowest = band;
    else below.above = band;
  }

  private unlink(band: Band): void {
    const below = this.below(band);
    if (below === undefined) this.lowest = band.above;
    else below.above = band.above;
  }

  private below({ floor }: Band): Band | undefined {
    let below: Band | undefined;
    for (let band = this.lowest; band !== undefined && band.floor < floor; band = band.above) {
      below = band;
    }
    return below;
  }
}

/** Takes a step off each timer of a band in turn, as ties to even need for a step midway. */
function stepEach(band: Band, step: number): void {
  const { heap, floor } = band;
  for (let position = 0; position < heap.size; position++) {
    heap.rekeyAt(position, band.secondsLeft(heap.keyOf(heap.idAt(position))) - step - floor);
  }
  band.taken = 0;
}

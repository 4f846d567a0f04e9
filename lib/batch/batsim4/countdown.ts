/** The time that each of Batsim's sleeps has left, to the last bit. */

import type { Timers } from "../../kernel/mod.ts";
import { TimerBands } from "./timer_bands.ts";

/** Up to about this many timers, visiting each at every step costs less than keeping bands. */
const MOST_LISTED = 128;

/**
 * Takes each step of the clock off every timer. The timers are in a sorted list until there are too
 * many for it, and from then on in bands, until none is left.
 */
export class Countdown implements Timers {
  firstKey = Infinity;

  /** The list, with the next timer to end last. A step keeps that order. */
  private readonly seconds = new Float64Array(MOST_LISTED);
  private readonly ids = new Int32Array(MOST_LISTED);
  private count = 0;
  private bands: TimerBands | undefined = undefined;

  /** Starts a timer. One that never ends is not kept. */
  set(id: number, seconds: number): void {
    if (seconds === Infinity) return;
    if (this.count === MOST_LISTED) this.moveToBands();
    if (this.bands !== undefined) this.bands.set(id, seconds);
    else this.insert(id, seconds);
    if (seconds < this.firstKey) this.firstKey = seconds;
  }

  keyOf(id: number): number {
    return this.bands?.keyOf(id) ?? this.seconds[this.positionOf(id)] ?? Infinity;
  }

  delete(id: number): void {
    if (this.bands !== undefined) this.bands.delete(id);
    else this.removeAt(this.positionOf(id));
    this.findFirst();
  }

  pop(): number {
    const id = this.bands !== undefined ? this.bands.pop() : this.ids[--this.count]!;
    this.findFirst();
    return id;
  }

  /** No timer may have less than `step` left. */
  takeOff(step: number): void {
    const { seconds, count, bands } = this;
    for (let position = 0; position < count; position++) seconds[position]! -= step;
    bands?.takeOff(step);
    this.firstKey = bands === undefined ? this.firstKey - step : bands.firstKey;
  }

  private insert(id: number, key: number): void {
    const { seconds, ids } = this;
    let position = this.count++;
    for (; position > 0 && seconds[position - 1]! < key; position--) {
      seconds[position] = seconds[position - 1]!;
      ids[position] = ids[position - 1]!;
    }
    seconds[position] = key;
    ids[position] = id;
  }

  /** -1 for a timer that is not listed. */
  private positionOf(id: number): number {
    let position = this.count - 1;
    while (position >= 0 && this.ids[position] !== id) position--;
    return position;
  }

  private removeAt(position: number): void {
    if (position < 0) return;
    const { seconds, ids } = this, count = --this.count;
    for (; position < count; position++) {
      seconds[position] = seconds[position + 1]!;
      ids[position] = ids[position + 1]!;
    }
  }

  private moveToBands(): void {
    const bands = this.bands = new TimerBands();
    this.ids.forEach((id, position) => bands.set(id, this.seconds[position]!));
    this.count = 0;
  }

  private findFirst(): void {
    if (this.bands?.firstKey === Infinity) this.bands = undefined;
    if (this.bands !== undefined) this.firstKey = this.bands.firstKey;
    else this.firstKey = this.count > 0 ? this.seconds[this.count - 1]! : Infinity;
  }
}

import { MinHeap } from "../base/mod.ts";
import { Clock, type EventQueue } from "./clock.ts";
import type { Activity } from "./activity.ts";

/**
 * A clock whose readings are absolute dates, so that equal dates are exact ties. Within an instant,
 * the models' activities fire first, and then the timers, the oldest first.
 */
export class ExactClock extends Clock {
  constructor(queue: EventQueue) {
    // Just under the precision, so that the shortest sleep is still a step of its own.
    super(queue, new MinHeap(), queue.precisionSeconds * (1 - 1e-6));
  }

  /** A timer that is not zero lasts at least the precision. */
  startTimer(activity: Activity, seconds: number): void {
    const { precisionSeconds } = this.queue, isTooShort = seconds > 0 && seconds < precisionSeconds;
    this.addTimer(activity, this.reading + (isTooShort ? precisionSeconds : seconds));
  }

  startTimerUntil(activity: Activity, date: number): void {
    this.addTimer(activity, date);
  }

  protected moveTo(date: number): void {
    this.queue.now = this.reading = date;
  }

  protected orderTies(): void {}
}

import {
  type Activity,
  Clock,
  type Entry,
  type EventQueue,
  indexOf,
  type Model,
} from "../../kernel/mod.ts";
import { Countdown } from "./countdown.ts";

/** A model whose dates are the seconds that are left, as `CountdownClock` needs them. */
export interface CountdownModel extends Model {
  /** Takes `seconds` off all the model's dates. */
  setBack(seconds: number): void;
}

/**
 * SimGrid's clock, whose reading is always 0. Each step is added to the kernel's `now`, where it is
 * rounded, and taken off what every activity has left. What ends together fires in the order in
 * which it began: by scheduling round, and then by age.
 */
export class CountdownClock extends Clock {
  declare protected readonly models: CountdownModel[];

  private readonly countdown: Countdown;

  constructor(queue: EventQueue, timers: Countdown = new Countdown()) {
    super(queue, timers, queue.precisionSeconds * (1 - 2 ** -53));
    this.countdown = timers;
  }

  startTimer(activity: Activity, seconds: number): void {
    this.addTimer(activity, seconds);
  }

  startTimerUntil(activity: Activity, date: number): void {
    this.addTimer(activity, date - this.queue.now);
  }

  /** Makes a new activity count as begun this many rounds later in its instant. */
  defer(activity: Activity, rounds: number): void {
    this.entries[indexOf(activity)]!.round += rounds;
  }

  protected moveTo(seconds: number): void {
    const { models } = this;
    this.queue.now += seconds;
    this.countdown.takeOff(seconds);
    for (let index = 0; index < models.length; index++) models[index]!.setBack(seconds);
  }

  protected orderTies(ended: Entry[]): void {
    ended.sort((a, b) => a.instant - b.instant || a.round - b.round || a.age - b.age);
  }
}

import { type Activity, Clock, type EventQueue, indexOf, type Model } from "../../kernel/mod.ts";
import { Countdown } from "./countdown.ts";

/** A model whose dates are the seconds that are left, as `CountdownClock` needs them. */
export interface CountdownModel extends Model {
  /** Takes `seconds` off all the model's dates. */
  setBack(seconds: number): void;
}

/** More rounds than any activity is deferred by. */
const ROUNDS_PER_INSTANT = 16;

/**
 * SimGrid's clock, whose reading is always 0. Each step is added to the kernel's `now`, where it is
 * rounded, and taken off what every activity has left. What ends together fires in the order in
 * which it began: by scheduling round, and then by age.
 */
export class CountdownClock extends Clock {
  declare protected readonly models: CountdownModel[];

  readonly #timers: Countdown;
  /** When each activity began, by its index. */
  readonly #starts: { round: number; age: number }[] = [];
  #round = 0;
  #startCount = 0;
  /** The first `#endedCount` are the activities that have ended at this instant. */
  readonly #ended: Activity[] = [];
  #endedCount = 0;

  constructor(queue: EventQueue, timers: Countdown = new Countdown()) {
    super(queue, timers, queue.precisionSeconds * (1 - 2 ** -53));
    this.#timers = timers;
  }

  startTimer(activity: Activity, seconds: number): void {
    this.addTimer(activity, seconds);
  }

  startTimerUntil(activity: Activity, date: number): void {
    this.addTimer(activity, date - this.queue.now);
  }

  override assign(activity: Activity, model: number, detail: number): Activity {
    const starts = this.#starts, index = indexOf(activity);
    while (starts.length <= index) starts.push({ round: 0, age: 0 });
    starts[index]!.round = this.#round;
    starts[index]!.age = this.#startCount++;
    return super.assign(activity, model, detail);
  }

  /** Makes a new activity count as begun this many rounds later in its instant. */
  defer(activity: Activity, rounds: number): void {
    this.#starts[indexOf(activity)]!.round += rounds;
  }

  override advance(): boolean {
    if (!super.advance()) return false;
    const count = this.#endedCount;
    const ended = count > 1 ? this.#ended.slice(0, count).sort(this.#byStart) : this.#ended;
    for (let index = 0; index < count; index++) this.queue.finish(ended[index]!);
    this.#endedCount = 0;
    this.#round += ROUNDS_PER_INSTANT;
    return true;
  }

  protected override report(activity: Activity): void {
    this.#ended[this.#endedCount++] = activity;
  }

  protected moveTo(seconds: number): void {
    const { models } = this;
    this.queue.now += seconds;
    this.#timers.takeOff(seconds);
    for (let index = 0; index < models.length; index++) models[index]!.setBack(seconds);
  }

  readonly #byStart = (one: Activity, other: Activity): number => {
    const first = this.#starts[indexOf(one)]!, second = this.#starts[indexOf(other)]!;
    return first.round - second.round || first.age - second.age;
  };
}

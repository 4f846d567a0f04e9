/** Dates the activities of a kernel, by timers and by models. */

import { empty, InputError, invariant, type MinHeap } from "../base/mod.ts";
import { type ClockHost, LAST_DATE_SECONDS } from "../core/mod.ts";
import { type Activity, indexOf } from "./activity.ts";

/** Activities whose ends depend on each other. Their dates are on the scale of `Clock.reading`. */
export interface Model {
  /** The date of the model's next change, or infinity. It is a field, since a call would box it. */
  readonly nextDate: number;
  /** Takes in the changes of this instant, and sets `nextDate`. */
  prepare(): void;
  /** Makes every change dated up to `Clock.horizon`, and calls `Clock.finish` for what ends. */
  advance(): void;
  /** Drops an unfinished activity, known by the `detail` given to `Clock.assign`. */
  cancel(detail: number): void;
  /** For a debugger: when an activity would end at the present rates, if it has one. */
  endDateOf?(detail: number): number | undefined;
}

/** A priority queue of the readings at which timers end, by id. */
export type Timers = Pick<MinHeap, "firstKey" | "set" | "keyOf" | "delete" | "pop">;

/** The part of the kernel that its clock drives. */
export interface EventQueue {
  now: number;
  readonly precisionSeconds: number;
  /** Whether the run is over although timers are left. */
  readonly hasOnlyBackground?: boolean;
  finish(activity: Activity): void;
}

export type ClockClass = new (queue: EventQueue) => Clock;

/** When an activity is expected to end. */
export interface Forecast {
  readonly date: number | undefined;
  /** Whether a model ends the activity, and may yet move its date. */
  readonly isEstimate: boolean;
}

/** What ends an activity. Values from 0 up are the ids of models. */
const enum Owner {
  Timer = -1,
  Nobody = -2,
}

/** What the clock knows of one activity. */
export class Entry {
  activity: Activity = 0;
  owner: number = Owner.Nobody;
  /** The model's own id of the activity. */
  detail = 0;
  /** How many instants, and how many activities, had come before it began. */
  instant = 0;
  age = 0;
  /** The round of its instant in which it counts as begun, for a clock that has rounds. */
  round = 0;
}

/**
 * Jumps to the next date at which something ends, and hands the kernel all that ends within the
 * precision of that date. A subclass decides how dates are rounded and how ties are ordered.
 */
export abstract class Clock implements ClockHost {
  /** The present, on the scale of the timers and the models. */
  reading = 0;
  /** While a model prepares: the next date of the timers and of the models before it. */
  earliestDate = NaN;
  /** The latest reading that still belongs to this instant. */
  horizon = NaN;

  protected readonly models: Model[] = [];
  /** By the index of the activity. */
  protected readonly entries: Entry[] = [];

  /** The activities that have ended at this instant. */
  private readonly ended: Entry[] = [];
  private instantCount = 0;
  private startCount = 0;

  /** @param instantSeconds How far `horizon` lies past `reading`. */
  constructor(
    protected readonly queue: EventQueue,
    private readonly timers: Timers,
    private readonly instantSeconds: number,
  ) {}

  /** Ends an activity after `seconds`. */
  abstract startTimer(activity: Activity, seconds: number): void;

  /** Ends an activity at a date in simulated seconds. */
  abstract startTimerUntil(activity: Activity, date: number): void;

  /** Brings the kernel's `now` to a reading later than the present one. */
  protected abstract moveTo(reading: number): void;

  /** Reorders what ends at one instant. It comes with the models' first, and then the timers'. */
  protected abstract orderTies(ended: Entry[]): void;

  /** Returns the id under which activities are assigned to the model. */
  addModel(model: Model): number {
    return this.models.push(model) - 1;
  }

  /** Leaves it to a model to `finish` an activity, which that model knows as `detail`. */
  assign(activity: Activity, model: number, detail: number): Activity {
    const { entries } = this, index = indexOf(activity);
    while (entries.length <= index) entries.push(new Entry());
    const entry = entries[index]!;
    entry.activity = activity;
    entry.owner = model;
    entry.detail = detail;
    entry.instant = this.instantCount;
    entry.age = this.startCount++;
    entry.round = 0;
    return activity;
  }

  /** The `detail` of an activity, if it is assigned to this model and has not ended. */
  detailOf(activity: Activity, model: number | undefined): number | undefined {
    const entry = this.entries[indexOf(activity)];
    return entry?.activity === activity && entry.owner === model ? entry.detail : undefined;
  }

  /** For models: an activity ends at this instant. */
  finish(activity: Activity): void {
    const entry = this.entries[indexOf(activity)]!;
    entry.owner = Owner.Nobody;
    this.ended.push(entry);
  }

  /** Drops an activity that has not ended. */
  cancel(activity: Activity): void {
    const index = indexOf(activity), entry = this.entries[index]!;
    if (entry.owner === Owner.Timer) this.timers.delete(index);
    else this.models[entry.owner]!.cancel(entry.detail);
    entry.owner = Owner.Nobody;
  }

  /** Moves to the next change, and finishes what ends then. Returns false if there is none. */
  advance(): boolean {
    const { timers, models, ended, queue } = this;
    let date = timers.firstKey;
    for (let index = 0; index < models.length; index++) {
      const model = models[index]!;
      this.earliestDate = date;
      model.prepare();
      if (!(date <= model.nextDate)) date = Math.min(date, model.nextDate);
    }
    if (date === Infinity || queue.hasOnlyBackground) return false;
    invariant(date > -Infinity, "a date is a number");
    if (date > LAST_DATE_SECONDS) throw pastLastDate(date);
    if (date > this.reading) this.moveTo(date);
    const horizon = this.horizon = this.reading + this.instantSeconds;
    for (let index = 0; index < models.length; index++) models[index]!.advance();
    while (timers.firstKey <= horizon) this.finish(this.entries[timers.pop()]!.activity);
    if (ended.length > 1) this.orderTies(ended);
    for (let index = 0; index < ended.length; index++) queue.finish(ended[index]!.activity);
    empty(ended);
    this.instantCount++;
    return true;
  }

  /** For a debugger: when an activity that has not ended will. */
  forecast(activity: Activity): Forecast {
    const index = indexOf(activity), { owner, detail } = this.entries[index]!;
    const isEstimate = owner !== Owner.Timer;
    const end = isEstimate ? this.models[owner]!.endDateOf?.(detail) : this.timers.keyOf(index);
    return { date: end === undefined ? end : end + (this.queue.now - this.reading), isEstimate };
  }

  protected addTimer(activity: Activity, reading: number): void {
    invariant(reading >= this.reading, "an event is not in the past");
    this.assign(activity, Owner.Timer, 0);
    this.timers.set(indexOf(activity), reading);
  }
}

export function pastLastDate(date: number): InputError {
  return new InputError(
    `Cannot simulate up to ${date} s, since the clock ends at ${LAST_DATE_SECONDS} s: look for a ` +
      "huge date, duration or size in the inputs, or a tiny speed or bandwidth",
  );
}

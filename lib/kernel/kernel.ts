/** The clock, and the total order of events. */

import { grown } from "../base/arrays.ts";
import { InputError, invariant } from "../base/errors.ts";
import { IntQueue } from "../base/int_queue.ts";
import { MinHeap } from "../base/min_heap.ts";
import type { SolverWork } from "../diagnostics/diagnostics.ts";
import { FlightRecorder } from "../diagnostics/recorder.ts";

/** Whoever waits for activities. Events are data: a listener and an integer of its choice. */
export interface Listener {
  onEvent(token: number): void;
  /** For a debugger: what the event will mean, such as "rank 3 ends its sleep". */
  describeEvent?(token: number): string;
}

export type ListenerId = number;

/** A positive handle, valid until the activity's event fires or it is cancelled. */
export type Activity = number;

/** Activities whose ends depend on each other. Their dates are values of `Kernel.reading`. */
export interface Model {
  /** Takes in the changes of this instant, and gives the date of its next change, or infinity. */
  nextDate(): number;
  /** Makes every change dated up to `horizon`, and calls `Kernel.finish` for what ends. */
  advance(horizon: number): void;
  /** Drops an unfinished activity, known by the `detail` given to `Kernel.begin`. */
  cancel(detail: number): void;
  /** Under a kernel that counts down: takes `seconds` off all its dates. */
  setBack?(seconds: number): void;
  /** For a debugger: when an activity would end at the present rates, if it has one. */
  endDateOf?(detail: number): number | undefined;
}

/** An event that is still to fire. */
export interface PendingEvent {
  readonly words: string;
  readonly date: number | undefined;
  /** Whether a model ends it, and may yet move its date. */
  readonly isEstimate: boolean;
  /** The model that ends it, or a negative number, and the model's own id for it. */
  readonly model: number;
  readonly detail: number;
}

// A handle is a slot and the slot's generation, in 31 bits so that it is never boxed.
const SLOT_BITS = 24;
const SLOT_MASK = (1 << SLOT_BITS) - 1;
const LAST_GENERATION = 127;

// Who will end an activity. Values from 0 up are models.
const TIMER = -1;
const QUEUED = -2;
const CANCELLED = -3;
const FREE = -4;

/** Far enough from the largest number for every sum and product of dates to stay finite. */
const LAST_DATE_SECONDS = 1e100;

/** With more activities than this, a countdown is set back less often, at the same cost a step. */
const ACTIVITIES_SET_BACK_PER_STEP = 256;

/**
 * The clock jumps to the next date at which something ends. All that ends within the precision of
 * that date is queued, oldest timer first, and then fires in turn; what the listeners `post` goes
 * to the back of the same queue. Models share their resources anew only once the queue is empty.
 */
export class Kernel {
  readonly precisionSeconds: number;
  readonly countsDown: boolean;
  /** Simulated seconds. */
  now = 0;
  /** The present, on the scale of the timers and models: `now`, unless the kernel counts down. */
  reading = 0;
  /** How many events have fired. */
  eventCount = 0;
  /** Where listeners note what they do, for a crash report. */
  readonly recorder: FlightRecorder = new FlightRecorder();
  /** Those of the models, for `--stats`. */
  readonly solvers: SolverWork[] = [];

  /** What the simulation waits for outside itself. Whoever calls `run` must await it first. */
  outside: Promise<void> | undefined = undefined;

  readonly #listeners: (Listener | undefined)[] = [];
  readonly #freeListenerIds: ListenerId[] = [];
  readonly #models: Model[] = [];
  readonly #timers = new MinHeap();
  readonly #queue = new IntQueue();

  #generations = new Uint8Array(64);
  #owners = new Int32Array(64);
  /** The model's own id of an activity. In a free slot, the next free slot. */
  #details = new Int32Array(64);
  #listenerIds = new Int32Array(64);
  #tokens = new Int32Array(64);
  #slotCount = 0;
  #firstFreeSlot = -1;

  /** For a countdown only. By slot: how many activities began before it. */
  #ages = new Float64Array(64);
  #beginCount = 0;
  #stepsSinceSetBack = 0;

  /**
   * @param precisionSeconds Dates closer than this are one instant.
   * @param countsDown Whether to keep time as Batsim does: each step is added to `now`, where it is
   * rounded, and taken off what every activity has left. That decides which of two events at one
   * date comes first, and so what a scheduler does.
   */
  constructor(precisionSeconds: number = 1e-9, countsDown: boolean = false) {
    this.precisionSeconds = precisionSeconds;
    this.countsDown = countsDown;
  }

  addListener(listener: Listener): ListenerId {
    const id = this.#freeListenerIds.pop() ?? this.#listeners.length;
    this.#listeners[id] = listener;
    return id;
  }

  /** Forgets a listener that has no activity left. */
  removeListener(id: ListenerId): void {
    invariant(this.#listeners[id] !== undefined, "a listener is removed once");
    this.#listeners[id] = undefined;
    this.#freeListenerIds.push(id);
  }

  /** Returns the id under which the model begins its activities. */
  addModel(model: Model): number {
    return this.#models.push(model) - 1;
  }

  /** An event at this instant, after those already due. */
  post(listener: ListenerId, token: number): Activity {
    const activity = this.begin(QUEUED, 0, listener, token);
    this.#queue.push(activity & SLOT_MASK);
    return activity;
  }

  /** An event after `seconds`. A sleep that is not zero lasts at least the precision. */
  sleep(seconds: number, listener: ListenerId, token: number): Activity {
    const isLengthened = seconds > 0 && seconds < this.precisionSeconds && !this.countsDown;
    const duration = isLengthened ? this.precisionSeconds : seconds;
    return this.#addTimer(this.reading + duration, listener, token);
  }

  /** An event at `date`. If that is now, it comes once the queue of this instant has run dry. */
  at(date: number, listener: ListenerId, token: number): Activity {
    return this.#addTimer(
      this.countsDown ? this.reading + (date - this.now) : date,
      listener,
      token,
    );
  }

  /** For models: opens an activity that `model` will `finish`. */
  begin(model: number, detail: number, listener: ListenerId, token: number): Activity {
    let slot = this.#firstFreeSlot;
    if (slot >= 0) this.#firstFreeSlot = this.#details[slot]!;
    else slot = this.#addSlot();
    const generation = this.#generations[slot]! % LAST_GENERATION + 1;
    this.#generations[slot] = generation;
    this.#owners[slot] = model;
    this.#details[slot] = detail;
    this.#listenerIds[slot] = listener;
    this.#tokens[slot] = token;
    if (this.countsDown) this.#ages[slot] = this.#beginCount++;
    return generation << SLOT_BITS | slot;
  }

  /** For models: queues the event of an activity that has ended. */
  finish(activity: Activity): void {
    this.#enqueue(this.#slotOf(activity));
  }

  /** For models: the `detail` given to `begin`, or nothing once the activity's event is due. */
  detailOf(activity: Activity): number | undefined {
    const slot = this.#slotOf(activity);
    return this.#owners[slot] === QUEUED ? undefined : this.#details[slot];
  }

  /** For models: gives an unfinished activity another `detail`. */
  setDetail(activity: Activity, detail: number): void {
    this.#details[this.#slotOf(activity)] = detail;
  }

  /** Fires no further event until `work`, such as a scheduler's reply, is done. */
  pauseFor(work: Promise<void>): void {
    invariant(this.outside === undefined, "the kernel waits for one thing at a time");
    this.outside = work.then(() => this.outside = undefined);
  }

  /** Stops an activity. Its event never fires, even if it was already due at this instant. */
  cancel(activity: Activity): void {
    const slot = this.#slotOf(activity);
    const owner = this.#owners[slot]!;
    if (owner === QUEUED) {
      this.#owners[slot] = CANCELLED;
      return;
    }
    if (owner === TIMER) this.#timers.delete(slot);
    else this.#models[owner]!.cancel(this.#details[slot]!);
    this.#release(slot);
  }

  /** Fires events up to number `lastEvent`, or until a pause. Returns false if none is left. */
  run(lastEvent: number = Infinity): boolean {
    const queue = this.#queue;
    while (this.eventCount < lastEvent && this.outside === undefined) {
      while (queue.length === 0) if (!this.#advance()) return false;
      const slot = queue.shift();
      const isCancelled = this.#owners[slot] === CANCELLED;
      this.#release(slot);
      if (isCancelled) continue;
      this.recorder.beginEvent(++this.eventCount, this.now);
      this.#listeners[this.#listenerIds[slot]!]!.onEvent(this.#tokens[slot]!);
    }
    return true;
  }

  /** Does all that `run` does before it fires an event, so `now` is that event's date. False: none. */
  prepareEvent(): boolean {
    const queue = this.#queue;
    for (;;) {
      while (queue.length === 0) if (!this.#advance()) return false;
      if (this.#owners[queue.at(0)] !== CANCELLED) return true;
      this.#release(queue.shift());
    }
  }

  /** For a debugger: those that are due, in their order, and then the others by date. */
  pendingEvents(): PendingEvent[] {
    const describe = (slot: number): PendingEvent => {
      const model = this.#owners[slot]!, detail = this.#details[slot]!;
      const listener = this.#listeners[this.#listenerIds[slot]!];
      const timed = model === TIMER ? this.#timers.keyOf(slot) : this.reading;
      const reading = model >= 0 ? this.#models[model]!.endDateOf?.(detail) : timed;
      return {
        words: listener?.describeEvent?.(this.#tokens[slot]!) ?? "an activity ends",
        date: reading === undefined ? undefined : reading + (this.now - this.reading),
        isEstimate: model >= 0,
        model,
        detail,
      };
    };
    const slotsOf = (length: number, slotAt: (position: number) => number) =>
      Array.from({ length }, (_, position) => slotAt(position));
    const due = slotsOf(this.#queue.length, (position) => this.#queue.at(position))
      .filter((slot) => this.#owners[slot] === QUEUED);
    const later = slotsOf(this.#slotCount, Number).filter((slot) => this.#owners[slot]! >= TIMER);
    const dateOf = ({ date }: PendingEvent) => date ?? Number.MAX_VALUE;
    return due.map(describe).concat(later.map(describe).sort((a, b) => dateOf(a) - dateOf(b)));
  }

  #addTimer(reading: number, listener: ListenerId, token: number): Activity {
    invariant(reading >= this.reading, "an event is not in the past");
    const activity = this.begin(TIMER, 0, listener, token);
    this.#timers.set(activity & SLOT_MASK, reading);
    return activity;
  }

  /** Moves the clock to the next change. Returns false if there is none. */
  #advance(): boolean {
    const timers = this.#timers, models = this.#models;
    let date = timers.firstKey;
    for (let index = 0; index < models.length; index++) {
      date = Math.min(date, models[index]!.nextDate());
    }
    if (date === Infinity) return false;
    invariant(date > -Infinity, "a date is a number");
    if (date > LAST_DATE_SECONDS) throw pastLastDate(date);
    if (date > this.reading) {
      if (this.countsDown) this.#countDownTo(date);
      else this.now = this.reading = date;
    }
    // Just under the precision, so that the shortest sleep is still a step of its own.
    const horizon = this.reading + this.precisionSeconds * (1 - 1e-6);
    for (let index = 0; index < models.length; index++) models[index]!.advance(horizon);
    while (timers.firstKey <= horizon) this.#enqueue(timers.pop());
    if (this.countsDown && this.#queue.length > 1) this.#sortQueueByAge();
    return true;
  }

  #countDownTo(reading: number): void {
    this.now += reading - this.reading;
    this.reading = reading;
    if (++this.#stepsSinceSetBack * ACTIVITIES_SET_BACK_PER_STEP < this.#slotCount) return;
    this.#stepsSinceSetBack = this.reading = 0;
    this.#timers.addToEveryKey(-reading);
    for (const model of this.#models) model.setBack!(reading);
  }

  #sortQueueByAge(): void {
    const queue = this.#queue, ages = this.#ages;
    const slots = Array.from({ length: queue.length }, () => queue.shift());
    for (const slot of slots.sort((one, other) => ages[one]! - ages[other]!)) queue.push(slot);
  }

  #enqueue(slot: number): void {
    this.#owners[slot] = QUEUED;
    this.#queue.push(slot);
  }

  #slotOf(activity: Activity): number {
    const slot = activity & SLOT_MASK;
    invariant(
      this.#generations[slot] === activity >> SLOT_BITS && this.#owners[slot]! > CANCELLED,
      "an activity's handle is not used after its end",
    );
    return slot;
  }

  #release(slot: number): void {
    this.#owners[slot] = FREE;
    this.#details[slot] = this.#firstFreeSlot;
    this.#firstFreeSlot = slot;
  }

  #addSlot(): number {
    const slot = this.#slotCount++;
    if (slot > SLOT_MASK) {
      throw new InputError(`Cannot simulate more than ${slot} messages and computations at once`);
    }
    if (slot === this.#owners.length) {
      this.#generations = grown(this.#generations, 2 * slot);
      this.#owners = grown(this.#owners, 2 * slot);
      this.#details = grown(this.#details, 2 * slot);
      this.#listenerIds = grown(this.#listenerIds, 2 * slot);
      this.#tokens = grown(this.#tokens, 2 * slot);
      this.#ages = grown(this.#ages, 2 * slot);
    }
    return slot;
  }
}

function pastLastDate(date: number): InputError {
  return new InputError(
    `Cannot simulate up to ${date} s, since the clock ends at ${LAST_DATE_SECONDS} s: look for a ` +
      "huge date, duration or size in the inputs, or a tiny speed or bandwidth",
  );
}

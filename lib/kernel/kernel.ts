/** The clock, and the total order of events. */

import { InputError, invariant } from "../base/errors.ts";
import { MinHeap } from "../base/collections/min_heap.ts";
import type { SolverWork } from "../diagnostics/diagnostics.ts";
import { FlightRecorder } from "../diagnostics/recorder/recorder.ts";
import { Owner, type Slot, Slots } from "./slots.ts";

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
  /** Of its next change, or infinity. Dates are fields, since a call would box them. */
  readonly nextDate: number;
  /** Takes in the changes of this instant, and sets `nextDate`. */
  prepare(): void;
  /** Makes every change dated up to `Kernel.horizon`, and calls `Kernel.finish` for what ends. */
  advance(): void;
  /** Drops an unfinished activity, known by the `detail` given to `Kernel.begin`. */
  cancel(detail: number): void;
  /** Under a kernel that counts down: takes `seconds` off all its dates. */
  setBack?(seconds: number): void;
  /** For a debugger: when an activity would end at the present rates, if it has one. */
  endDateOf?(detail: number): number | undefined;
}

/** The readings at which timers end, by id. */
export type Timers = Pick<
  MinHeap,
  "firstKey" | "set" | "keyOf" | "delete" | "pop" | "addToEveryKey"
>;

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

/** Far enough from the largest number for every sum and product of dates to stay finite. */
const LAST_DATE_SECONDS = 1e100;

/** No activity is deferred by as many. */
const ROUNDS_PER_INSTANT = 16;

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
  /** The present, on the scale of the timers and models: `now`, or 0 if the kernel counts down. */
  reading = 0;
  /** While a model prepares: the next date of the timers and of the models before it. */
  earliestDate = NaN;
  /** The latest reading that still belongs to this instant. */
  horizon = NaN;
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
  readonly #timers: Timers;
  /** How far `horizon` lies past `reading`. */
  readonly #instantSeconds: number;
  readonly #slots = new Slots();
  /** The queue of the events that are due, linked by `next`. */
  #firstDue: Slot | undefined = undefined;
  #lastDue: Slot | undefined = undefined;

  // For a countdown only.
  #round = 0;
  #beginCount = 0;

  /**
   * @param precisionSeconds Dates closer than this are one instant.
   * @param countdown Timers to count down with: each step is then added to `now`, where it is
   * rounded, and taken off what every activity has left. What ends together fires in the order in
   * which it began.
   */
  constructor(precisionSeconds: number = 1e-9, countdown?: Timers) {
    this.precisionSeconds = precisionSeconds;
    this.countsDown = countdown !== undefined;
    this.#timers = countdown ?? new MinHeap();
    // Just under the precision, so that the shortest sleep is still a step of its own.
    this.#instantSeconds = precisionSeconds * (1 - (this.countsDown ? 2 ** -53 : 1e-6));
  }

  /** Whether an event posted now would be the very next to fire. */
  get isQueueEmpty(): boolean {
    return this.#firstDue === undefined;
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
    const slot = this.#open(Owner.Queue, 0, listener, token);
    this.#enqueue(slot);
    return slot.handle;
  }

  /** An event at this instant, before those already due. */
  postFirst(listener: ListenerId, token: number): Activity {
    if (this.#firstDue === undefined) return this.post(listener, token);
    const slot = this.#open(Owner.Queue, 0, listener, token);
    slot.next = this.#firstDue;
    this.#firstDue = slot;
    return slot.handle;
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
    return this.#open(model, detail, listener, token).handle;
  }

  /** For models: queues the event of an activity that has ended. */
  finish(activity: Activity): void {
    this.#enqueue(this.#slots.of(activity));
  }

  /** For models: the `detail` given to `begin`, or nothing once the activity's event is due. */
  detailOf(activity: Activity): number | undefined {
    const { owner, detail } = this.#slots.of(activity);
    return owner === Owner.Queue ? undefined : detail;
  }

  /** For models: gives an unfinished activity another `detail`. */
  setDetail(activity: Activity, detail: number): void {
    this.#slots.of(activity).detail = detail;
  }

  /** Under a countdown: a new activity counts as begun this many rounds later in its instant. */
  defer(activity: Activity, rounds: number): Activity {
    this.#slots.of(activity).round += rounds;
    return activity;
  }

  /** Gives an activity's event to another listener. */
  redirect(activity: Activity, listener: ListenerId): void {
    this.#slots.of(activity).listener = listener;
  }

  /** Fires no further event until `work`, such as a scheduler's reply, is done. */
  pauseFor(work: Promise<void>): void {
    invariant(this.outside === undefined, "the kernel waits for one thing at a time");
    this.outside = work.then(() => this.outside = undefined);
  }

  /** Stops an activity. Its event never fires, even if it was already due at this instant. */
  cancel(activity: Activity): void {
    const slot = this.#slots.of(activity), { owner } = slot;
    if (owner === Owner.Queue) {
      slot.owner = Owner.Cancelled;
      return;
    }
    if (owner === Owner.Timer) this.#timers.delete(slot.index);
    else this.#models[owner]!.cancel(slot.detail);
    this.#slots.release(slot);
  }

  /** Fires events up to number `lastEvent`, or until a pause. Returns false if none is left. */
  run(lastEvent: number = Infinity): boolean {
    while (this.eventCount < lastEvent && this.outside === undefined) {
      while (this.#firstDue === undefined) if (!this.#advance()) return false;
      const { owner, listener, token } = this.#firstDue;
      this.#dropFirstDue();
      if (owner === Owner.Cancelled) continue;
      this.recorder.beginEvent(++this.eventCount, this.now);
      this.#listeners[listener]!.onEvent(token);
    }
    return true;
  }

  /** Does all that `run` does before it fires an event, so `now` is that event's date. False: none. */
  prepareEvent(): boolean {
    for (;;) {
      while (this.#firstDue === undefined) if (!this.#advance()) return false;
      if (this.#firstDue.owner !== Owner.Cancelled) return true;
      this.#dropFirstDue();
    }
  }

  /** For a debugger: those that are due, in their order, and then the others by date. */
  pendingEvents(): PendingEvent[] {
    const describe = ({ owner: model, detail, listener, token, index }: Slot): PendingEvent => {
      const timed = model === Owner.Timer ? this.#timers.keyOf(index) : this.reading;
      const reading = model >= 0 ? this.#models[model]!.endDateOf?.(detail) : timed;
      return {
        words: this.#listeners[listener]?.describeEvent?.(token) ?? "an activity ends",
        date: reading === undefined ? undefined : reading + (this.now - this.reading),
        isEstimate: model >= 0,
        model,
        detail,
      };
    };
    const due = this.#dueSlots().filter(({ owner }) => owner === Owner.Queue);
    const later = this.#slots.all.filter(({ owner }) => owner >= Owner.Timer);
    const dateOf = ({ date }: PendingEvent) => date ?? Number.MAX_VALUE;
    return due.map(describe).concat(later.map(describe).sort((a, b) => dateOf(a) - dateOf(b)));
  }

  #open(owner: number, detail: number, listener: ListenerId, token: number): Slot {
    const slot = this.#slots.take();
    slot.owner = owner;
    slot.detail = detail;
    slot.listener = listener;
    slot.token = token;
    if (this.countsDown) {
      slot.round = this.#round;
      slot.age = this.#beginCount++;
    }
    return slot;
  }

  #addTimer(reading: number, listener: ListenerId, token: number): Activity {
    invariant(reading >= this.reading, "an event is not in the past");
    const slot = this.#open(Owner.Timer, 0, listener, token);
    this.#timers.set(slot.index, reading);
    return slot.handle;
  }

  /** Moves the clock to the next change. Returns false if there is none. */
  #advance(): boolean {
    const timers = this.#timers, models = this.#models;
    let date = timers.firstKey;
    for (let index = 0; index < models.length; index++) {
      const model = models[index]!;
      this.earliestDate = date;
      model.prepare();
      if (!(date <= model.nextDate)) date = Math.min(date, model.nextDate);
    }
    if (date === Infinity) return false;
    invariant(date > -Infinity, "a date is a number");
    if (date > LAST_DATE_SECONDS) throw pastLastDate(date);
    if (date > this.reading) {
      if (this.countsDown) this.#countDown(date);
      else this.now = this.reading = date;
    }
    const horizon = this.horizon = this.reading + this.#instantSeconds;
    for (let index = 0; index < models.length; index++) {
      models[index]!.advance();
    }
    while (timers.firstKey <= horizon) this.#enqueue(this.#slots.all[timers.pop()]!);
    if (this.countsDown) this.#beginRounds();
    return true;
  }

  #countDown(seconds: number): void {
    const models = this.#models;
    this.now += seconds;
    this.#timers.addToEveryKey(-seconds);
    for (let index = 0; index < models.length; index++) models[index]!.setBack!(seconds);
  }

  /** Orders the queue by when its activities began. */
  #beginRounds(): void {
    this.#round += ROUNDS_PER_INSTANT;
    if (this.#firstDue?.next === undefined) return;
    const slots = this.#dueSlots().sort((one, other) =>
      one.round - other.round || one.age - other.age
    );
    this.#firstDue = undefined;
    for (const slot of slots) this.#enqueue(slot);
  }

  #dueSlots(): Slot[] {
    const slots: Slot[] = [];
    for (let slot = this.#firstDue; slot !== undefined; slot = slot.next) slots.push(slot);
    return slots;
  }

  #enqueue(slot: Slot): void {
    slot.owner = Owner.Queue;
    slot.next = undefined;
    if (this.#firstDue === undefined) this.#firstDue = slot;
    else this.#lastDue!.next = slot;
    this.#lastDue = slot;
  }

  #dropFirstDue(): void {
    const slot = this.#firstDue!;
    this.#firstDue = slot.next;
    this.#slots.release(slot);
  }
}

function pastLastDate(date: number): InputError {
  return new InputError(
    `Cannot simulate up to ${date} s, since the clock ends at ${LAST_DATE_SECONDS} s: look for a ` +
      "huge date, duration or size in the inputs, or a tiny speed or bandwidth",
  );
}

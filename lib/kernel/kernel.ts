/** The event loop, which puts all events in one order. */

import { invariant } from "../base/mod.ts";
import { FlightRecorder, type SolverWork } from "../diagnostics/mod.ts";
import type { Clock, ClockClass, EventQueue, Forecast } from "./clock.ts";
import { ExactClock } from "./exact_clock.ts";
import { type Activity, type Slot, Slots, SlotState } from "./slots.ts";

export type { Activity };

/** Whoever waits for activities. Events are data: a listener and an integer of its choice. */
export interface Listener {
  onEvent(token: number): void;
  /** For a debugger: what the event will mean, such as "rank 3 ends its sleep". */
  describeEvent?(token: number): string;
}

export type ListenerId = number;

/** An event that is still to fire, as a debugger shows it. */
export interface PendingEvent extends Forecast {
  readonly activity: Activity;
  readonly words: string;
}

/**
 * Fires the events that are due, in turn. What the listeners `post` goes to the back of the same
 * queue. Only once the queue is empty does the clock advance, and fill it again.
 */
export class Kernel implements EventQueue {
  readonly precisionSeconds: number;
  readonly clock: Clock;
  /** The present date in simulated seconds, which the clock sets. */
  now = 0;
  /** How many events have fired. */
  eventCount = 0;
  /** Where listeners note what they do, for a crash report. */
  readonly recorder: FlightRecorder = new FlightRecorder();
  /** The solvers of the models, for `--stats`. */
  readonly solvers: SolverWork[] = [];

  /** What the simulation waits for outside itself. Whoever calls `run` must await it first. */
  outside: Promise<void> | undefined = undefined;

  readonly #listeners: (Listener | undefined)[] = [];
  readonly #freeListenerIds: ListenerId[] = [];
  readonly #slots = new Slots();
  /** The queue of the events that are due, linked by `next`. */
  #firstDue: Slot | undefined = undefined;
  #lastDue: Slot | undefined = undefined;

  /** @param precisionSeconds Dates closer than this are one instant. */
  constructor(precisionSeconds: number = 1e-9, Clock: ClockClass = ExactClock) {
    this.precisionSeconds = precisionSeconds;
    this.clock = new Clock(this);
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

  /** Queues an event at this instant, after those already due. */
  post(listener: ListenerId, token: number): Activity {
    const slot = this.#open(listener, token);
    this.#enqueue(slot);
    return slot.handle;
  }

  /** Queues an event at this instant, before those already due. */
  postFirst(listener: ListenerId, token: number): Activity {
    if (this.#firstDue === undefined) return this.post(listener, token);
    const slot = this.#open(listener, token);
    slot.state = SlotState.Due;
    slot.next = this.#firstDue;
    this.#firstDue = slot;
    return slot.handle;
  }

  /** Starts a timer whose event fires after `seconds`. */
  sleep(seconds: number, listener: ListenerId, token: number): Activity {
    const activity = this.begin(listener, token);
    this.clock.startTimer(activity, seconds);
    return activity;
  }

  /** Starts a timer whose event fires at `date`. If that is now, it waits for an empty queue. */
  at(date: number, listener: ListenerId, token: number): Activity {
    const activity = this.begin(listener, token);
    this.clock.startTimerUntil(activity, date);
    return activity;
  }

  /** Opens an activity, which the caller must hand to the clock. */
  begin(listener: ListenerId, token: number): Activity {
    return this.#open(listener, token).handle;
  }

  /** For the clock: queues the event of an activity that has ended. */
  finish(activity: Activity): void {
    this.#enqueue(this.#slots.of(activity));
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
    const slot = this.#slots.of(activity);
    if (slot.state === SlotState.Due) {
      slot.state = SlotState.Cancelled;
      return;
    }
    this.clock.cancel(activity);
    this.#slots.release(slot);
  }

  /** Fires events up to number `lastEvent`, or until a pause. Returns false if none is left. */
  run(lastEvent: number = Infinity): boolean {
    while (this.eventCount < lastEvent && this.outside === undefined) {
      while (this.#firstDue === undefined) if (!this.clock.advance()) return false;
      const { state, listener, token } = this.#firstDue;
      this.#dropFirstDue();
      if (state === SlotState.Cancelled) continue;
      this.recorder.beginEvent(++this.eventCount, this.now);
      this.#listeners[listener]!.onEvent(token);
    }
    return true;
  }

  /** Advances to the date of the next event without firing it. Returns false if none is left. */
  prepareEvent(): boolean {
    for (;;) {
      while (this.#firstDue === undefined) if (!this.clock.advance()) return false;
      if (this.#firstDue.state !== SlotState.Cancelled) return true;
      this.#dropFirstDue();
    }
  }

  /** For a debugger: the events that are due, in their order, and then the others by date. */
  pendingEvents(): PendingEvent[] {
    const describe = ({ handle: activity, state, listener, token }: Slot): PendingEvent => ({
      activity,
      words: this.#listeners[listener]?.describeEvent?.(token) ?? "an activity ends",
      ...(state === SlotState.Due
        ? { date: this.now, isEstimate: false }
        : this.clock.forecast(activity)),
    });
    const due: Slot[] = [];
    for (let slot = this.#firstDue; slot !== undefined; slot = slot.next) {
      if (slot.state === SlotState.Due) due.push(slot);
    }
    const later = this.#slots.all.filter(({ state }) => state === SlotState.Running);
    const dateOf = ({ date }: PendingEvent) => date ?? Number.MAX_VALUE;
    return due.map(describe).concat(later.map(describe).sort((a, b) => dateOf(a) - dateOf(b)));
  }

  #open(listener: ListenerId, token: number): Slot {
    const slot = this.#slots.take();
    slot.state = SlotState.Running;
    slot.listener = listener;
    slot.token = token;
    return slot;
  }

  #enqueue(slot: Slot): void {
    slot.state = SlotState.Due;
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

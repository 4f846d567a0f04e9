/** The event loop, which puts all events in one order. It runs in the core, whose host this is. */

import { invariant } from "../base/mod.ts";
import {
  ActivityState,
  type CoreInstance,
  type EventHost,
  PLAIN_CORE,
  SimulationCore,
} from "../core/mod.ts";
import {
  FlightRecorder,
  MIRROR_SLACK_BYTES,
  type RecordingMemory,
  type SolverWork,
} from "../diagnostics/mod.ts";
import type { Activity } from "./activity.ts";
import {
  type Clock,
  type ClockClass,
  type EventQueue,
  type Forecast,
  pastLastDate,
} from "./clock.ts";
import type { Failure } from "./failure.ts";

export type { Activity };

/** Whoever waits for activities. Events are data: a listener and an integer of its choice. */
export interface Listener {
  /** An MPI application has none, since the core takes its events itself. */
  onEvent?(token: number): void;
  /** An activity cannot go on. The listener cancels it, or ends the run, within this instant. */
  onFailure?(token: number, failure: Failure): void;
  /** For a debugger: what the event will mean, such as "rank 3 ends its sleep". */
  describeEvent?(token: number): string;
}

export type ListenerId = number;

/** An event that is still to fire, as a debugger shows it. */
export interface PendingEvent extends Forecast {
  readonly activity: Activity;
  readonly state: ActivityState;
  readonly words: string;
}

const ACTIVITY_COLUMNS = ["activity", "state", "listener", "token", "date"] as const;

/**
 * Fires the events that are due, in turn. What the listeners `post` goes to the back of the same
 * queue. Only once the queue is empty does the clock advance, and fill it again.
 */
export class Kernel implements EventQueue, EventHost {
  readonly precisionSeconds: number;
  readonly core: SimulationCore;
  /** Where listeners note what they do, for a crash report. */
  readonly recorder: FlightRecorder = new FlightRecorder((memory) => this.recordInto(memory));
  /** What the solver of each model has done so far, for `--stats`. */
  readonly solvers: (() => SolverWork)[] = [];

  private readonly calls: SimulationCore["calls"];
  private readonly root: SimulationCore["root"];
  private readonly ownClock: Clock | undefined;
  private readonly listeners: (Listener | undefined)[] = [];
  private readonly freeListenerIds: ListenerId[] = [];
  private awaited: Promise<void> | undefined = undefined;

  /**
   * @param precisionSeconds Dates closer than this are one instant.
   * @param Clock A clock that takes models. Without one, the core keeps time, for its flows.
   * @param instance The build of the core to run in.
   */
  constructor(
    precisionSeconds: number = 1e-9,
    Clock?: ClockClass,
    instance: CoreInstance = PLAIN_CORE,
  ) {
    this.precisionSeconds = precisionSeconds;
    this.ownClock = Clock && new Clock(this);
    this.core = new SimulationCore(instance, precisionSeconds, this, this.ownClock);
    this.calls = this.core.calls;
    this.root = this.core.root;
  }

  get clock(): Clock {
    invariant(this.ownClock !== undefined, "a kernel with models has a clock for them");
    return this.ownClock;
  }

  /** The present date in simulated seconds, which the clock sets. */
  get now(): number {
    return this.calls.now(this.root);
  }

  set now(date: number) {
    this.calls.setNow(this.root, date);
  }

  /** How many events have fired. */
  get eventCount(): number {
    return this.calls.eventCount(this.root);
  }

  /** Whether an event posted now would be the very next to fire. */
  get isQueueEmpty(): boolean {
    return Boolean(this.calls.isQueueEmpty(this.root));
  }

  get hasOnlyBackground(): boolean {
    return Boolean(this.calls.hasOnlyBackground(this.root));
  }

  /** What the simulation waits for outside itself. Whoever calls `run` must await it first. */
  get outside(): Promise<void> | undefined {
    return this.awaited;
  }

  set outside(work: Promise<void> | undefined) {
    this.awaited = work;
    if (work !== undefined) this.calls.pause(this.root);
  }

  addListener(listener: Listener): ListenerId {
    const id = this.freeListenerIds.pop() ?? this.listeners.length;
    this.listeners[id] = listener;
    return id;
  }

  /** Forgets a listener that has no activity left. */
  removeListener(id: ListenerId): void {
    invariant(this.listeners[id] !== undefined, "a listener is removed once");
    this.listeners[id] = undefined;
    this.freeListenerIds.push(id);
  }

  /** Queues an event at this instant, after those already due. */
  post(listener: ListenerId, token: number): Activity {
    return this.calls.post(this.root, listener, token);
  }

  /** Queues an event at this instant, before those already due. */
  postFirst(listener: ListenerId, token: number): Activity {
    return this.calls.postFirst(this.root, listener, token);
  }

  /** Starts a timer whose event fires after `seconds`. */
  sleep(seconds: number, listener: ListenerId, token: number): Activity {
    return this.calls.sleep(this.root, seconds, listener, token);
  }

  /** Starts a timer whose event fires at `date`. If that is now, it waits for an empty queue. */
  at(date: number, listener: ListenerId, token: number): Activity {
    return this.calls.at(this.root, date, listener, token);
  }

  /** For an `Alarm`: so many more of the timers do not keep the run going. */
  countBackground(change: number): void {
    this.calls.countBackground(this.root, change);
  }

  /** Opens an activity, which the caller must hand to the clock. */
  begin(listener: ListenerId, token: number): Activity {
    return this.calls.begin(this.root, listener, token);
  }

  /** For the clock: queues the event of an activity that has ended. */
  finish(activity: Activity): void {
    this.calls.finish(this.root, activity);
  }

  /** Gives an activity's event to another listener. */
  redirect(activity: Activity, listener: ListenerId): void {
    this.calls.redirect(this.root, activity, listener);
  }

  /** Fires no further event until `work`, such as a scheduler's reply, is done. */
  pauseFor(work: Promise<void>): void {
    invariant(this.outside === undefined, "the kernel waits for one thing at a time");
    this.outside = work.then(() => this.outside = undefined);
  }

  /** Stops an activity. Its event never fires, even if it was already due at this instant. */
  cancel(activity: Activity): void {
    this.calls.cancel(this.root, activity);
  }

  /** Tells an activity's listener that a failure has hit it. */
  fail(activity: Activity, failure: Failure): void {
    const calls = this.calls, listener = this.listeners[calls.listenerOf(this.root, activity)]!;
    listener.onFailure!(calls.tokenOf(this.root, activity), failure);
  }

  /** Fires events up to number `lastEvent`, or until a pause. Returns false if none is left. */
  run(lastEvent: number = Infinity): boolean {
    return this.awaited !== undefined || Boolean(this.calls.run(this.root, lastEvent));
  }

  /** Advances to the date of the next event without firing it. Returns false if none is left. */
  prepareEvent(): boolean {
    return Boolean(this.calls.prepareEvent(this.root));
  }

  /** For a debugger: the events that are due, in their order, and then the others by date. */
  pendingEvents(): PendingEvent[] {
    const rows = this.core.rows(this.calls.listActivities(this.root), ACTIVITY_COLUMNS);
    const events = rows.map(({ activity, state, listener, token, date }): PendingEvent => ({
      activity,
      state,
      words: this.listeners[listener]?.describeEvent?.(token) ?? "an activity ends",
      ...(state === ActivityState.Hosted ? this.clock.forecast(activity) : {
        date: Number.isNaN(date) ? undefined : date,
        isEstimate: state > ActivityState.Timer,
      }),
    }));
    const dateOf = ({ state, date }: PendingEvent) =>
      state === ActivityState.Due ? -1 : date ?? Number.MAX_VALUE;
    return events.sort((one, other) => dateOf(one) - dateOf(other));
  }

  /** For the core. */
  onEvent(listener: ListenerId, token: number): void {
    this.listeners[listener]!.onEvent!(token);
  }

  /** For the core. */
  refuseDate(date: number): never {
    throw pastLastDate(date);
  }

  /** A compiled core can only write in its own memory, so the recording is mapped there too. */
  private recordInto({ bytes, mirrorIn }: RecordingMemory): void {
    const { instance, calls, root } = this.core;
    if (!instance.ownMemory) {
      return calls.recordInto(root, new DataView(bytes.buffer), bytes.byteOffset);
    }
    const room = calls.createBytes(bytes.length + MIRROR_SLACK_BYTES),
      start = mirrorIn(instance.bytes(room));
    if (start !== undefined) calls.recordInto(root, room, start);
  }
}

import { ClockHost } from "../hosts.ts";
import { int, invariant } from "../memory.ts";
import { RecordRing } from "../record_ring.ts";
import { Activities, Activity, ActivityState } from "./activity.ts";
import { DateQueue } from "./date_queue.ts";

/** The present date, the timers, and the events that are due now, in the order they will fire. */
export class EventQueue {
  /** Simulated seconds. */
  now: number = 0;
  /** How many events have fired. */
  eventCount: number = 0;
  /** How many of the activities are timers that do not keep a run going. */
  backgroundCount: int = 0;
  readonly activities: Activities = new Activities();
  readonly timers: DateQueue = new DateQueue();
  readonly ring: RecordRing = new RecordRing();
  firstDue: Activity | null = null;
  private lastDue!: Activity;

  /**
   * @param precisionSeconds Dates closer than this are one instant.
   * @param clock What dates the activities, if the core does not.
   */
  constructor(readonly precisionSeconds: number, readonly clock: ClockHost | null) {}

  /** Whether the run is over although timers are left. */
  get hasOnlyBackground(): boolean {
    return this.backgroundCount !== 0 && this.backgroundCount === this.activities.openCount;
  }

  /** An event at this instant, after those already due. */
  post(listener: int, token: int): Activity {
    const activity = this.activities.open(ActivityState.Due, listener, token);
    this.makeDue(activity);
    return activity;
  }

  /** An event at this instant, before those already due. */
  postFirst(listener: int, token: int): Activity {
    if (this.firstDue === null) return this.post(listener, token);
    const activity = this.activities.open(ActivityState.Due, listener, token);
    activity.next = this.firstDue;
    this.firstDue = activity;
    return activity;
  }

  /** An event after `seconds`. A sleep that is not zero lasts at least the precision. */
  sleep(seconds: number, listener: int, token: int): Activity {
    const clock = this.clock;
    if (clock === null) {
      const isTooShort = seconds > 0 && seconds < this.precisionSeconds;
      return this.at(this.now + (isTooShort ? this.precisionSeconds : seconds), listener, token);
    }
    const activity = this.activities.open(ActivityState.Hosted, listener, token);
    clock.startTimer(activity.handle, seconds);
    return activity;
  }

  /** An event at `date`. If that is now, it comes once the queue of this instant has run dry. */
  at(date: number, listener: int, token: int): Activity {
    const clock = this.clock, state = clock === null ? ActivityState.Timer : ActivityState.Hosted;
    invariant(date >= this.now, "an event is not in the past");
    const activity = this.activities.open(state, listener, token);
    if (clock === null) this.timers.add(activity, date);
    else clock.startTimerUntil(activity.handle, date);
    return activity;
  }

  /** Queues the event of an activity that has ended. */
  makeDue(activity: Activity): void {
    activity.state = ActivityState.Due;
    activity.next = null;
    if (this.firstDue === null) this.firstDue = activity;
    else this.lastDue.next = activity;
    this.lastDue = activity;
  }

  dropFirstDue(): void {
    const activity = this.firstDue!;
    this.firstDue = activity.next;
    this.activities.release(activity);
  }
}

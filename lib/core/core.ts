/** The event loop. */

import { Activity, ActivityState } from "./events/activity.ts";
import { EventQueue } from "./events/event_queue.ts";
import { EventHost } from "./hosts.ts";
import {
  grown,
  grownRecords,
  int,
  invariant,
  newReals,
  newRecords,
  Reals,
  Records,
} from "./memory.ts";
import { Application } from "./mpi/application.ts";
import { FlowMachine } from "./network/flow_machine.ts";

/** Far enough from the largest number for every sum and product of dates to stay finite. */
export const LAST_DATE_SECONDS: number = 1e100;

/**
 * The clock jumps to the next date at which something ends. All that ends within the precision of
 * that date is queued, oldest timer first, and then fires in turn; what the listeners post goes to
 * the back of the same queue. The machine shares its resources anew only once the queue is empty.
 */
export class Core {
  machine: FlowMachine | null = null;
  /** `run` returns once this many events have fired. A listener may lower it. */
  lastEvent: number = 0;
  /** The rows of numbers that the latest question to the core was answered with. */
  answer: Reals = newReals(62);
  answerLength: int = 0;
  /** By listener. The events of any other listener go to the host. */
  private applications: Records<Application | null> = newRecords<Application | null>(14);

  constructor(readonly queue: EventQueue, private readonly host: EventHost) {}

  setApplication(listener: int, application: Application | null): void {
    if (listener >= this.applications.length) {
      this.applications = grownRecords(this.applications, 2 * listener);
    }
    this.applications[listener] = application;
  }

  addToAnswer(value: number): void {
    if (this.answerLength === this.answer.length) {
      this.answer = grown(this.answer, 2 * this.answerLength + 2);
    }
    this.answer[this.answerLength++] = value;
  }

  /** Fires events up to `lastEvent`. Returns false if none is left. */
  run(): boolean {
    const queue = this.queue;
    while (queue.eventCount < this.lastEvent) {
      if (!this.prepareEvent()) return false;
      const due = queue.firstDue!, listener = due.listener, token = due.token;
      queue.dropFirstDue();
      queue.ring.beginEvent(++queue.eventCount, queue.now);
      const application = listener < this.applications.length
        ? this.applications[listener] as Application | null
        : null;
      if (application === null) this.host.onEvent(listener, token);
      else application.onEvent(token);
    }
    return true;
  }

  /** Moves the clock to the date of the next event. Returns false if there is none. */
  prepareEvent(): boolean {
    const queue = this.queue, clock = queue.clock;
    while (true) {
      const due = queue.firstDue;
      if (due === null) {
        if (!(clock === null ? this.advance() : clock.advance())) return false;
      } else if (due.state === ActivityState.Cancelled) queue.dropFirstDue();
      else return true;
    }
  }

  /** Stops an activity. Its event never fires, even if it was already due at this instant. */
  cancel(activity: Activity): void {
    const queue = this.queue, state = activity.state;
    if (state === ActivityState.Due) {
      activity.state = ActivityState.Cancelled;
      return;
    }
    if (state === ActivityState.Timer) queue.timers.delete(activity);
    else if (state === ActivityState.Hosted) queue.clock!.cancel(activity.handle);
    else this.machine!.cancel(activity);
    queue.activities.release(activity);
  }

  /** Moves the clock to the next change. Returns false if there is none. */
  private advance(): boolean {
    const queue = this.queue, timers = queue.timers, machine = this.machine;
    const ofMachine: number = machine === null ? Infinity : machine.prepare();
    const date = timers.firstDate <= ofMachine ? timers.firstDate : ofMachine;
    if (date === Infinity || queue.hasOnlyBackground) return false;
    invariant(date > -Infinity, "a date is a number");
    if (date > LAST_DATE_SECONDS) this.host.refuseDate(date);
    if (date > queue.now) queue.now = date;
    // Just under the precision, so that the shortest sleep is still a step of its own.
    const horizon = queue.now + queue.precisionSeconds * (1 - 1e-6);
    if (machine !== null) machine.advance(horizon);
    while (timers.firstDate <= horizon) queue.makeDue(timers.pop());
    return true;
  }
}

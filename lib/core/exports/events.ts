/** The calls by which a host runs a core and adds events of its own. Activities are handles. */

import { Core } from "../core.ts";
import { Activity, ActivityState } from "../events/activity.ts";
import { EventQueue } from "../events/event_queue.ts";
import { ClockHost, EventHost } from "../hosts.ts";
import { Bytes, int, newBytes, Reals } from "../memory.ts";

export function createCore(
  precisionSeconds: number,
  host: EventHost,
  clock: ClockHost | null,
): Core {
  return new Core(new EventQueue(precisionSeconds, clock), host);
}

export function createBytes(length: int): Bytes {
  return newBytes(length);
}

/** The rows that the latest call named `list…` has written. It returned their total length. */
export function answerOf(core: Core): Reals {
  return core.answer;
}

/** From now on the core writes its flight records in `bytes`, where a recording lies at `start`. */
export function recordInto(core: Core, bytes: Bytes, start: int): void {
  core.queue.ring.writeInto(bytes, start);
}

export function now(core: Core): number {
  return core.queue.now;
}

/** For a clock of the host's. */
export function setNow(core: Core, date: number): void {
  core.queue.now = date;
}

export function eventCount(core: Core): number {
  return core.queue.eventCount;
}

export function isQueueEmpty(core: Core): boolean {
  return core.queue.firstDue === null;
}

export function countBackground(core: Core, change: int): void {
  core.queue.backgroundCount += change;
}

export function hasOnlyBackground(core: Core): boolean {
  return core.queue.hasOnlyBackground;
}

/** Fires events up to number `lastEvent`, or until a `pause`. Returns false if none is left. */
export function run(core: Core, lastEvent: number): boolean {
  core.lastEvent = lastEvent;
  return core.run();
}

/** Makes `run` return once the event that is firing is over. */
export function pause(core: Core): void {
  core.lastEvent = 0;
}

export function prepareEvent(core: Core): boolean {
  return core.prepareEvent();
}

export function post(core: Core, listener: int, token: int): int {
  return core.queue.post(listener, token).handle;
}

export function postFirst(core: Core, listener: int, token: int): int {
  return core.queue.postFirst(listener, token).handle;
}

export function sleep(core: Core, seconds: number, listener: int, token: int): int {
  return core.queue.sleep(seconds, listener, token).handle;
}

export function at(core: Core, date: number, listener: int, token: int): int {
  return core.queue.at(date, listener, token).handle;
}

/** Opens an activity that the host's clock will `finish`. */
export function begin(core: Core, listener: int, token: int): int {
  return core.queue.activities.open(ActivityState.Hosted, listener, token).handle;
}

export function finish(core: Core, activity: int): void {
  core.queue.makeDue(core.queue.activities.of(activity));
}

/** Gives an activity's event to another listener. */
export function redirect(core: Core, activity: int, listener: int): void {
  core.queue.activities.of(activity).listener = listener;
}

export function listenerOf(core: Core, activity: int): int {
  return core.queue.activities.of(activity).listener;
}

export function tokenOf(core: Core, activity: int): int {
  return core.queue.activities.of(activity).token;
}

export function cancel(core: Core, activity: int): void {
  core.cancel(core.queue.activities.of(activity));
}

/**
 * A row for each activity, those that are due first and in their order: its handle, state, listener
 * and token, and its date, which is NaN if the core does not know it.
 */
export function listActivities(core: Core): int {
  const all = core.queue.activities.all;
  core.answerLength = 0;
  for (let due = core.queue.firstDue; due !== null; due = due!.next) {
    if (due.state === ActivityState.Due) addActivity(core, due);
  }
  for (let index = 1; index < all.length; index++) {
    if (all.at(index).state > ActivityState.Due) addActivity(core, all.at(index));
  }
  return core.answerLength;
}

function addActivity(core: Core, activity: Activity): void {
  core.addToAnswer(activity.handle);
  core.addToAnswer(activity.state);
  core.addToAnswer(activity.listener);
  core.addToAnswer(activity.token);
  core.addToAnswer(dateOf(core, activity));
}

function dateOf(core: Core, activity: Activity): number {
  const state = activity.state;
  if (state === ActivityState.Due) return core.queue.now;
  if (state === ActivityState.Shared) return core.machine!.solver.endDateOf(activity.variable);
  return state === ActivityState.Timer || state === ActivityState.LoneComputation
    ? activity.date
    : NaN;
}

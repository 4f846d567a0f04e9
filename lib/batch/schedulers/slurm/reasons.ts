/** Why one job waits, for `--explain`. */

import type { Job } from "../api.ts";
import type { Context } from "./context.ts";
import type { Request, Task } from "./jobs.ts";
import { excessOf, holdOf } from "./pass.ts";
import type { PriorityTerms } from "./priority/multifactor.ts";

/** A waiting job as `squeue` and `sprio` would show it. */
export interface PendingState {
  readonly date: number;
  readonly reason: string;
  /** Absent while it is not eligible. */
  readonly priority?: {
    readonly value: number;
    /** Its place in the queue, from 1. */
    readonly position: number;
    /** Absent under `priority/basic`. */
    readonly terms: PriorityTerms | undefined;
  };
}

export interface ReasonWatcher {
  isWatched(job: Pick<Job, "id">): boolean;
  /** Called whenever the watched job's state may have changed. */
  note(state: PendingState): void;
}

/**
 * @param tried The reasons of the jobs that the last main pass tried.
 * @param isPassDue Whether no main pass has come since the job became eligible.
 */
export function stateOf(
  task: Task,
  { cluster: { now }, queue, multifactor }: Context,
  tried: ReadonlyMap<Request, string>,
  isPassDue = false,
): PendingState {
  if (task.hold !== undefined) return { date: now, reason: task.hold };
  const at = queue.requests.findIndex((it) => task.requests.includes(it));
  const request = queue.requests[at]!, { terms, member, tasks } = request;
  const isNext = tasks[0] === task;
  const reason = holdOf(request, now) ?? excessOf(request, now) ??
    (isNext && tried.get(request) || (isPassDue ? "None" : "Priority"));
  const age = multifactor?.ageTerm(queue.refreshDate - tasks[0]!.ageDate) ?? 0;
  const fairShare = multifactor?.fairShareTerm(member) ?? 0;
  const priority = {
    value: request.priority,
    position: at + 1,
    terms: terms && { age, fairShare, ...terms },
  };
  return { date: now, reason, priority };
}

/** Why jobs wait, in Slurm's words: over time for `--explain`, and for those that never start. */

import { plural, type Warn } from "../../../base/mod.ts";
import type { Job } from "../api.ts";
import { CANCELLED } from "./admission.ts";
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

export interface SlurmAudience {
  /** Hears of the jobs that could never have started. */
  readonly warn?: Warn;
  readonly watcher?: ReasonWatcher | undefined;
}

export class Reasons {
  readonly #context: Context;
  readonly #audience: SlurmAudience;
  /** By reason, the jobs that could never have started. */
  readonly #stranded = new Map<string, { first: Job; count: number }>();
  #watched: Task | undefined;
  /** Whether a main pass has come since the watched job became eligible. */
  #isWatchedSeen = false;
  /** The reasons that the last main pass found. They are kept only while a job is watched. */
  readonly #found = new Map<Request, string>();

  constructor(context: Context, audience: SlurmAudience) {
    this.#context = context;
    this.#audience = audience;
  }

  noteSubmission(task: Task): void {
    if (this.#audience.watcher?.isWatched(task.job)) this.#watched = task;
  }

  /** Returns where a main pass is to put its reasons, if they are wanted. */
  beginMainPass(): Map<Request, string> | undefined {
    if (this.#watched === undefined) return undefined;
    this.#isWatchedSeen ||= this.#watched.hold === undefined;
    this.#found.clear();
    return this.#found;
  }

  tellWatcher(): void {
    const task = this.#watched;
    if (task?.isOver || task?.run) this.#watched = undefined;
    else if (task) {
      this.#audience.watcher!.note(this.stateOf(task, this.#isWatchedSeen ? "Priority" : "None"));
    }
  }

  noteRejection(job: Job, reason: string): void {
    if (reason !== CANCELLED) this.#stranded.getOrInsert(reason, { first: job, count: 0 }).count++;
  }

  warnOfRejections(): void {
    for (const [reason, { first, count }] of this.#stranded) {
      const example = count === 1 ? first.id : `such as ${first.id}`;
      this.#audience.warn?.(
        `"slurm" rejected ${plural(count, "job")} (${example}) for the reason ${reason}`,
      );
    }
  }

  /** @param byDefault The reason of an eligible job that nothing is known to hold. */
  stateOf(task: Task, byDefault: string): PendingState {
    const { cluster: { now }, queue, multifactor } = this.#context;
    if (task.hold !== undefined) return { date: now, reason: task.hold };
    const at = queue.requests.findIndex((it) => task.requests.includes(it));
    const request = queue.requests[at]!, { terms, member, tasks, priority: value } = request;
    const found = tasks[0] === task ? this.#found.get(request) : undefined;
    const reason = holdOf(request, now) ?? excessOf(request, now) ?? found ?? byDefault;
    const age = multifactor?.ageTerm(queue.refreshDate - tasks[0]!.ageDate) ?? 0;
    const fairShare = multifactor?.fairShareTerm(member) ?? 0;
    const priority = { value, position: at + 1, terms: terms && { age, fairShare, ...terms } };
    return { date: now, reason, priority };
  }
}

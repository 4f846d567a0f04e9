/** The scheduler `slurm`: a model of Slurm's controller, which hears of events and runs its loops. */

import { IdSet, invariant, plural, type Warn } from "../../../base/mod.ts";
import type { Beginning } from "../../messages.ts";
import type { Cluster, Job, Scheduler } from "../api.ts";
import { Admission, CANCELLED } from "./admission.ts";
import { Backfill } from "./backfill.ts";
import { type Context, createContext } from "./context.ts";
import type { Request, Run, Task } from "./jobs.ts";
import { firstHolding } from "./limits/quota.ts";
import { runMainLoop } from "./main_loop.ts";
import { Pace } from "./pace.ts";
import { Pass } from "./pass.ts";
import { type ReasonWatcher, stateOf } from "./reasons.ts";
import { Runs } from "./runs.ts";

export interface SlurmAudience {
  /** Hears of the jobs that could never have started. */
  readonly warn?: Warn;
  readonly watcher?: ReasonWatcher | undefined;
}

/** Keeps the dates of a plan small, whatever `bf_window` says. */
const LONGEST_WINDOW_SECONDS = 1e8;

export class Slurm implements Scheduler {
  readonly #audience: SlurmAudience;
  readonly #context: Context;
  readonly #admission: Admission;
  readonly #runs: Runs;
  readonly #pace: Pace;
  /** The dates for which a call has been asked and has not come, the nearest last. */
  readonly #callDates: number[] = [];
  /** By node, how many of the site's outages it is in. */
  readonly #outageCounts: Int32Array;
  #drained = IdSet.EMPTY;
  #hasLastJob = false;
  /** By reason, the jobs that could never have started. */
  readonly #stranded = new Map<string, { first: Job; count: number }>();
  #watched: Task | undefined;
  #hasSeenWatched = false;
  readonly #tried = new Map<Request, string>();

  constructor(cluster: Cluster, { site, workloads }: Beginning, audience: SlurmAudience) {
    this.#audience = audience;
    invariant(site !== undefined, "a run of slurm has a site, if only one made of its hosts");
    const { timers } = this.#context = createContext(cluster, site, workloads);
    this.#admission = new Admission(
      this.#context,
      (job, reason) => this.#noteRejection(job, reason),
    );
    this.#runs = new Runs(this.#context, this.#admission);
    this.#pace = new Pace(site.parameters);
    this.#outageCounts = new Int32Array(site.nodes.length);
    for (const { node, start, end } of site.outages) {
      timers.set(start, () => this.#noteOutage(node, 1));
      timers.set(end, () => this.#noteOutage(node, -1));
    }
    for (const { start, end } of site.reservations) {
      for (const date of [start, end]) timers.mark(date);
    }
  }

  onSubmitted(job: Job): void {
    this.#noteJobEvent();
    if (this.#runs.adopts(job)) return;
    this.#admission.submit(job);
    if (this.#audience.watcher?.isWatched(job)) this.#watched = this.#admission.tasks.get(job);
  }

  onCompleted(job: Job): void {
    this.#noteJobEvent();
    this.#runs.end(job);
  }

  onAvailable(): void {
    this.#noteJobEvent();
  }

  onNoMoreJobs(): void {
    this.#hasLastJob = true;
  }

  decide(): void {
    const { cluster, machine } = this.#context;
    this.#refreshPriorities();
    this.#fireTimers();
    machine.down = this.#drained.union(cluster.unavailableHosts).union(cluster.sleepingHosts);
    this.#runs.resume();
    this.#runLoops();
    this.#fireTimers();
    const watched = this.#watched;
    if (watched && !watched.isOver && !watched.run) {
      this.#audience.watcher!.note(
        stateOf(watched, this.#context, this.#tried, !this.#hasSeenWatched),
      );
    }
    this.#askForCall();
  }

  onEnd(): void {
    for (const [reason, { first, count }] of this.#stranded) {
      const example = count === 1 ? first.id : `such as ${first.id}`;
      this.#audience.warn?.(
        `"slurm" rejected ${plural(count, "job")} (${example}) for the reason ${reason}`,
      );
    }
  }

  #fireTimers(): void {
    const { cluster: { now }, queue, timers } = this.#context;
    if (timers.fire(now)) this.#pace.noteChange(now);
    queue.tidy();
  }

  #runLoops(): void {
    const context = this.#context, { cluster: { now }, machine, queue, site } = context;
    const pace = this.#pace,
      { backfill, priority } = site.parameters,
      depth = pace.takeMainPass(now);
    let isRestless = false;
    if (depth !== undefined && queue.requests.length > 0) {
      if (this.#watched) this.#tried.clear();
      this.#hasSeenWatched ||= this.#watched !== undefined && this.#watched.hold === undefined;
      const noteReason = this.#watched &&
        ((request: Request, reason: string) => this.#tried.set(request, reason));
      const runCount = machine.runCount;
      runMainLoop(new Pass(context, this.#runs, 0), depth, noteReason);
      queue.tidy();
      // Without backfill nothing tells whether new priorities would bring a job that fits to the head.
      isRestless = backfill === undefined && priority !== undefined;
      if (machine.runCount > runCount) pace.noteChange(now);
    }
    if (pace.takeBackfillPass(now, queue.requests.length > 0)) {
      const windowSeconds = Math.min(backfill!.windowSeconds, LONGEST_WINDOW_SECONDS);
      isRestless = new Backfill(new Pass(context, this.#runs, windowSeconds), backfill!).run();
      queue.tidy();
    }
    if (pace.nextDate < Infinity && !isRestless) return;
    if ((isRestless && machine.runCount > 0) || this.#isAnyLimitEasing()) pace.noteChange(now);
  }

  #askForCall(): void {
    const { cluster, machine, preemption, timers } = this.#context, dates = this.#callDates;
    const { tasks } = this.#admission;
    while (dates.length > 0 && dates.at(-1)! <= cluster.now) dates.pop();
    // A job in its grace time is the only one that runs and needs a call.
    const isDoomed = ({ state }: Run) => state === "doomed";
    if (tasks.size === machine.runCount && !preemption.preemptable.values().some(isDoomed)) return;
    const date = Math.min(this.#pace.nextDate, timers.nextDate);
    if (date < (dates.at(-1) ?? Infinity)) {
      dates.push(date);
      cluster.callAt(date);
    }
    const isFinal = this.#hasLastJob && cluster.unavailableHosts.size === 0;
    if (date < Infinity || machine.runCount > 0 || !isFinal) return;
    // Nothing can happen any more, but the end of a job in the queue may release those that are held.
    const queued = [...tasks.values()].filter(({ hold }) => hold === undefined);
    for (const task of queued.length > 0 ? queued : [...tasks.values()]) {
      this.#admission.reject(task, stateOf(task, this.#context, this.#tried).reason);
      this.#context.queue.tidy();
    }
    this.#askForCall();
  }

  /** Whether a job waits for a limit that eases by itself, as time passes. */
  #isAnyLimitEasing(): boolean {
    const { cluster: { now }, queue } = this.#context;
    return queue.requests.some((request) =>
      [request.quota.onJobs, request.quota.onResources].some((ceilings) =>
        firstHolding(ceilings, request, now)?.easesWithTime
      )
    );
  }

  #noteJobEvent(): void {
    this.#refreshPriorities();
    this.#pace.noteJobEvent(this.#context.cluster.now);
  }

  /** Slurm does it on a timer. Here the last refresh is made up for before anything depends on it. */
  #refreshPriorities(): void {
    const { cluster: { now }, queue, site: { parameters: { priority } } } = this.#context;
    if (priority === undefined) return;
    const period = Math.max(1, priority.calcPeriodSeconds);
    if (now >= queue.refreshDate + period) queue.refresh(now - now % period);
  }

  #noteOutage(node: number, change: 1 | -1): void {
    const nodes = IdSet.range(node, 1), isDown = (this.#outageCounts[node]! += change) > 0;
    this.#drained = isDown ? this.#drained.union(nodes) : this.#drained.difference(nodes);
  }

  #noteRejection(job: Job, reason: string): void {
    this.#pace.noteJobEvent(this.#context.cluster.now);
    if (reason !== CANCELLED) this.#stranded.getOrInsert(reason, { first: job, count: 0 }).count++;
  }
}

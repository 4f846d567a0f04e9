/** The scheduler `slurm`: a model of Slurm's controller, which hears of events and runs its loops. */

import { InputError, invariant } from "../../../base/mod.ts";
import type { Beginning } from "../../messages.ts";
import type { Cluster, Job, Scheduler } from "../api.ts";
import { Admission } from "./admission.ts";
import { Backfill } from "./backfill.ts";
import { type Context, createContext } from "./context.ts";
import type { Run } from "./jobs.ts";
import { firstHolding } from "./limits/quota.ts";
import { runMainLoop } from "./main_loop.ts";
import { Outages } from "./outages.ts";
import { Pace } from "./pace.ts";
import { Pass } from "./pass.ts";
import { Reasons, type SlurmAudience } from "./reasons.ts";
import { Runs } from "./runs.ts";

/** With these two, and limits of a year at most, every date of a plan is an integer of 32 bits. */
const LAST_DATE = 2e9, LONGEST_WINDOW_SECONDS = 1e8;

export class Slurm implements Scheduler {
  readonly #context: Context;
  readonly #reasons: Reasons;
  readonly #admission: Admission;
  readonly #runs: Runs;
  readonly #pace: Pace;
  readonly #outages: Outages;
  /** The dates for which a call has been asked and has not come, the nearest last. */
  readonly #callDates: number[] = [];
  #hasLastJob = false;

  constructor(cluster: Cluster, { site, workloads }: Beginning, audience: SlurmAudience) {
    invariant(site !== undefined, "a run of slurm has a site, if only one made of its hosts");
    const context = this.#context = createContext(cluster, site, workloads);
    this.#reasons = new Reasons(context, audience);
    this.#admission = new Admission(context, (job, reason) => {
      this.#pace.noteJobEvent(cluster.now);
      this.#reasons.noteRejection(job, reason);
    });
    this.#runs = new Runs(context, this.#admission);
    this.#pace = new Pace(site.parameters);
    this.#outages = new Outages(site, context.timers);
    for (const { start, end } of site.reservations) {
      for (const date of [start, end]) context.timers.mark(date);
    }
  }

  onSubmitted(job: Job): void {
    this.#noteJobEvent();
    if (!this.#runs.adopts(job)) this.#reasons.noteSubmission(this.#admission.submit(job));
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
    if (cluster.now > LAST_DATE) {
      throw new InputError(`"slurm" plans only up to date ${LAST_DATE} s: count dates from 0`, {
        file: "--scheduler",
      });
    }
    this.#refreshPriorities();
    this.#fireTimers();
    machine.down = this.#outages.nodes.union(cluster.unavailableHosts).union(cluster.sleepingHosts);
    this.#runs.resume();
    this.#runLoops();
    this.#fireTimers();
    this.#reasons.tellWatcher();
    this.#askForCall();
  }

  onEnd(): void {
    this.#reasons.warnOfRejections();
  }

  get #isAnyWaiting(): boolean {
    return this.#admission.tasks.size > this.#context.machine.runCount;
  }

  #noteJobEvent(): void {
    const { now } = this.#context.cluster;
    this.#refreshPriorities();
    if (!this.#isAnyWaiting) this.#pace.skipIdlePasses(now);
    this.#pace.noteJobEvent(now);
  }

  /** Slurm does it on a timer. Here the last refresh is made up for before anything depends on it. */
  #refreshPriorities(): void {
    const { cluster: { now }, queue, site: { parameters: { priority } } } = this.#context;
    if (priority === undefined) return;
    const period = Math.max(1, priority.calcPeriodSeconds);
    if (now >= queue.refreshDate + period) queue.refresh(now - now % period);
  }

  #fireTimers(): void {
    const { cluster: { now }, queue, timers } = this.#context;
    if (timers.fire(now)) this.#pace.noteChange(now);
    queue.tidy();
  }

  /** The periodic passes pause while they could start nothing, until something changes. */
  #runLoops(): void {
    const context = this.#context, { cluster: { now }, machine, queue, site } = context;
    const { backfill, priority } = site.parameters, pace = this.#pace;
    const depth = pace.takeMainPass(now);
    let isRestless = false;
    if (depth !== undefined && queue.requests.length > 0) {
      const { runCount } = machine;
      runMainLoop(new Pass(context, this.#runs, 0), depth, this.#reasons.beginMainPass());
      queue.tidy();
      // Only backfill can tell whether new priorities would bring a job that fits to the head.
      isRestless = machine.runCount > runCount ||
        (backfill === undefined && priority !== undefined);
    }
    if (pace.takeBackfillPass(now, queue.requests.length > 0)) {
      const windowSeconds = Math.min(backfill!.windowSeconds, LONGEST_WINDOW_SECONDS);
      if (new Backfill(new Pass(context, this.#runs, windowSeconds), backfill!).run()) {
        isRestless = true;
      }
      queue.tidy();
    }
    const goesOn = (isRestless && machine.runCount > 0) ||
      (pace.nextDate === Infinity && this.#isAnyLimitEasing());
    if (goesOn) pace.noteChange(now);
  }

  /** Whether a job waits for a limit that eases by itself, as time passes. */
  #isAnyLimitEasing(): boolean {
    const { cluster: { now }, queue } = this.#context;
    return queue.requests.some((request) =>
      firstHolding(request.quota.onJobs, request, now)?.easesWithTime ||
      firstHolding(request.quota.onResources, request, now)?.easesWithTime
    );
  }

  #askForCall(): void {
    const { cluster, machine, preemption, timers } = this.#context, dates = this.#callDates;
    while (dates.length > 0 && dates.at(-1)! <= cluster.now) dates.pop();
    // A job in its grace time is the only one that runs and needs a call.
    if (!this.#isAnyWaiting && !preemption.preemptable.values().some(isDoomed)) return;
    const date = Math.min(this.#pace.nextDate, timers.nextDate);
    if (date < (dates.at(-1) ?? Infinity)) {
      dates.push(date);
      cluster.callAt(date);
    }
    const isFinal = this.#hasLastJob && cluster.unavailableHosts.size === 0;
    if (isFinal && date === Infinity && machine.runCount === 0) this.#rejectStuckJobs();
  }

  /** Those in the queue go first, since their ends may release the jobs that are held. */
  #rejectStuckJobs(): void {
    const tasks = [...this.#admission.tasks.values()];
    const queued = tasks.filter(({ hold }) => hold === undefined);
    for (const task of queued.length > 0 ? queued : tasks) {
      this.#admission.reject(task, this.#reasons.stateOf(task, "ReqNodeNotAvail").reason);
      this.#context.queue.tidy();
    }
    this.#askForCall();
  }
}

function isDoomed({ state }: Run): boolean {
  return state === "doomed";
}

/**
 * The figures of a batch run, defined once for its summary, a sweep's table and a report.
 * Batsim's own files keep Batsim's definitions, which are in `batch/output`.
 */

import { grown } from "./collections/arrays.ts";
import { roundFixed } from "./text/printf.ts";
import { type Statistics, statisticsOf } from "./statistics.ts";

/** In a bounded slowdown, shorter jobs count as this long. */
const BOUND_SECONDS = 10;
/** A job that a log gives no run time lasts 1 ms. The rest allows for dates of six decimals. */
const INSTANT_SECONDS = 0.001002;

export type FinalState =
  | "COMPLETED_SUCCESSFULLY"
  | "COMPLETED_FAILED"
  | "COMPLETED_WALLTIME_REACHED"
  | "COMPLETED_KILLED"
  | "REJECTED";

/** How many jobs have ended, and how. */
export interface JobCounts {
  /** The sum of the next five. */
  readonly total: number;
  readonly succeeded: number;
  readonly failed: number;
  readonly reachedWalltime: number;
  readonly killed: number;
  readonly rejected: number;
  /** The jobs that were started on hosts, however they ended. */
  readonly ran: number;
}

/** What failures, requeues and checkpoints have cost. */
export interface FailureFigures {
  /** How many times a host went down. */
  readonly hostFailures: number;
  /** How many times a failure killed a job, or the scheduler requeued one. */
  readonly interruptions: number;
  /** The time that those jobs had run since their start or last checkpoint, times their hosts. */
  readonly lostHostSeconds: number;
  /** The time that jobs took to write and read whole checkpoints, times their hosts. */
  readonly checkpointHostSeconds: number;
}

/** Plain data, fit for JSON. Times are over the jobs that ran. What has no value is null. */
export interface BatchFigures {
  readonly jobs: JobCounts;
  readonly computeHosts: number;
  /** Their cores, only in a run whose jobs may take parts of hosts. */
  readonly computeCores?: number;
  /** The last finish date. */
  readonly makespanSeconds: number;
  /** The time from the first submission to the last finish. */
  readonly spanSeconds: number;
  /** The jobs' times from submission to start. */
  readonly waitSeconds: Statistics | null;
  /** The jobs' times from submission to finish. */
  readonly turnaroundSeconds: Statistics | null;
  /** Turnaround over run time. A job of 1 ms or less has none, or it would swamp the mean. */
  readonly slowdown: Statistics | null;
  /** max(1, turnaround / max(run time, 10 s)). */
  readonly boundedSlowdown: Statistics | null;
  /** The share of the span in which a job held the `computeCores`, or else the `computeHosts`. */
  readonly utilisation: number | null;
  /** What the hosts used from the first submission of a workload's job to the last finish. */
  readonly consumedJoules: number | null;
  /** Only in a run whose hosts may fail, or that had a checkpoint or a requeue. */
  readonly failures?: FailureFigures;
}

/** What the figures need to know of the machine, besides the dates of the jobs. */
export interface MachineUse {
  readonly computeHosts: number;
  readonly computeCores?: number | undefined;
  /** The time that jobs held those cores or else those hosts, in all. Null if it is unknown. */
  readonly busySeconds: number | null;
  readonly consumedJoules: number | null;
}

export function boundedSlowdown(turnaroundSeconds: number, runSeconds: number): number {
  return Math.max(1, turnaroundSeconds / Math.max(runSeconds, BOUND_SECONDS));
}

/** Collects the jobs of one run as they end, in any order, and works out its figures. */
export class EndedJobs {
  lastFinishDate = 0;
  private readonly countsByState: Record<FinalState, number> = {
    COMPLETED_SUCCESSFULLY: 0,
    COMPLETED_FAILED: 0,
    COMPLETED_WALLTIME_REACHED: 0,
    COMPLETED_KILLED: 0,
    REJECTED: 0,
  };
  private startedCount = 0;
  private waitSeconds = new Float64Array(64);
  private runSeconds = new Float64Array(64);
  private leastSubmitDate = Infinity;

  /** The earliest submission among the jobs that ran, or 0 if none did. */
  get firstSubmitDate(): number {
    return this.startedCount > 0 ? this.leastSubmitDate : 0;
  }

  /** A job that was rejected, or that the scheduler declared over without starting it. */
  addUnstarted(state: FinalState): void {
    this.countsByState[state]++;
  }

  addStarted(state: FinalState, submitDate: number, startDate: number, finishDate: number): void {
    this.countsByState[state]++;
    // A job that the scheduler registers may bear a date after its start.
    const arrivalDate = Math.min(submitDate, startDate);
    const job = this.startedCount++;
    if (job === this.waitSeconds.length) {
      this.waitSeconds = grown(this.waitSeconds, 2 * job);
      this.runSeconds = grown(this.runSeconds, 2 * job);
    }
    this.waitSeconds[job] = startDate - arrivalDate;
    this.runSeconds[job] = finishDate - startDate;
    if (arrivalDate < this.leastSubmitDate) this.leastSubmitDate = arrivalDate;
    if (finishDate > this.lastFinishDate) this.lastFinishDate = finishDate;
  }

  figures({ computeHosts, computeCores, busySeconds, consumedJoules }: MachineUse): BatchFigures {
    const spanSeconds = this.lastFinishDate - this.firstSubmitDate;
    const offeredSeconds = (computeCores ?? computeHosts) * spanSeconds;
    return {
      jobs: this.counts(),
      computeHosts,
      ...computeCores !== undefined && { computeCores },
      makespanSeconds: this.lastFinishDate,
      spanSeconds,
      ...this.statistics(),
      utilisation: busySeconds !== null && offeredSeconds > 0 ? busySeconds / offeredSeconds : null,
      consumedJoules,
    };
  }

  counts(): JobCounts {
    const counts = this.countsByState;
    return {
      total: Object.values(counts).reduce((sum, count) => sum + count),
      succeeded: counts.COMPLETED_SUCCESSFULLY,
      failed: counts.COMPLETED_FAILED,
      reachedWalltime: counts.COMPLETED_WALLTIME_REACHED,
      killed: counts.COMPLETED_KILLED,
      rejected: counts.REJECTED,
      ran: this.startedCount,
    };
  }

  private statistics() {
    const length = this.startedCount, runs = this.runSeconds;
    const waits = this.waitSeconds.slice(0, length);
    const turnarounds = new Float64Array(length), bounded = new Float64Array(length);
    const slowdowns = new Float64Array(length);
    let lastingCount = 0;
    for (let job = 0; job < length; job++) {
      const run = runs[job]!, turnaround = turnarounds[job] = waits[job]! + run;
      bounded[job] = boundedSlowdown(turnaround, run);
      if (run > INSTANT_SECONDS) slowdowns[lastingCount++] = turnaround / run;
    }
    return {
      waitSeconds: statisticsOf(waits),
      turnaroundSeconds: statisticsOf(turnarounds),
      slowdown: statisticsOf(slowdowns.subarray(0, lastingCount)),
      boundedSlowdown: statisticsOf(bounded),
    };
  }
}

const COLUMNS: Readonly<Record<string, (figures: BatchFigures) => number | null | undefined>> = {
  makespan: (it) => it.makespanSeconds,
  mean_waiting_time: (it) => it.waitSeconds?.mean,
  max_waiting_time: (it) => it.waitSeconds?.max,
  mean_turnaround_time: (it) => it.turnaroundSeconds?.mean,
  mean_slowdown: (it) => it.slowdown?.mean,
  max_slowdown: (it) => it.slowdown?.max,
  nb_jobs: ({ jobs }) => jobs.total,
  nb_jobs_success: ({ jobs }) => jobs.succeeded,
  nb_jobs_killed: ({ jobs }) => jobs.failed + jobs.reachedWalltime + jobs.killed,
  nb_jobs_rejected: ({ jobs }) => jobs.rejected,
  consumed_joules: (it) => it.consumedJoules,
  nb_jobs_ran: ({ jobs }) => jobs.ran,
  median_waiting_time: (it) => it.waitSeconds?.median,
  p95_waiting_time: (it) => it.waitSeconds?.p95,
  mean_bounded_slowdown: (it) => it.boundedSlowdown?.mean,
  median_bounded_slowdown: (it) => it.boundedSlowdown?.median,
  p95_bounded_slowdown: (it) => it.boundedSlowdown?.p95,
  utilisation: (it) => it.utilisation,
  nb_host_failures: (it) => it.failures?.hostFailures,
  nb_jobs_interrupted: (it) => it.failures?.interruptions,
  work_lost: (it) => it.failures?.lostHostSeconds,
  checkpoint_time: (it) => it.failures?.checkpointHostSeconds,
};

/** The names of the figures in a sweep's table, in its order. */
export const BATCH_COLUMNS: readonly string[] = Object.keys(COLUMNS);

/** The figures that have a value, by column, with the six decimals of the result files. */
export function columnsOf(figures: BatchFigures): Record<string, number> {
  return Object.fromEntries(
    Object.entries(COLUMNS).flatMap(([name, read]) => {
      const value = read(figures) ?? null;
      return value === null ? [] : [[name, roundFixed(value, 6)]];
    }),
  );
}

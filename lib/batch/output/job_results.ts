/** The rows of `PREFIX_jobs.csv`, as objects for the library's caller. */

import type { BatchFigures, FinalState } from "../../base/mod.ts";
import type { JobRecord } from "../observer.ts";
import { finishDateOf, hasRun } from "../batsim4/results/job_times.ts";
import type { WaitComparison } from "./log_figures.ts";

/** What `prony batch --json` prints. */
export interface BatchResult extends BatchFigures {
  /** Only for a log that has real waits. */
  readonly logWaits?: WaitComparison;
  /** Every job in the order in which they ended, if `jobResults` is set. */
  readonly jobResults?: readonly JobResult[];
}

/** What became of one job. Dates are simulated seconds, and null for a job that never started. */
export interface JobResult {
  /** With its workload's name, such as `w0!12`. */
  readonly id: string;
  readonly state: FinalState;
  readonly submit: number;
  readonly start: number | null;
  readonly finish: number | null;
  /** The ids of the hosts that it ran on. */
  readonly hosts: readonly number[];
  /** Only for an attempt after which the job was submitted again. */
  readonly isRequeued?: true;
}

export function jobResultOf(record: JobRecord): JobResult {
  const { job, state, startDate, hosts } = record;
  const [start, finish] = hasRun(record) ? [startDate, finishDateOf(record)] : [null, null];
  const submit = job.submitDate;
  return {
    id: job.id,
    state: state as FinalState,
    submit,
    start,
    finish,
    hosts: hosts.toArray(),
    ...record.interruption?.isRequeued && { isRequeued: true },
  };
}

/** What a report holds. The readers make it, and the page draws it. Times are in seconds. */

import type { BatchFigures } from "../base/mod.ts";
import type { Blocks } from "./blocks.ts";

export interface Report {
  readonly version: string;
  readonly runs: readonly BatchRun[];
  readonly timelines: readonly Timeline[];
  readonly sweeps: readonly Sweep[];
}

export interface Source {
  readonly name: string;
  readonly isPartial: boolean;
  /** What a reader must know before trusting the pictures. */
  readonly notes: readonly string[];
}

/** A quantity that is `values[i]` from `dates[i]` to the next date. It ends at the last date. */
export interface Steps {
  readonly dates: Float64Array;
  readonly values: Float64Array;
}

/** The jobs that ran, one column each. NaN stands for an unknown limit or real wait. */
export interface Jobs {
  readonly names: readonly string[];
  readonly submitDates: Float64Array;
  readonly startDates: Float64Array;
  readonly finishDates: Float64Array;
  readonly limitSeconds: Float64Array;
  readonly logWaitSeconds: Float64Array;
  /** Positions in `OUTCOMES`. */
  readonly outcomes: Int32Array;
}

export const OUTCOMES = ["succeeded", "failed", "reached the walltime", "killed"] as const;

export interface BatchRun extends Source {
  readonly figures: BatchFigures;
  /** False where `figures.computeHosts` is only a guess from the hosts in use. */
  readonly knowsHosts: boolean;
  readonly jobs: Jobs;
  readonly firstSubmitDate: number;
  /** Jobs on hosts. An item is a job. */
  readonly blocks: Blocks;
  readonly busyHosts: Steps;
  readonly waitingJobs: Steps;
  readonly watts?: Steps;
}

export interface Timeline extends Source {
  readonly ranks: readonly string[];
  readonly states: readonly string[];
  readonly endDate: number;
  /** States on ranks. An item is a state. */
  readonly blocks: Blocks;
  /** A message's row is its sender, and its item its receiver. */
  readonly messages: Blocks;
}

/** The status of a run that has not ended yet. */
export const PENDING = "pending";

export interface SweepRun {
  readonly name: string;
  readonly status: string;
  readonly parameters: readonly string[];
  /** The run's value of each figure, or null where it gave none. */
  readonly figures: readonly (number | null)[];
}

export interface Sweep extends Source {
  readonly parameterNames: readonly string[];
  readonly figureNames: readonly string[];
  readonly runs: readonly SweepRun[];
}

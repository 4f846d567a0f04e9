/** What a report holds. The readers make it, and the page draws it. Times are in seconds. */

import type { BatchFigures } from "../base/mod.ts";
import type { Blocks } from "./blocks.ts";

export interface Report {
  readonly version: string;
  readonly runs: readonly BatchRun[];
  readonly timelines: readonly Timeline[];
  readonly sweeps: readonly Sweep[];
  readonly trees: readonly Tree[];
}

export interface Source {
  readonly name: string;
  /** What the page calls it, if that is not its name. */
  readonly title?: string;
  readonly isPartial: boolean;
  /** What a reader must know before trusting the pictures. */
  readonly notes: readonly string[];
}

/** A quantity that is `values[i]` from `dates[i]` to the next date. It ends at the last date. */
export interface Steps {
  readonly dates: Float64Array;
  readonly values: Float64Array;
}

/** The jobs that ran, each attempt apart. NaN stands for an unknown limit or real wait. */
export interface Jobs {
  readonly names: readonly string[];
  readonly submitDates: Float64Array;
  readonly startDates: Float64Array;
  readonly finishDates: Float64Array;
  readonly limitSeconds: Float64Array;
  readonly logWaitSeconds: Float64Array;
  /** For the last attempt of a requeued job, the sums over its earlier ones. */
  readonly earlierWaitSeconds: Float64Array;
  readonly earlierRunSeconds: Float64Array;
  /** Positions in `OUTCOMES`. */
  readonly outcomes: Int32Array;
}

export const OUTCOMES = [
  "succeeded",
  "failed",
  "reached the walltime",
  "killed",
  "requeued",
] as const;
/** The outcome of an attempt that is not its job's last, and so counts in no figure. */
export const REQUEUED = OUTCOMES.indexOf("requeued");

export interface Outages {
  /** Outages on hosts. An item is an outage. */
  readonly blocks: Blocks;
  readonly causes: readonly string[];
  /** Whether each lasted past the run, at whose end its blocks then stop. */
  readonly areOpen: readonly boolean[];
  readonly downHosts: Steps;
}

/** The figures of some of a run's jobs, such as those of one partition. */
export interface JobGroup {
  /** Such as `partition`. */
  readonly kind: string;
  readonly name: string;
  readonly figures: readonly (readonly [name: string, value: number])[];
}

/** From `dates[i]` of the simulation on, the site's clock runs on from `clockSeconds[i]`. */
export interface Calendar {
  readonly dates: Float64Array;
  /** Since 1970, as if the site were in UTC. */
  readonly clockSeconds: Float64Array;
}

export interface BatchRun extends Source {
  readonly figures: BatchFigures;
  /** False where `figures.computeHosts` is only a guess from the hosts in use. */
  readonly knowsHosts: boolean;
  readonly jobs: Jobs;
  readonly rejectedJobs: readonly string[];
  readonly firstSubmitDate: number;
  /** Jobs on hosts. An item is a job, and those that share a host divide its row. */
  readonly blocks: Blocks;
  readonly busyHosts: Steps;
  /** Only of a run whose jobs may take parts of hosts. */
  readonly busyCores?: Steps;
  readonly waitingJobs: Steps;
  readonly watts?: Steps;
  readonly outages?: Outages;
  readonly groups?: readonly JobGroup[];
  readonly calendar?: Calendar;
}

/** A message's row is its sender, and its item its receiver. */
export interface Messages extends Blocks {
  /** NaN where the file does not tell. */
  readonly sizesBytes: Float64Array;
}

export interface Timeline extends Source {
  readonly ranks: readonly string[];
  readonly states: readonly string[];
  /** Whether the states are those of MPI ranks, and not, say, the jobs of a Gantt chart. */
  readonly isMpi: boolean;
  readonly endDate: number;
  /** States on ranks. An item is a state. */
  readonly blocks: Blocks;
  readonly messages: Messages;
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

/** Merged stacks, from their outermost frames inwards. */
export interface Tree extends Source {
  readonly kind: "Stacks" | "Crashes";
  readonly roots: readonly TreeNode[];
}

export interface TreeNode {
  readonly frame: string;
  /** Of the processes that are here. One with several threads may be in several children. */
  readonly count: number;
  /** Which processes these are, and what else is known of them. */
  readonly facts: readonly (readonly [label: string, value: string])[];
  readonly children: readonly TreeNode[];
}

/** Names a run of a sweep, such as `--hosts 8, --scheduler easy`. */
export function nameByParameters(
  pairs: readonly (readonly [name: string, value: string])[],
): string {
  return pairs.map(([name, value]) => `${name} ${value}`.trim()).join(", ");
}

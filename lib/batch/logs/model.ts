/** What the readers of sites' logs have in common. */

import {
  countFrom,
  InputError,
  oneOf,
  type OptionTypes,
  SWITCH,
  TEXT,
  TEXTS,
} from "../../base/mod.ts";
import type { Demand, Submission } from "../workload/demand.ts";

const HOST_UNITS = ["processor", "node"] as const;
const JOB_SIZES = ["asked", "given"] as const;

export type HostUnit = typeof HOST_UNITS[number];

/** Stands for a date, a duration or a size that the log does not give. */
export const UNKNOWN = -1;
/** Over 3,000 years. Beyond it a time is a slip, and a millisecond is lost in rounding. */
export const LONGEST_SECONDS = 1e11;

export interface LogOptions {
  /** The columns of a `sacct` file that has no header. */
  readonly columns?: readonly string[] | undefined;
  /** The one cluster of a `sacct` file whose jobs are used. */
  readonly cluster?: string | undefined;
  readonly hostUnit?: HostUnit | undefined;
  readonly nodeSize?: number | undefined;
  readonly jobSize?: typeof JOB_SIZES[number] | undefined;
  /** Whether a job may run past its limit, as it did. */
  readonly allowOverrun?: boolean;
  /** Whether a job arrives at its `Eligible` date, and not at `Submit`. */
  readonly fromEligible?: boolean;
}

export const LOG_TYPES: OptionTypes<LogOptions> = {
  columns: TEXTS,
  cluster: TEXT,
  hostUnit: oneOf(HOST_UNITS),
  nodeSize: countFrom(1),
  jobSize: oneOf(JOB_SIZES),
  allowOverrun: SWITCH,
  fromEligible: SWITCH,
};

/** A node size implies that hosts are nodes. */
export function withHostUnit(options: LogOptions): LogOptions {
  if (options.nodeSize === undefined) return options;
  if (options.hostUnit !== "processor") return { ...options, hostUnit: "node" };
  throw new InputError("Cannot use both --node-size and --host-unit processor: keep one");
}

/** A job as the log has it. Times are seconds, and -1 is unknown. */
export interface Row {
  readonly line: number;
  /** Never a name: a reader lets only the shapes of job numbers through. */
  id: number | string;
  /** Tells apart jobs that the log writes alike, since it has cut their ids. */
  readonly twin?: number;
  readonly submitDate: number;
  readonly waitSeconds: number;
  runSeconds: number;
  limitSeconds: number;
  readonly hostCount: number;
  readonly submission?: Submission | undefined;
  readonly demand?: Demand | undefined;
  readonly hasFailed?: boolean;
  readonly overrunSeconds?: number;
  /** What the reader had to make up, as reasons for the ledger. */
  readonly adjustments: readonly string[] | undefined;
}

export interface MachineSize {
  readonly hostCount: number;
  /** Completes "100 hosts, from ...". */
  readonly source: string;
  /** Whether the log's header gives it. */
  readonly isStated?: boolean;
}

/** At `date` on the old clock, the clock jumps by `shiftSeconds`. */
export interface ClockChange {
  readonly date: number;
  readonly shiftSeconds: number;
}

/** What a reader found. The rows that it could not use are in its ledger. */
export interface Reading {
  readonly format: "SWF" | "sacct";
  /** In the order of the file. */
  readonly rows: Row[];
  readonly hostUnit: HostUnit;
  /** Where the sizes of jobs come from. */
  readonly sizeSource: string;
  /** Whether dates count from 1970, and not from the start of the log. */
  readonly hasCalendarDates: boolean;
  /** Those that were taken out of the dates. */
  readonly clockChanges: readonly ClockChange[];
  /** The Unix time that its dates count from, and the site's time zone, if a header gives them. */
  readonly origin?: number | undefined;
  readonly timeZone?: string | undefined;
  /** The size that the log states, or else what the rows that are used show, if they do. */
  machineSize(rows: readonly Row[]): MachineSize | undefined;
}

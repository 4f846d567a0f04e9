/** What the library's `check` takes and gives. */

import type { BatchOptions, LogOptions } from "../batch/mod.ts";
import type { TraceHints } from "../mpi/mod.ts";

/** The options of `batch` that decide whether it refuses a file. */
export type CheckedBatchOptions = Pick<
  BatchOptions,
  "masterHost" | "addRoleToHosts" | "energy" | "sgCfg" | "forwardUnknownEvents"
>;

/** The files to check, and the options of the runs that are to read them. */
export interface CheckOptions extends LogOptions, TraceHints, CheckedBatchOptions {
  /** Files of any kind. If one is a platform, the others are checked against it. */
  readonly files: readonly string[];
  /** The settings of a replay, as `KEY:VALUE`. */
  readonly cfg?: readonly string[];
}

/** What `check` takes a file for, from its content. */
export type FileKind =
  | "platform"
  | "workflow"
  | "workload"
  | "events"
  | "log"
  | "site"
  | "Slurm configuration"
  | "trace"
  | "trace list"
  | "recording"
  | "hostfile";

/** One fault of a file. */
export interface Fault {
  /** The place, the cause and the fix. */
  readonly message: string;
  /** The file that holds the fault, which may be one that the checked file names. */
  readonly file?: string;
  /** Lines count from 1. */
  readonly line?: number;
}

/** What `check` found in one file. */
export interface CheckedFile {
  readonly file: string;
  /** Absent if the file could not be read. */
  readonly kind?: FileKind;
  /** What the file holds, for people to read. */
  readonly description: readonly (readonly [label: string, text: string])[];
  /** In the order of the file: at most 100, and at most 10 with the same cause. */
  readonly faults: readonly Fault[];
  /** It also counts the faults that are not listed. */
  readonly faultCount: number;
  /** Whether reading stopped early, because there were too many faults. */
  readonly isCutShort: boolean;
}

/** What `check` found. Platforms come first among the files, and hostfiles next. */
export interface CheckResult {
  readonly faultCount: number;
  readonly files: readonly CheckedFile[];
}

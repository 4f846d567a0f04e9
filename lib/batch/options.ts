/** The options of a batch simulation. Most are the flags of Batsim 4, in camel case. */

import {
  countFrom,
  INPUT,
  isRecord,
  isText,
  listOf,
  type OptionTypes,
  PATH,
  SWITCH,
  TEXT,
  TEXTS,
} from "../base/mod.ts";
import { RUN_TYPES, type RunOptions } from "../kernel/mod.ts";
import { TRACE_TYPES, type TraceHints } from "../mpi/mod.ts";
import { FAILURE_TYPES, type FailureOptions } from "./failures/options.ts";
import { LOG_TYPES, type LogOptions } from "./logs/model.ts";
import type { JobFields, JsonFields, SchedulerFactory } from "./schedulers/api.ts";
import { SITE_TYPES, type SiteOptions } from "./site/options.ts";

/** A workload as an object, in the layout of Batsim's JSON files. */
export interface WorkloadFields extends JsonFields {
  readonly nb_res: number;
  readonly jobs: readonly JobFields[];
  readonly profiles: { readonly [name: string]: JsonFields };
}

/** The options of `batch`. `prony batch --help` describes the flag of each. */
export interface BatchOptions
  extends RunOptions, FailureOptions, LogOptions, SiteOptions, TraceHints {
  /** The version of Batsim whose protocol and result files are meant. By default, the scheduler's. */
  readonly batsim?: 4 | 5;
  /** A SimGrid platform in XML. */
  readonly platform?: string;
  /** In place of a platform, this many identical hosts. A site's log needs neither. */
  readonly hosts?: number;
  /** Each is an object, or the path of a JSON workload, an SWF log or a `sacct` log. */
  readonly workloads?: readonly (string | WorkloadFields)[];
  /** Workflows in DAX. One that is given as a bare path starts at date 0. */
  readonly workflows?: readonly (string | { readonly file: string; readonly start: number })[];
  /** Draws each user's weeks again from the workloads, by `seed`. */
  readonly resample?: boolean;
  readonly workflowJobsLimit?: number;
  readonly ignoreBeyondLastWorkflow?: boolean;
  /** Files of external events. */
  readonly events?: readonly string[];
  readonly forwardUnknownEvents?: boolean;
  readonly masterHost?: string;
  /** Each is `HOST,HOST:ROLE`. */
  readonly addRoleToHosts?: readonly string[];
  readonly mmax?: number;
  readonly mmaxWorkload?: boolean;
  /** Counts energy, and allows changes of power state. */
  readonly energy?: boolean;
  readonly enableComputeSharing?: boolean;
  readonly disableStorageSharing?: boolean;
  readonly enableDynamicJobs?: boolean;
  readonly acknowledgeDynamicJobs?: boolean;
  readonly enableProfileReuse?: boolean;
  readonly forwardProfilesOnSubmission?: boolean;
  readonly schedCfg?: string;
  readonly schedCfgFile?: string;
  /** SimGrid's settings, as `KEY:VALUE`. */
  readonly sgCfg?: readonly string[];
  readonly noRepeatedCharge?: boolean;
  /** A factory, a built-in policy's name, or the path of a plug-in or of recorded decisions. */
  readonly scheduler?: string | SchedulerFactory;
  /** The settings of a built-in policy. Your own scheduler finds them in `cluster.options`. */
  readonly schedulerOptions?: { readonly [key: string]: string | number | boolean };
  readonly schedulerCmd?: string;
  readonly socketEndpoint?: string;
  /** A Batsim 5 scheduler's shared library. It needs the binary. `schedCfg` is its init text. */
  readonly schedulerLibrary?: string;
  readonly recordDecisions?: string;
  readonly noSched?: boolean;
  /** The prefix of the result files. Without it, none is written. */
  readonly export?: string;
  readonly disableScheduleTracing?: boolean;
  readonly disableMachineStateTracing?: boolean;
  /** Batsim 5 writes these two files only when it is asked to. */
  readonly traceMachineState?: boolean;
  readonly tracePstateChanges?: boolean;
  /** Adds `jobResults` to the result. */
  readonly jobResults?: boolean;
}

const isWorkflow = (it: unknown) =>
  isText(it) ||
  isRecord(it) && isText(it.file) && Number.isFinite(it.start) && Number(it.start) >= 0;
const isSetting = (it: unknown) => ["string", "number", "boolean"].includes(typeof it);

export const BATCH_TYPES: OptionTypes<BatchOptions> = {
  ...RUN_TYPES,
  ...LOG_TYPES,
  ...FAILURE_TYPES,
  ...SITE_TYPES,
  ...TRACE_TYPES,
  batsim: { ...countFrom(4), expected: "4 or 5", accepts: (it) => it === 4 || it === 5 },
  platform: INPUT,
  hosts: countFrom(1),
  workloads: {
    ...listOf("paths or objects", (it) => isText(it) || isRecord(it)),
    flag: "workload",
    isInput: true,
  },
  workflows: {
    ...listOf("paths or { file, start } from 0 s up", isWorkflow),
    flag: "workflow",
    isInput: true,
  },
  resample: SWITCH,
  workflowJobsLimit: countFrom(0),
  ignoreBeyondLastWorkflow: SWITCH,
  events: { ...TEXTS, isInput: true },
  forwardUnknownEvents: SWITCH,
  masterHost: TEXT,
  addRoleToHosts: TEXTS,
  mmax: countFrom(0),
  mmaxWorkload: SWITCH,
  energy: SWITCH,
  enableComputeSharing: SWITCH,
  disableStorageSharing: SWITCH,
  enableDynamicJobs: SWITCH,
  acknowledgeDynamicJobs: SWITCH,
  enableProfileReuse: SWITCH,
  forwardProfilesOnSubmission: SWITCH,
  schedCfg: TEXT,
  schedCfgFile: INPUT,
  sgCfg: TEXTS,
  noRepeatedCharge: SWITCH,
  scheduler: {
    kind: "text",
    expected: "a name, a path or a function",
    accepts: (it) => PATH.accepts(it) || typeof it === "function",
  },
  schedulerOptions: {
    kind: "other",
    flag: "scheduler-option",
    expected: "an object of strings, numbers and booleans",
    accepts: (it) => isRecord(it) && Object.values(it).every(isSetting),
  },
  schedulerCmd: TEXT,
  socketEndpoint: TEXT,
  schedulerLibrary: { ...INPUT, kind: "other", flag: "edc-library-str" },
  recordDecisions: PATH,
  noSched: SWITCH,
  export: PATH,
  disableScheduleTracing: SWITCH,
  disableMachineStateTracing: SWITCH,
  traceMachineState: SWITCH,
  tracePstateChanges: SWITCH,
  jobResults: SWITCH,
};

/** Whether an option says anything: an empty list, or a switch that is off, does not. */
export function isGiven(value: unknown): boolean {
  return typeof value === "object" ? Object.keys(value!).length > 0 : (value ?? false) !== false;
}

/** All that one batch simulation is made from. */

import type { DebugLog, Warn } from "../base/mod.ts";
import type { CollectiveChoice, Protocol, TraceHints } from "../mpi/mod.ts";
import type { Platform, VaryingPlatform } from "../platform/mod.ts";
import type { Sanitizer } from "../sanitizer/mod.ts";
import type { FailureLaw } from "./failures/options.ts";
import type { Rules } from "./messages.ts";
import type { Site } from "./site/model.ts";
import type { Hardware, Timing } from "./timing.ts";
import type { ExternalEvent, Recovery, Workflow, Workload } from "./workload/model.ts";

/** The simulated machine, with the settings of the run. */
export interface World extends Hardware {
  readonly platform: Platform;
  /** If the platform has profiles: its present values, which the tasks go by. */
  readonly varying?: VaryingPlatform;
  readonly timing: Timing;
  readonly protocol: Protocol;
  readonly collectives: CollectiveChoice;
  readonly traceHints?: TraceHints;
  readonly sanitizer: Sanitizer;
  readonly warn: Warn;
  readonly debugLog: DebugLog;
}

/** What happens to the simulated machine. */
export interface Scenario {
  readonly rules: Rules;
  readonly workloads: readonly Workload[];
  /** The Slurm site whose nodes are the hosts, if there is one. */
  readonly site?: Site | undefined;
  readonly workflows: readonly Workflow[];
  /** The most unfinished jobs that one workflow may have. Infinite for no limit. */
  readonly workflowJobLimit: number;
  readonly ignoresBeyondLastWorkflow: boolean;
  /** One list per file, each in the order of delivery. */
  readonly eventLists: readonly (readonly ExternalEvent[])[];
  readonly failureLaw?: FailureLaw;
  /** For the jobs that do not say. */
  readonly recovery?: Recovery;
}

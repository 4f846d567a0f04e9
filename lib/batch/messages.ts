/** What passes between the simulation and a scheduler, however it is carried. */

import type { FinalState, IdSet } from "../base/mod.ts";
import type { HostKind } from "../platform/mod.ts";
import type { Frames } from "../sanitizer/mod.ts";
import type { Site } from "./site/model.ts";
import type { Capacity, Share } from "./workload/demand.ts";
import type { JobSpec, JsonObject, Workload } from "./workload/model.ts";

/** Gives the value that a scheduler reads for a date, a duration or an energy. */
export type Rounding = (value: number) => number;

export type { FinalState };

/** The hosts that a scheduler knows by id: the compute hosts from 0, then the storage hosts. */
export interface Resources {
  readonly computeCount: number;
  readonly storageCount: number;
  /** By id: the platform's number for the host. */
  readonly platformHosts: Int32Array;
  /** The platform's number for the master, which has no id. */
  readonly masterHost: number;
  nameOf(id: number): string;
  kindOf(id: number): HostKind;
  capacityOf(id: number): Capacity;
  /** What the `role` property says once the command line has had its say, or "". */
  roleOf(id: number): string;
}

/** What the command line allows. */
export interface Rules {
  readonly energy: boolean;
  readonly computeSharing: boolean;
  readonly storageSharing: boolean;
  readonly dynamicJobs: boolean;
  readonly acknowledgesDynamicJobs: boolean;
  readonly profileReuse: boolean;
  readonly forwardsProfiles: boolean;
  readonly forwardsUnknownEvents: boolean;
  readonly schedulerConfig: string;
  readonly seed?: number;
  /** Whether jobs and profiles may be registered at any time, even without `dynamicJobs`. */
  readonly registersFreely?: boolean;
  /** Whether power states may change in a run that counts no energy. */
  readonly switchesFreely?: boolean;
}

/** How far a job had come when it was killed. */
export interface Progress {
  readonly profileName: string;
  /** From 0 to 1, for a delay or a parallel task. */
  readonly fraction?: number;
  /** For a sequence, counted across repeats. -1 for a trace. */
  readonly stepIndex?: number;
  readonly step?: Progress;
}

export interface AboutJob {
  readonly job: JobSpec;
  /** The simulation numbers its jobs from 0, which spares a search by id. */
  readonly serial: number;
}

export type SchedulerEvent =
  & { readonly date: number }
  & (
    | {
      readonly type: "begins";
      readonly resources: Resources;
      readonly rules: Rules;
      readonly workloads: readonly Workload[];
      readonly site?: Site | undefined;
      /** The rounding of the timing profile, for a scheduler that reads no JSON. */
      readonly round: Rounding;
    }
    | AboutJob & { readonly type: "submitted" }
    | AboutJob & {
      readonly type: "completed";
      readonly state: FinalState;
      readonly returnCode: number;
      /** Whether its next attempt will be submitted. */
      readonly isRequeued?: boolean;
      readonly hosts: IdSet;
    }
    | {
      readonly type: "killed";
      /** A job that had already ended has no progress. */
      readonly jobs: readonly (AboutJob & { readonly progress?: Progress })[];
    }
    | {
      readonly type: "pstate-changed";
      readonly hosts: IdSet;
      readonly pstate: number;
      /** That of the decision which it answers. */
      readonly manner?: PstateManner;
    }
    | { readonly type: "wake-up"; readonly id?: string; readonly isLast?: boolean }
    | {
      readonly type: "probe";
      readonly id: string;
      readonly hosts: IdSet;
      /** Since date 0: each host's, or the one number that the probe makes of them. */
      readonly joules: number | readonly number[];
    }
    | { readonly type: "energy"; readonly joules: number }
    | {
      readonly type: "available" | "unavailable";
      readonly hosts: IdSet;
      /** Only if the hosts have failed: the jobs that this kills, whose completions follow. */
      readonly failedJobs?: readonly AboutJob[];
    }
    | { readonly type: "external"; readonly json: JsonObject }
    | AboutJob & { readonly type: "job-message"; readonly message: JsonObject }
    | { readonly type: "no-more-jobs" | "no-more-events" | "ends" }
  );

/** A `jump` takes no time, even into sleep. A `switch` must go into sleep or out of it. */
export type PstateManner = "jump" | "switch";

/** Hosts, and how executors go on them: in turn, core by core, or each at a position of its own. */
export interface Spot {
  readonly hosts: IdSet;
  readonly executors: "spread" | "fill" | readonly number[];
}

/** Places a job whose hosts need not number its `res`. */
export interface Layout {
  readonly executors: Spot["executors"];
  /** By profile name, where a step runs in place of the job's hosts. */
  readonly overrides: ReadonlyMap<string, Spot>;
}

/** Reads the energy of some hosts. */
export interface Probe {
  readonly hosts: IdSet;
  readonly gives: "list" | "sum" | "mean";
}

export type Beginning = Extract<SchedulerEvent, { type: "begins" }>;

export interface IoJob {
  readonly hosts: IdSet;
  readonly profileName: string;
  /** The profile's description, if it is new. */
  readonly profile?: JsonObject;
}

/** Nothing in a decision has been checked against the simulation. */
export type Decision =
  & {
    readonly date: number;
    /** Where a plug-in took it, under `--sanitize`. */
    readonly frames?: Frames;
    /** What its protocol calls it, if that is not Batsim 4's. */
    readonly name?: string;
  }
  & (
    | {
      readonly type: "execute";
      readonly jobId: string;
      /** That of the event that announced it, if at hand. */
      readonly serial?: number;
      readonly hosts: IdSet;
      readonly shares?: readonly Share[];
      /** For each executor, a position in `hosts`. */
      readonly mapping?: readonly number[];
      readonly storageMapping?: ReadonlyMap<string, number>;
      readonly ioJob?: IoJob;
      readonly layout?: Layout;
    }
    | { readonly type: "reject"; readonly jobId: string }
    | {
      readonly type: "kill";
      readonly jobIds: readonly string[];
      readonly requeues?: boolean;
      /** With `requeues`: whether the next attempts keep the work that is done. */
      readonly suspends?: boolean;
      /** Even if it names no job that is still to be killed. */
      readonly isAlwaysAnswered?: boolean;
    }
    | {
      readonly type: "call-later";
      readonly wakeDate: number;
      /** A call that has an id may be dated in the past, and then comes at once. */
      readonly id?: string;
    }
    | {
      readonly type: "start-periodic";
      readonly id: string;
      readonly periodMilliseconds: number;
      /** Infinite for one that goes on until it is stopped. */
      readonly count: number;
      /** Without it, each period brings a wake-up. */
      readonly probe?: Probe;
    }
    | { readonly type: "stop-periodic"; readonly id: string; readonly isProbe: boolean }
    | { readonly type: "force-stop" }
    | {
      readonly type: "set-pstate";
      readonly hosts: IdSet;
      readonly pstate: number;
      /** By default the states decide whether there is a transition. */
      readonly manner?: PstateManner;
    }
    | {
      readonly type: "register-profile";
      readonly workloadName: string;
      readonly profileName: string;
      readonly profile: JsonObject;
    }
    | {
      readonly type: "register-job";
      readonly jobId: string;
      readonly job: JsonObject;
      /** Whether its `subtime` is the date at which the decision arrives. */
      readonly isUndated?: boolean;
    }
    | { readonly type: "set-metadata"; readonly jobId: string; readonly metadata: string }
    | { readonly type: "change-state"; readonly jobId: string; readonly state: string }
    | { readonly type: "job-message"; readonly jobId: string; readonly message: string }
    | { readonly type: "query-energy" | "finish-registration" | "continue-registration" }
  );

/** Dates are exact here. Whoever shows them to a scheduler rounds them as its protocol does. */
export interface Request {
  readonly now: number;
  readonly events: readonly SchedulerEvent[];
}

export interface Reply {
  /** Later than the request's if deciding takes simulated time. */
  readonly now: number;
  readonly decisions: readonly Decision[];
  /** As it came, if that was from another process. */
  readonly text?: string;
  /** As it was parsed, if its protocol has no other way to spell it again. */
  readonly json?: unknown;
}

/** A scheduler, as the simulation sees it. */
export interface Decider {
  /** While a promise is pending, no event fires. */
  decide(request: Request): Reply | Promise<Reply>;
}

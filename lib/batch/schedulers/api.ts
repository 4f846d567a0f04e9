/** What a scheduler sees and does. Dates and durations are seconds, rounded to 6 decimals. */

import type { IdSet } from "../../base/mod.ts";
import type { Allocation, Capacity, Demand, Share, Submission } from "../workload/demand.ts";

/** The default export of a scheduler's file. It is called once, at date 0. */
export type SchedulerFactory = (cluster: Cluster) => Scheduler;

/**
 * Events come in batches. Each goes to its handler, in order and with its own date, and then
 * `decide` is called once. All are optional and synchronous, and all but `onEnd` may decide.
 */
export interface Scheduler {
  onSubmitted?(job: Job, date: number): void;
  /** The job has ended, in whatever way, and its hosts are free. */
  onCompleted?(job: Job, date: number): void;
  /** Answers one `kill`, after `onCompleted` for each job that it stopped. */
  onKilled?(kills: readonly Kill[], date: number): void;
  /** Answers one `setPstate`, when its last host is done. */
  onPstateChanged?(hosts: IdSet, pstate: number, date: number): void;
  /** Answers `queryEnergy` with what all hosts have used since date 0. */
  onEnergy?(joules: number, date: number): void;
  /** Answers `callAt`. */
  onCall?(date: number): void;
  onAvailable?(hosts: IdSet, date: number): void;
  onUnavailable?(hosts: IdSet, date: number): void;
  /** Follows `onUnavailable` for hosts that have failed. `onCompleted` follows for each job. */
  onHostFailure?(hosts: IdSet, jobs: readonly Job[], date: number): void;
  /** An external event of any other type, with `--forward-unknown-events`. */
  onExternalEvent?(event: JsonFields, date: number): void;
  /** What a job's `send` profile says. */
  onJobMessage?(job: Job, message: JsonFields, date: number): void;
  /** The workloads have submitted their last job. */
  onNoMoreJobs?(date: number): void;
  onNoMoreEvents?(date: number): void;
  decide?(): void;
  /** The last call of a run that ends normally. */
  onEnd?(date: number): void;
}

export type JsonFields = { readonly [key: string]: unknown };

export interface Cluster {
  readonly now: number;
  /** Each `--scheduler-option KEY=VALUE`. */
  readonly options: { readonly [key: string]: string | undefined };
  /** `--seed`, for a scheduler that draws numbers. It is 0 by default. */
  readonly seed: number;
  readonly settings: ClusterSettings;
  /** The workloads of the command line. */
  readonly workloads: readonly WorkloadDescription[];

  /** By id: the compute hosts from 0, then the storage hosts. */
  readonly hosts: readonly Host[];
  readonly computeHosts: IdSet;
  readonly storageHosts: IdSet;
  /** The compute hosts that can take a job now: vacant, available and awake. */
  readonly freeHosts: IdSet;
  /** The compute hosts that have no job, whatever their state. */
  readonly vacantHosts: IdSet;
  readonly unavailableHosts: IdSet;
  readonly sleepingHosts: IdSet;
  /** The hosts on their way to or from sleep. */
  readonly switchingHosts: IdSet;

  /** Those of a site. Any other machine has none. */
  readonly partitions: readonly HostPartition[];

  /** What is left of a host for another job: nothing if one has it whole, or if it is not up. */
  freeOn(id: number): Share;
  /**
   * Where a job could start now, on the first of those hosts that suit its demand and have room. By
   * default they are those of its partitions.
   */
  fit(job: Job, hosts?: Iterable<number>): Allocation | undefined;
  /** Starts a job, by default on the lowest free hosts, which it has whole unless given `shares`. */
  start(job: Job, hosts?: Iterable<number>, options?: StartOptions): void;
  reject(job: Job): void;
  /** Stops jobs. Their hosts are free at once. */
  kill(jobs: Job | Iterable<Job>): void;
  /** As `kill`, but the next attempt of each job that was running then comes to `onSubmitted`. */
  requeue(jobs: Job | Iterable<Job>): void;
  /** As `requeue`, but the next attempt goes on from here, with what is left of the walltime. */
  suspend(jobs: Job | Iterable<Job>): void;
  /** Asks for `onCall` at that date. The run lasts until then at least. */
  callAt(date: number): void;
  /** Models the time that deciding takes: `now` advances, and later decisions are later. */
  spend(seconds: number): void;
  /** Needs `--energy`. */
  setPstate(hosts: Iterable<number>, pstate: number): void;
  /** Asks for `onEnergy`. Needs `--energy`. */
  queryEnergy(): void;
  /** Sets the job's `metadata` column. */
  setMetadata(job: Job, metadata: string): void;
  /** Changes the state on record, such as to `"REJECTED"`. Nothing starts or stops. */
  setJobState(job: Job, state: JobState): void;
  /** Hands a text to the job's `recv` profile. */
  sendMessage(job: Job, message: string): void;

  /** Adds a profile, written as in a workload file. The workload is created if it is new. */
  registerProfile(workloadName: string, profileName: string, profile: JsonFields): void;
  /**
   * Submits a job now, and returns it. Needs `--enable-dynamic-jobs`. It also comes to
   * `onSubmitted` only with `--acknowledge-dynamic-jobs`.
   */
  registerJob(workloadName: string, job: JobFields): Job;
  /** With `--enable-dynamic-jobs`, a run cannot end before this. */
  finishRegistration(): void;
  continueRegistration(): void;
}

/** What the command line allows. */
export interface ClusterSettings {
  readonly energy: boolean;
  readonly computeSharing: boolean;
  readonly storageSharing: boolean;
  readonly dynamicJobs: boolean;
  readonly acknowledgesDynamicJobs: boolean;
  /** The text of `--sched-cfg` or `--sched-cfg-file`. */
  readonly schedulerConfig: string;
}

export interface WorkloadDescription {
  readonly name: string;
  readonly file: string | undefined;
  /** By name, as in the file. */
  readonly profiles: { readonly [name: string]: JsonFields | undefined };
}

export interface HostPartition {
  readonly name: string;
  readonly hosts: IdSet;
}

export interface Host extends Capacity {
  readonly id: number;
  readonly name: string;
  /** Flops per second of one core, in the present power state. */
  readonly speed: number;
  /** An index into `pstates`. To or from sleep, it changes when the switch is done. */
  readonly pstate: number;
  readonly pstates: readonly PowerState[];
  readonly properties: { readonly [name: string]: string | undefined };
  readonly zoneProperties: { readonly [name: string]: string | undefined };
}

export interface PowerState {
  /** A host cannot be set to a transition. It passes through one on its way to or from sleep. */
  readonly kind: "computing" | "sleep" | "transition";
  readonly speed: number;
  readonly idleWatts: number;
  /** At the least load. */
  readonly epsilonWatts: number;
  readonly fullWatts: number;
}

export type JobState =
  | "SUBMITTED"
  | "RUNNING"
  | "COMPLETED_SUCCESSFULLY"
  | "COMPLETED_FAILED"
  | "COMPLETED_WALLTIME_REACHED"
  | "COMPLETED_KILLED"
  | "REJECTED";

/** A job is the same object from its submission to its end, so it can be the key of a `Map`. */
export interface Job {
  /** With its workload's name, such as `w0!12`. */
  readonly id: string;
  readonly workloadName: string;
  /** Its `subtime`. */
  readonly submitDate: number;
  /** Its `res`. */
  readonly hostCount: number;
  /** The cores, memory, GPUs and features that it asks for. A job without one takes whole hosts. */
  readonly demand: Demand | undefined;
  /** Its user, account, partition and QOS, as far as they are known. */
  readonly submission: Submission;
  /** `Infinity` if it has none. */
  readonly walltime: number;
  readonly profileName: string;
  readonly profile: JsonFields;
  /** As in the workload file, fields of your own included. */
  readonly fields: JsonFields;
  readonly state: JobState;
  /** Empty until it starts. */
  readonly hosts: IdSet;
  /** Its part of each of its hosts, unless it has them whole. */
  readonly shares: readonly Share[] | undefined;
  readonly startDate: number | undefined;
  readonly returnCode: number | undefined;
  /** Whether it was killed to be submitted again, as another job whose id ends in `#1`, `#2`... */
  readonly isRequeued: boolean;
  /** How many attempts came before this one. */
  readonly attempt: number;
  /** The id of its first attempt. */
  readonly firstId: string;
}

/** A job as a workload file has it. `subtime` is `now` unless given. */
export interface JobFields extends JsonFields {
  readonly id: string | number;
  readonly res: number;
  readonly profile: string;
  readonly walltime?: number;
  readonly subtime?: number;
}

export interface StartOptions {
  /** The job's part of each of its hosts, taken in ascending order. It needs a demand. */
  readonly shares?: readonly Share[] | undefined;
  /** For each of the job's executors, a position in its hosts, taken in ascending order. */
  readonly mapping?: readonly number[];
  /** For each storage label of the job's profile, a host id. */
  readonly storage?: { readonly [label: string]: number };
  /** Traffic to add to the job's. Give `profile` if its name is new. */
  readonly io?: {
    readonly hosts: Iterable<number>;
    readonly profileName: string;
    readonly profile?: JsonFields;
  };
}

export interface Kill {
  readonly job: Job;
  /** A job that had already ended has none. */
  readonly progress: JobProgress | undefined;
}

export interface JobProgress {
  readonly profileName: string;
  /** From 0 to 1, for a delay or a parallel task. */
  readonly fraction?: number;
  /** For a sequence, counted across repeats. -1 for a trace. */
  readonly stepIndex?: number;
  readonly step?: JobProgress;
}

// What "prony" exports in version 0.1.0. Written by "prony types".

/** Where a fault lies: a file, or a flag such as `--cfg`. Lines count from 1. */
interface Place {
  readonly file: string;
  readonly line?: number;
}

/** Shown as its message alone, with no stack. */
export declare abstract class PronyError extends Error {
  abstract readonly exitStatus: number;
}

/** The surroundings failed: a full disk, a closed pipe, an input that vanished in mid-run. */
export declare class SurroundingsError extends PronyError {
  readonly name = "SurroundingsError";
  readonly exitStatus = 1;
}

/** Bad usage or bad input. The message gives the cause and the fix. */
export declare class InputError extends PronyError {
  readonly place?: Place | undefined;
  readonly name = "InputError";
  readonly exitStatus = 2;
  constructor(causeAndFix: string, place?: Place | undefined);
}

/** A verdict on the simulated world, such as a deadlock. */
export declare class VerdictError extends PronyError {
  readonly name = "VerdictError";
  readonly exitStatus = 3;
}

/** An unchangeable set of host ids, kept as ranges. It iterates in ascending order. */
export declare class IdSet implements Iterable<number> {
  #private;
  static readonly EMPTY: IdSet;
  private constructor();
  /** The `count` ids from `first` on. */
  static range(first: number, count: number): IdSet;
  /** The given ids, in any order and with any repeats. */
  static from(ids: Iterable<number>): IdSet;
  /** Reads Batsim's notation, such as `0-2 5 7-8`. Gives `undefined` for any other text. */
  static parse(text: string): IdSet | undefined;
  /** The ids of the given ranges, both ends included, in any order and with any overlaps. */
  static fromRanges(ranges: readonly (readonly [first: number, last: number])[]): IdSet;
  get size(): number;
  /** The lowest id, or `undefined` if the set is empty. */
  get first(): number | undefined;
  /** The highest id, or `undefined` if the set is empty. */
  get last(): number | undefined;
  has(id: number): boolean;
  /** The `count` lowest ids, or all of them if there are fewer. */
  lowest(count: number): IdSet;
  union(other: IdSet): IdSet;
  intersection(other: IdSet): IdSet;
  difference(other: IdSet): IdSet;
  isSubsetOf(other: IdSet): boolean;
  isDisjointFrom(other: IdSet): boolean;
  /** Calls `visit` with the first and the last id of each range, in ascending order. */
  forEachRange(visit: (first: number, last: number) => void): void;
  toArray(): number[];
  [Symbol.iterator](): Iterator<number>;
  /** Batsim's notation. */
  toString(): string;
  toJSON(): string;
}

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
  readonly options: {
    readonly [key: string]: string | undefined;
  };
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
  /** Starts a job, by default on the lowest free hosts. */
  start(job: Job, hosts?: Iterable<number>, options?: StartOptions): void;
  reject(job: Job): void;
  /** Stops jobs. Their hosts are free at once. */
  kill(jobs: Job | Iterable<Job>): void;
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
  readonly profiles: {
    readonly [name: string]: JsonFields | undefined;
  };
}

export interface Host {
  readonly id: number;
  readonly name: string;
  readonly cores: number;
  /** Flops per second of one core, in the present power state. */
  readonly speed: number;
  /** An index into `pstates`. To or from sleep, it changes when the switch is done. */
  readonly pstate: number;
  readonly pstates: readonly PowerState[];
  readonly properties: {
    readonly [name: string]: string | undefined;
  };
  readonly zoneProperties: {
    readonly [name: string]: string | undefined;
  };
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
  /** `Infinity` if it has none. */
  readonly walltime: number;
  readonly profileName: string;
  readonly profile: JsonFields;
  /** As in the workload file, fields of your own included. */
  readonly fields: JsonFields;
  readonly state: JobState;
  /** Empty until it starts. */
  readonly hosts: IdSet;
  readonly startDate: number | undefined;
  readonly returnCode: number | undefined;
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
  /** For each of the job's executors, a position in its hosts, taken in ascending order. */
  readonly mapping?: readonly number[];
  /** For each storage label of the job's profile, a host id. */
  readonly storage?: {
    readonly [label: string]: number;
  };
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

/**
 * The figures of a batch run, defined once for its summary, a sweep's table and a report.
 * Batsim's own files keep Batsim's definitions, which are in `batch/output`.
 */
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

/** Plain data, fit for JSON. Times are over the jobs that ran. What has no value is null. */
export interface BatchFigures {
  readonly jobs: JobCounts;
  readonly computeHosts: number;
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
  /** The share of the compute hosts' time, within the span, in which they had a job. */
  readonly utilisation: number | null;
  /** What the hosts used from the first submission of a workload's job to the last finish. */
  readonly consumedJoules: number | null;
}

/** A percentile is the least of the values that at least that share of them do not exceed. */
export interface Statistics {
  readonly mean: number;
  readonly median: number;
  /** The 95th percentile. */
  readonly p95: number;
  readonly max: number;
}

/** The log that `convert` reads, and the workload that it writes. */
export interface ConvertOptions extends LogOptions {
  /** An SWF log, or the output of `sacct`. */
  readonly log: string;
  /** The workload to write. */
  readonly output: string;
  /** The workload's `nb_res`. By default, the size of the log's machine. */
  readonly hosts?: number;
}

/** What `convert` wrote, and what became of the log's rows. */
export interface ConvertResult {
  readonly output: string;
  readonly hosts: number;
  /** Each row that was used is one job. The adjusted rows are among those. */
  readonly rows: {
    read: number;
    used: number;
    adjusted: number;
    skipped: number;
  };
  /** Why rows were skipped or adjusted, as `prony convert` prints it. */
  readonly account: string;
}

declare const HOST_UNITS: readonly ["processor", "node"];

declare const JOB_SIZES: readonly ["asked", "given"];

export type HostUnit = typeof HOST_UNITS[number];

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

/** A workload as an object, in the layout of Batsim's JSON files. */
export interface WorkloadFields extends JsonFields {
  readonly nb_res: number;
  readonly jobs: readonly JobFields[];
  readonly profiles: {
    readonly [name: string]: JsonFields;
  };
}

/** The options of `batch`. `prony batch --help` describes the flag of each. */
export interface BatchOptions extends RunOptions, LogOptions, TraceHints {
  /** A SimGrid platform in XML. */
  readonly platform?: string;
  /** In place of a platform, this many identical hosts. A site's log needs neither. */
  readonly hosts?: number;
  /** Each is an object, or the path of a JSON workload, an SWF log or a `sacct` log. */
  readonly workloads?: readonly (string | WorkloadFields)[];
  /** Workflows in DAX. One that is given as a bare path starts at date 0. */
  readonly workflows?: readonly (string | {
    readonly file: string;
    readonly start: number;
  })[];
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
  readonly schedulerOptions?: {
    readonly [key: string]: string | number | boolean;
  };
  readonly schedulerCmd?: string;
  readonly socketEndpoint?: string;
  readonly recordDecisions?: string;
  readonly noSched?: boolean;
  /** The prefix of the result files. Without it, none is written. */
  readonly export?: string;
  readonly disableScheduleTracing?: boolean;
  readonly disableMachineStateTracing?: boolean;
  /** Adds `jobResults` to the result. */
  readonly jobResults?: boolean;
}

/** What `prony batch --json` prints. */
export interface BatchResult extends BatchFigures {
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
}

/** The options of `batch` that decide whether it refuses a file. */
type CheckedBatchOptions = Pick<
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
  | "trace"
  | "trace list"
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

/** The options that `batch`, `replay` and `simulate` all take. */
export interface RunOptions {
  /** Also makes the checks that cost time, as `--sanitize` does. */
  readonly sanitize?: boolean;
  /** The names of the sanitizer's findings to pass over. */
  readonly suppress?: readonly string[];
  /** A file for the headline figures, in JSON, as a sweep collects them. */
  readonly figures?: string;
}

/** The option that every function of the library takes. */
export interface WarningOptions {
  /** Receives the warnings, which otherwise go to the console. */
  readonly onWarning?: (message: string) => void;
}

/** Why a replay took as long as it did: the `explanation` of `prony replay --explain --json`. */
declare const PARTS: readonly ["compute", "latency", "transfer", "contention", "overhead", "sleep"];

type Part = typeof PARTS[number];

/** Simulated seconds. */
export type Parts = Record<Part, number>;

/** What one line of the trace puts on the critical path. Its parts add up to `end - start`. */
export interface PathStep extends Parts {
  /** For a message, its sender. */
  rank: number;
  /** For a message, its receiver. */
  to?: number;
  action: string;
  file: string;
  line: number;
  start: number;
  end: number;
}

export interface LinkUse {
  readonly name: string;
  readonly bytes: number;
  readonly messages: number;
  /** The part of its capacity over the whole run that was used, from 0 to 1. */
  readonly load: number;
}

export interface Explanation {
  /** They add up to the makespan. */
  readonly parts: Parts;
  /** Each step begins when the one before it ends. */
  readonly criticalPath: readonly PathStep[];
  readonly busiestLinks: readonly LinkUse[];
}

/** The message that `route` explains. */
export interface RouteOptions {
  /** A SimGrid platform in XML. */
  readonly platform: string;
  /** The name of the host that sends. */
  readonly source: string;
  /** The name of the host that receives. */
  readonly destination: string;
  /** The size of the message. By default, a million bytes. */
  readonly bytes?: number;
  /** Settings as `KEY:VALUE`. They win over those of the platform. */
  readonly cfg?: readonly string[];
}

/** What `prony route --json` prints. Times are in seconds, and rates in bytes per second. */
export interface RouteResult {
  readonly source: string;
  readonly destination: string;
  readonly bytes: number;
  readonly envelopeBytes: number;
  readonly links: {
    name: string;
    bandwidth: number;
    latency: number;
    isFatPipe: boolean;
  }[];
  readonly routeLatency: number;
  /** What limits the rate, if anything does. Its `link` is null for the TCP window. */
  readonly bottleneck: {
    link: string | null;
    weight: number;
    rate: number;
  } | null;
  readonly latencyFactor: number;
  readonly bandwidthFactor: number;
  readonly latency: number;
  readonly transfer: number;
  readonly overhead: number;
  /** The sum of `latency`, `transfer` and `overhead`. */
  readonly time: number;
}

export type Dialect = "2018" | "current";

/** What the user says of a trace, where it cannot say so itself. */
export interface TraceHints {
  /** The trace's spelling. By default it is found from the trace. */
  readonly dialect?: Dialect;
  /** What a recording has lost, as the `KEY:VALUE` of `--assume`. */
  readonly assume?: readonly string[];
}

/** The options of `replay`. Files are given by their paths. */
export interface ReplayOptions extends RunOptions, TraceHints {
  /** A SimGrid platform in XML. */
  readonly platform: string;
  /** A merged trace, or a list of one file per rank. */
  readonly trace: string;
  /** Where the ranks run. By default, on all hosts in the order of their names. */
  readonly hostfile?: string;
  /** How many ranks there are. By default, as many as the trace has. */
  readonly ranks?: number;
  /** Settings as `KEY:VALUE`. They win over those of the platform. */
  readonly cfg?: readonly string[];
  /** A file for a timeline of every action and message. */
  readonly paje?: string;
  /** A file for the same timeline, for the Perfetto viewer. */
  readonly perfetto?: string;
  /** Adds `explanation` to the result. */
  readonly explain?: boolean;
}

/** Times are simulated seconds. `computing`, `sleeping` and `waiting` add up to `finish`. */
export interface RankResult {
  readonly rank: number;
  readonly host: string;
  readonly finish: number;
  readonly computing: number;
  readonly sleeping: number;
  /** Inside MPI calls, apart from the arithmetic of reductions. */
  readonly waiting: number;
}

/** What `prony replay --json` prints. */
export interface ReplayResult {
  /** The latest finish. */
  readonly makespan: number;
  readonly dialect: Dialect;
  readonly ranks: readonly RankResult[];
  /** What the times rest on that the trace does not show. Absent if there is nothing. */
  readonly notes?: readonly string[];
  /** The critical path and the busiest links, if `explain` is set. */
  readonly explanation?: Explanation;
}

/** The last argument of `sim.mpi`. */
export interface MpiOptions {
  /** Ranks take these hosts in turn. By default all hosts in the order of their names. */
  readonly hosts?: readonly string[];
}

/** What a completed receive, or send, tells. */
export interface Message<Value = unknown> {
  /** The receiver's own copy. A send has none, nor has a receive from `null`. */
  readonly value: Value;
  /** The rank that sent it, in the communicator. It is -1 if the peer was `null`. */
  readonly source: number;
  readonly tag: number;
  readonly bytes: number;
}

/** A send or receive under way. Exactly one wait, or one successful test, must complete it. */
export interface MpiRequest<Value = unknown> {
  readonly kind: "send" | "receive";
  /** Never set: it only carries the type of the value to `wait`. */
  readonly valueType?: Value;
}

/** The last argument of a call that sends a value. */
export interface SizeOptions {
  /** What the network carries. By default it is derived from the value. */
  readonly bytes?: number;
}

/** The last argument of a send. */
export interface SendOptions extends SizeOptions {
  /** A whole number below 2^30. By default 0. */
  readonly tag?: number;
}

/** The last argument of a receive. */
export interface ReceiveOptions {
  /** The message's tag, 0 by default. */
  readonly tag?: number | "any";
  /** The room for the message. A larger one is a `truncation`. By default there is no limit. */
  readonly maxBytes?: number;
}

/** The last argument of a collective with a root. `bytes` is the size of one rank's block. */
export interface RootOptions extends SizeOptions {
  /** The root rank of the collective, 0 by default. */
  readonly root?: number;
}

/** The last argument of a reduction. */
export interface ReductionOptions extends SizeOptions {
  /** What the arithmetic costs this rank, after the messages. By default nothing. */
  readonly flops?: number;
}

/** The last argument of a collective whose blocks differ in size. */
export interface BlockOptions {
  /** The size of each rank's block. By default they are derived from the values. */
  readonly bytes?: readonly number[];
}

/**
 * How to combine two values. A name works on numbers and, element by element, on arrays of them. A
 * function must be associative; its left argument is that of the lower ranks.
 */
export type Reduction<Value> =
  | "sum"
  | "product"
  | "min"
  | "max"
  | ((left: Value, right: Value) => Value);

/**
 * One rank's view of a group of ranks. Each promise must be awaited before the rank's next call.
 * Values are copied as they are sent. A peer of `null` is `MPI_PROC_NULL`: nothing travels.
 */
export interface Communicator {
  /** This rank's number here, from 0. */
  readonly rank: number;
  readonly size: number;
  /** Returns at once if the message is small, and else once it has been received. */
  send(destination: number | null, value: unknown, options?: SendOptions): Promise<void>;
  /** Returns once the message has been received, however small it is. */
  ssend(destination: number | null, value: unknown, options?: SendOptions): Promise<void>;
  /** Waits for the oldest message that fits. */
  recv<Value = unknown>(
    source: number | "any" | null,
    options?: ReceiveOptions,
  ): Promise<Message<Value>>;
  /** Sends and receives at once, with one tag, so that a ring of ranks cannot deadlock. */
  sendRecv<Value>(
    destination: number | null,
    value: Value,
    source: number | "any" | null,
    options?: SendOptions & Pick<ReceiveOptions, "maxBytes">,
  ): Promise<Message<Value>>;
  /** Starts a send. It is awaited because starting may take time. */
  isend(
    destination: number | null,
    value: unknown,
    options?: SendOptions,
  ): Promise<MpiRequest<undefined>>;
  /** Starts a receive. */
  irecv<Value = unknown>(
    source: number | "any" | null,
    options?: ReceiveOptions,
  ): Promise<MpiRequest<Value>>;
  /** Completes a request of this rank, made on any communicator. */
  wait<Value>(request: MpiRequest<Value>): Promise<Message<Value>>;
  /** Completes all the requests, and gives their messages in the same order. */
  waitAll<Value>(requests: readonly MpiRequest<Value>[]): Promise<Message<Value>[]>;
  /** Completes the request that is done first. Take it out of the list before the next call. */
  waitAny<Value>(requests: readonly MpiRequest<Value>[]): Promise<
    Message<Value> & {
      readonly index: number;
    }
  >;
  /** Takes the time of `smpi/test`, and then completes the request if it is done. */
  test<Value>(request: MpiRequest<Value>): Promise<Message<Value> | undefined>;
  /** Waits until every rank has come. */
  barrier(): Promise<void>;
  /** Gives the root's value to all. The others pass `bytes`, or a value of the same size. */
  bcast<Value>(value: Value | undefined, options?: RootOptions): Promise<Value>;
  /** Gives the combination of all values to the root. */
  reduce<Value>(
    value: Value,
    reduction: Reduction<Value>,
    options?: RootOptions & ReductionOptions,
  ): Promise<Value | undefined>;
  /** Gives the combination of all values to all. */
  allreduce<Value>(
    value: Value,
    reduction: Reduction<Value>,
    options?: ReductionOptions,
  ): Promise<Value>;
  /** Gives each rank the combination of the values up to its own. */
  scan<Value>(
    value: Value,
    reduction: Reduction<Value>,
    options?: ReductionOptions,
  ): Promise<Value>;
  /** Gives each rank the combination of the values before its own, and rank 0 none. */
  exscan<Value>(
    value: Value,
    reduction: Reduction<Value>,
    options?: ReductionOptions,
  ): Promise<Value | undefined>;
  /** Gives each rank the combination of the blocks that all have for it. */
  reduceScatter<Value>(
    blocks: readonly Value[],
    reduction: Reduction<Value>,
    options?: BlockOptions & Pick<ReductionOptions, "flops">,
  ): Promise<Value>;
  /** Gives all values, which have one size, to the root. */
  gather<Value>(value: Value, options?: RootOptions): Promise<Value[] | undefined>;
  /** As `gather`, for values of any sizes. */
  gatherv<Value>(value: Value, options?: RootOptions): Promise<Value[] | undefined>;
  /** Gives each rank its block of the root's. The others pass `bytes`, or blocks of that size. */
  scatter<Value>(blocks: readonly Value[] | undefined, options?: RootOptions): Promise<Value>;
  /** As `scatter`, for blocks of any sizes. The others need not know them. */
  scatterv<Value>(
    blocks: readonly Value[] | undefined,
    options?: BlockOptions & Pick<RootOptions, "root">,
  ): Promise<Value>;
  /** Gives all values, which have one size, to all. */
  allgather<Value>(value: Value, options?: SizeOptions): Promise<Value[]>;
  /** As `allgather`, for values of any sizes, which every rank must know. */
  allgatherv<Value>(value: Value, options: Required<BlockOptions>): Promise<Value[]>;
  /** Gives each rank the block that each has for it. All have one size. */
  alltoall<Value>(blocks: readonly Value[], options?: SizeOptions): Promise<Value[]>;
  /** As `alltoall`, for blocks of any sizes. */
  alltoallv<Value>(blocks: readonly Value[], options?: BlockOptions): Promise<Value[]>;
  /** Makes a communicator of the ranks with the same color, in the order of `key`, then of rank. */
  split(color: number, key?: number): Promise<Communicator>;
  /** A rank whose color is `null` joins none. */
  split(color: number | null, key?: number): Promise<Communicator | undefined>;
  /** Makes a communicator of the same ranks, whose messages never match this one's. */
  dup(): Promise<Communicator>;
}

/** The default export of a program. It sets the scene, and the simulation starts once it returns. */
export type Program = (sim: Simulation) => void | Promise<void>;

/** One run of a program on a platform. */
export interface Simulation {
  /** Simulated seconds since the start. */
  readonly now: number;
  /** The words after `--` on the command line. */
  readonly args: readonly string[];
  /** The names of the platform's hosts, in the order of their declaration. */
  readonly hosts: readonly string[];
  /** What the platform says of one host. */
  host(name: string): SimulatedHost;
  /** A random number from 0 up to, but not including, 1. The sequence depends on `--seed` alone. */
  random(): number;
  /** Starts an actor at this instant, once the caller blocks. Names need not be unique. */
  spawn<Result>(
    name: string,
    host: string,
    body: (actor: Actor) => Result | Promise<Result>,
    options?: SpawnOptions,
  ): SpawnedActor<Result>;
  /** Starts the ranks of an MPI application, each as an actor that runs `body`. */
  mpi<Result>(
    rankCount: number,
    body: (world: Communicator, actor: Actor) => Result | Promise<Result>,
    options?: MpiOptions,
  ): SpawnedActor<Result>[];
  /** Makes a mutex. Here and below, the name is for reports only. */
  mutex(name?: string): Mutex;
  /** Makes a semaphore that starts with that many permits. */
  semaphore(name: string, permits: number): Semaphore;
  /** Makes a condition variable. */
  condition(name?: string): Condition;
  /** Makes a barrier for that many actors. It can be used again and again. */
  barrier(name: string, actorCount: number): Barrier;
}

/** A host of the platform. */
export interface SimulatedHost {
  readonly name: string;
  /** Flops per second of one core. */
  readonly speed: number;
  readonly cores: number;
  /** The host's `<prop>` elements. */
  readonly properties: ReadonlyMap<string, string>;
}

/** The last argument of `spawn`. */
export interface SpawnOptions {
  /** A daemon is killed when only daemons are left, so a server may loop for ever. */
  readonly daemon?: boolean;
}

/** The last argument of the calls that can give up. */
export interface WaitOptions {
  /** Simulated seconds after which the call throws a `TimeoutError`. */
  readonly timeout?: number;
}

/** An actor as others see it, to `join` or `kill`. */
export interface SpawnedActor<Result = unknown> {
  /** Actors are numbered from 0 as they are spawned. */
  readonly id: number;
  readonly name: string;
  readonly host: string;
  /** Whether it has returned or been killed. */
  readonly isFinished: boolean;
  /** What it returned, once it has. */
  readonly result: Result | undefined;
}

/** What an actor can do. Only its own code may use it, and each promise must be awaited. */
export interface Actor extends SpawnedActor {
  /** Computes on one core of the host, which it shares fairly with others. */
  compute(flops: number): Promise<void>;
  /** Does nothing for that long. `sleep(0)` lets the other actors of this instant run. */
  sleep(seconds: number): Promise<void>;
  /**
   * Waits for a receiver on the mailbox, and then until the bytes have crossed the network. The
   * value is handed over as it is, not copied.
   */
  send(mailbox: string, value: unknown, bytes: number, options?: WaitOptions): Promise<void>;
  /** Waits for the oldest message of the mailbox to arrive, and gives its value. */
  receive<Value = unknown>(mailbox: string, options?: WaitOptions): Promise<Value>;
  /** Sends without ever waiting. The message stays valid after the actor's end. */
  post(mailbox: string, value: unknown, bytes: number): void;
  /** Whether a sender is waiting for a receiver on the mailbox. */
  hasMail(mailbox: string): boolean;
  /** Starts `compute` in the background. */
  startCompute(flops: number): Activity<void>;
  /** Starts `send` in the background. */
  startSend(mailbox: string, value: unknown, bytes: number): Activity<void>;
  /** Starts `receive` in the background. */
  startReceive<Value = unknown>(mailbox: string): Activity<Value>;
  /** Waits for an activity, and gives its value. After a time-out the activity goes on. */
  wait<Value>(activity: Activity<Value>, options?: WaitOptions): Promise<Value>;
  /** Waits until one of the activities is done, and gives the position of the first such. */
  waitAny(activities: readonly Activity[], options?: WaitOptions): Promise<number>;
  /** Waits for all the activities, and gives their values in the same order. */
  waitAll<Value>(activities: readonly Activity<Value>[], options?: WaitOptions): Promise<Value[]>;
  /** Stops an activity, unless it is done. A peer in mid-transfer gets a `TransferError`. */
  cancel(activity: Activity): void;
  /** Takes the mutex, after those who asked before. It is not recursive. */
  lock(mutex: Mutex): Promise<void>;
  /** Takes the mutex if it is free, and says whether it did. */
  tryLock(mutex: Mutex): boolean;
  /** Releases a mutex that this actor holds. */
  unlock(mutex: Mutex): void;
  /** Takes one permit, after those who asked before. */
  acquire(semaphore: Semaphore, options?: WaitOptions): Promise<void>;
  /** Adds one permit. Any actor may. */
  release(semaphore: Semaphore): void;
  /** Releases the mutex until notified. It holds the mutex again afterwards, even on a time-out. */
  waitOn(condition: Condition, mutex: Mutex, options?: WaitOptions): Promise<void>;
  /** Wakes the actor that has waited longest, if any. */
  notify(condition: Condition): void;
  /** Wakes all the actors that are waiting. */
  notifyAll(condition: Condition): void;
  /** Waits until the barrier's count of actors has arrived. It gives true to the last one. */
  arrive(barrier: Barrier): Promise<boolean>;
  /** Waits for another actor's end, and gives its result, or `undefined` if it was killed. */
  join<Result>(other: SpawnedActor<Result>, options?: WaitOptions): Promise<Result | undefined>;
  /** Ends an actor and its activities. Its `finally` blocks run, up to their first `await`. */
  kill(other: SpawnedActor): void;
}

/** A computation or a transfer in the background. It belongs to the actor that started it. */
export interface Activity<Value = unknown> {
  /** Whether `wait` would return or throw at once. */
  readonly isDone: boolean;
  /** What a receive has received, once it is done. */
  readonly value: Value | undefined;
}

/** A lock with an owner. */
export interface Mutex {
  readonly name: string;
  readonly isLocked: boolean;
}

/** A count of permits. */
export interface Semaphore {
  readonly name: string;
  /** How many can be acquired without waiting. */
  readonly permits: number;
}

/** A condition variable. */
export interface Condition {
  readonly name: string;
  /** How many actors wait to be notified. */
  readonly waiterCount: number;
}

/** A meeting point. */
export interface Barrier {
  readonly name: string;
  /** How many actors it takes to open it. */
  readonly actorCount: number;
}

/** A call's `timeout` has run out. */
export declare class TimeoutError extends Error {
  readonly name = "TimeoutError";
}

/** The other side timed out, cancelled or was killed while the message was crossing the network. */
export declare class TransferError extends Error {
  readonly name = "TransferError";
}

/** The options of `simulate`. */
export interface SimulationOptions extends RunOptions {
  /** The path of a SimGrid platform in XML. */
  readonly platform: string;
  /** Settings as `KEY:VALUE`. They win over those of the platform. */
  readonly cfg?: readonly string[];
  /** Becomes `sim.args`. */
  readonly args?: readonly string[];
  /** The seed of `sim.random`, a whole number. By default 0. */
  readonly seed?: number;
  /** A whole number that chooses another order for simultaneous events. */
  readonly shuffle?: number;
  /** The file for a timeline of the ranks of `sim.mpi`. */
  readonly paje?: string;
  /** The file to write the ranks' timeline to, for the Perfetto viewer. */
  readonly perfetto?: string;
  /** The folder for a trace of those ranks. */
  readonly record?: string;
  /** Runs the program with each `shuffle` from 1 to this number, until one fails. */
  readonly explore?: number;
}

/** What `prony run --explore N --json` prints when no run fails. */
export interface ExplorationResult {
  /** How many runs there were. */
  readonly seeds: number;
  /** The least and the greatest makespan. */
  readonly shortest: number;
  readonly longest: number;
}

/** When one actor ran, in simulated seconds. */
export interface ActorResult {
  readonly name: string;
  readonly host: string;
  readonly start: number;
  readonly finish: number;
  readonly killed: boolean;
}

/** What `prony run --json` prints. */
export interface SimulationResult {
  /** The latest finish. */
  readonly makespan: number;
  /** The actors, in the order in which they were spawned. */
  readonly actors: readonly ActorResult[];
}

/** The results that `report` draws. */
export interface ReportOptions {
  /** Prefixes of batch runs, Paje files and folders of sweeps. */
  readonly sources: readonly string[];
  /** The file to write. Without it, nothing is written. */
  readonly output?: string;
}

/** The page that `report` made. */
export interface ReportResult {
  readonly html: string;
  /** The file that was written, if any. */
  readonly output?: string;
}

/** A campaign, and how to run it. */
export interface SweepOptions {
  /** The campaign's JSON file. It is needed unless there is an `action`. */
  readonly campaign?: string;
  /** The folder of the sweep. It is needed unless this is a dry run. */
  readonly output?: string;
  /** How many runs go at a time. By default, one on every core, or as many as Slurm allows. */
  readonly jobs?: number;
  /** Checks the inputs and lists the runs, and writes nothing. */
  readonly dryRun?: boolean;
  /** A run is killed after this many seconds. */
  readonly timeout?: number;
  /** A run is killed when it holds more than this many mebibytes. */
  readonly maxMemory?: number;
  /** Submits the runs to Slurm as job arrays. Without it, they run on this host. */
  readonly slurm?: SlurmOptions;
  /** Comes back to the Slurm tasks of `output`, as the flag of the same name does. */
  readonly action?: "status" | "collect" | "cancel";
  /** Stops the sweep, which then throws the signal's reason. Tasks on Slurm go on. */
  readonly signal?: AbortSignal;
}

/** How a sweep submits its runs to Slurm. */
export interface SlurmOptions {
  /** Long options for `sbatch`, such as `--partition=short`. */
  readonly sbatch?: readonly string[];
  /** How many runs each task does, one after another. By default, one. */
  readonly pack?: number;
  /** Submits the tasks, and does not wait for them. */
  readonly detach?: boolean;
}

/** One combination of a campaign, and how it ended. */
export interface SweepRun {
  /** The name of the run's folder under `runs/`. */
  readonly id: string;
  /** The run's value for each parameter of the matrix. */
  readonly parameters: Readonly<Record<string, string>>;
  /** The words after `prony`, without the flags that name outputs. */
  readonly command: readonly string[];
  /** As in `results.csv`: `ok`, `pending`, or how the run failed. */
  readonly status: string;
  /** One line on the failure. */
  readonly reason?: string;
  /** The run's columns in `results.csv`. Only a sweep that has just gathered them has these. */
  readonly figures?: Readonly<Record<string, number>>;
}

/** Where the runs of a sweep stand. */
export interface SweepResult {
  readonly runs: readonly SweepRun[];
  /** The failures, the crashes and the counts, as `prony sweep` prints them at its end. */
  readonly summary: string;
  /** What is left undone, if `prony sweep` would end with status 1. */
  readonly failure?: string;
}

/**
 * Simulates a job scheduler on a cluster, and gives what `prony batch --json` prints. It writes
 * files only if an option names them. Bad input throws an `InputError`, and an illegal decision or
 * a stall a `VerdictError`. What your scheduler throws is the `cause` of a `SurroundingsError`.
 *
 * @example Two jobs that each need the whole machine run one after the other.
 * ```ts
 * import { assertEquals } from "@std/assert";
 * import { batch } from "prony";
 *
 * const job = { subtime: 0, res: 4, walltime: 60, profile: "work" };
 * const workload = {
 *   nb_res: 4,
 *   jobs: [{ id: 1, ...job }, { id: 2, ...job }],
 *   profiles: { work: { type: "delay", delay: 30 } },
 * };
 * const result = await batch({ workloads: [workload], hosts: 4, scheduler: "easy" });
 * assertEquals(result.makespanSeconds, 60);
 * ```
 */
export declare function batch(options: BatchOptions & WarningOptions): Promise<BatchResult>;

/**
 * Replays an MPI trace, and returns what `prony replay --json` prints. Bad input throws an
 * `InputError`, and a finding, such as a deadlock, a `VerdictError`.
 *
 * @example The files are those of `prony examples`.
 * ```ts
 * import { assertEquals } from "@std/assert";
 * import { replay } from "prony";
 *
 * const options = { platform: "flat.xml", trace: "halo.trace", explain: true };
 * const { makespan, ranks, explanation } = replay(options);
 * assertEquals(ranks.length, 16);
 * assertEquals(explanation?.criticalPath.at(-1)?.end, makespan);
 * ```
 */
export declare function replay(options: ReplayOptions & WarningOptions): ReplayResult;

/**
 * Runs a program in `explore` orders of its simultaneous events. The error of the first run that
 * fails names the `shuffle` that repeats it.
 *
 * @example
 * ```ts
 * import { assertEquals } from "@std/assert";
 * import { simulate } from "prony";
 *
 * const result = await simulate({ platform: "flat.xml", explore: 10 }, (sim) => {
 *   sim.spawn("sleeper", "node-0", (actor) => actor.sleep(2));
 * });
 * assertEquals(result, { seeds: 10, shortest: 2, longest: 2 });
 * ```
 */
export declare function simulate(
  options: SimulationOptions & WarningOptions & { readonly explore: number },
  program: Program | string,
): Promise<ExplorationResult>;

/**
 * Runs a program, which is a function or the path of a module, and gives what `prony run --json`
 * prints. Bad input throws an `InputError`, and a finding a `VerdictError`. What an actor throws is
 * the `cause` of a `SurroundingsError`.
 *
 * @example A core of `flat.xml` computes 1e10 flops each second.
 * ```ts
 * import { assertEquals } from "@std/assert";
 * import { simulate } from "prony";
 *
 * const { makespan } = await simulate({ platform: "flat.xml" }, (sim) => {
 *   sim.spawn("solo", "node-0", (actor) => actor.compute(3e10));
 * });
 * assertEquals(makespan, 3);
 * ```
 */
export declare function simulate(
  options: SimulationOptions & WarningOptions,
  program: Program | string,
): Promise<SimulationResult>;

/**
 * Reads input files of any kind, as `prony check` does, and writes nothing. The faults of a file
 * are part of the result: only a bad option throws.
 *
 * @example The files are those of `prony examples`.
 * ```ts
 * import { assertEquals } from "@std/assert";
 * import { check } from "prony";
 *
 * const { faultCount, files } = await check({ files: ["batch-cluster.xml", "jobs.json"] });
 * assertEquals(faultCount, 0);
 * assertEquals(files.map(({ kind }) => kind), ["platform", "workload"]);
 * ```
 */
export declare function check(options: CheckOptions & WarningOptions): Promise<CheckResult>;

/**
 * Explains the time of one MPI message on an idle platform, and gives what `prony route --json`
 * prints.
 *
 * @example In `flat.xml`, a message crosses the links of both hosts and the backbone.
 * ```ts
 * import { assertEquals } from "@std/assert";
 * import { route } from "prony";
 *
 * const { links } = await route({ platform: "flat.xml", source: "node-0", destination: "node-1" });
 * assertEquals(links.length, 3);
 * ```
 */
export declare function route(options: RouteOptions & WarningOptions): Promise<RouteResult>;

/**
 * Writes the jobs of an SWF log or of `sacct`'s output as a Batsim workload.
 *
 * @example Each row that is used becomes a job.
 * ```ts
 * import { assertEquals } from "@std/assert";
 * import { convert } from "prony";
 *
 * const { rows } = await convert({ log: "site.swf", output: "site.json" });
 * assertEquals(JSON.parse(Deno.readTextFileSync("site.json")).jobs.length, rows.used);
 * ```
 */
export declare function convert(options: ConvertOptions & WarningOptions): Promise<ConvertResult>;

/**
 * Draws batch runs, timelines and sweeps in one HTML page that opens offline.
 *
 * @example A batch run is named by the prefix of its result files.
 * ```ts
 * import { assertEquals } from "@std/assert";
 * import { batch, report } from "prony";
 *
 * await batch({ workloads: ["site.swf"], scheduler: "easy", export: "easy" });
 * const { html } = await report({ sources: ["easy"], output: "easy.html" });
 * assertEquals(Deno.readTextFileSync("easy.html"), html);
 * ```
 */
export declare function report(options: ReportOptions & WarningOptions): Promise<ReportResult>;

/**
 * Runs every combination of a campaign, each as a process, and skips those that are done already.
 * A run that fails is part of the result. A campaign that cannot start throws an `InputError`.
 *
 * @example The campaign has two sizes of machine and three schedulers.
 * ```ts
 * import { assertEquals } from "@std/assert";
 * import { sweep } from "prony";
 *
 * const { runs } = await sweep({ campaign: "campaign.json", output: "study" });
 * assertEquals(runs.map(({ status }) => status), Array(6).fill("ok"));
 * ```
 */
export declare function sweep(options: SweepOptions & WarningOptions): Promise<SweepResult>;

export {};

/**
 * prony as a library. Importing it installs no handler and starts nothing.
 *
 * @module
 */

import { InputError } from "./base/errors.ts";
import type { ConvertOptions, ConvertResult } from "./batch/logs/convert.ts";
import type { BatchOptions } from "./batch/options.ts";
import type { BatchResult } from "./batch/output/job_results.ts";
import type { CalibrateOptions, CalibrateResult } from "./calibration/api.ts";
import type { CheckOptions, CheckResult } from "./check/api.ts";
import { drive, driveSync } from "./kernel/driver.ts";
import { libraryCall, type WarningOptions } from "./library_call.ts";
import type { RouteOptions, RouteResult } from "./mpi/explain/one_message.ts";
import {
  prepareReplay,
  REPLAY_TYPES,
  type ReplayOptions,
  type ReplayResult,
} from "./mpi/replay.ts";
import type {
  ExplorationResult,
  Program,
  SimulationOptions,
  SimulationResult,
} from "./programs/api.ts";
import type { ReportOptions, ReportResult } from "./report/report.ts";
import type { SnapshotOptions, SnapshotResult } from "./snapshot/snapshot.ts";
import type { SweepOptions, SweepResult } from "./sweep/api.ts";

export { InputError, PronyError, SurroundingsError, VerdictError } from "./base/errors.ts";
export { IdSet } from "./base/collections/id_set.ts";
export type {
  Cluster,
  ClusterSettings,
  Host,
  HostPartition,
  Job,
  JobFields,
  JobProgress,
  JobState,
  JsonFields,
  Kill,
  PowerState,
  Scheduler,
  SchedulerFactory,
  StartOptions,
  WorkloadDescription,
} from "./batch/schedulers/api.ts";
export type { Allocation, Capacity, Demand, Share, Submission } from "./batch/workload/demand.ts";
export type { BatchFigures, FailureFigures, FinalState, JobCounts } from "./base/batch_figures.ts";
export type { Statistics } from "./base/statistics.ts";
export type { ConvertOptions, ConvertResult } from "./batch/logs/convert.ts";
export type { HostUnit, LogOptions } from "./batch/logs/model.ts";
export type { FailureOptions } from "./batch/failures/options.ts";
export type { BatchOptions, WorkloadFields } from "./batch/options.ts";
export type { BatchResult, JobResult } from "./batch/output/job_results.ts";
export type { WaitComparison } from "./batch/output/log_figures.ts";
export type { SiteOptions } from "./batch/site/options.ts";
export type { CalibrateOptions, CalibrateResult, FittedSize } from "./calibration/api.ts";
export type { CheckedFile, CheckOptions, CheckResult, Fault, FileKind } from "./check/api.ts";
export type { RunOptions } from "./kernel/run.ts";
export type { WarningOptions } from "./library_call.ts";
export type { Explanation, LinkUse, Parts, PathStep } from "./mpi/explain/explanation.ts";
export type { RouteOptions, RouteResult } from "./mpi/explain/one_message.ts";
export type { Dialect } from "./mpi/trace/dialect.ts";
export type { RealRun, TraceHints } from "./mpi/trace/trace.ts";
export type { RankResult, ReplayOptions, ReplayResult } from "./mpi/replay.ts";
export type {
  BlockOptions,
  Communicator,
  Message,
  MpiOptions,
  MpiRequest,
  NonBlockingCollectives,
  ReceiveOptions,
  Reduction,
  ReductionOptions,
  RootOptions,
  SendOptions,
  SizeOptions,
} from "./programs/mpi/api.ts";
export { FailureError, TimeoutError, TransferError } from "./programs/api.ts";
export type {
  Activity,
  Actor,
  ActorResult,
  Barrier,
  Condition,
  ExplorationResult,
  Mutex,
  Program,
  Semaphore,
  SimulatedHost,
  Simulation,
  SimulationOptions,
  SimulationResult,
  SpawnedActor,
  SpawnOptions,
  WaitOptions,
} from "./programs/api.ts";
export type { ReportOptions, ReportResult } from "./report/report.ts";
export type { SnapshotOptions, SnapshotResult } from "./snapshot/snapshot.ts";
export type { SlurmOptions, SweepOptions, SweepResult, SweepRun } from "./sweep/api.ts";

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
export async function batch(options: BatchOptions & WarningOptions): Promise<BatchResult> {
  // Every plug-in and program imports this module, so the simulators load on demand.
  const { loadBatch } = await import("./batch/run.ts");
  const { BATCH_TYPES } = await import("./batch/options.ts");
  return libraryCall(options, BATCH_TYPES, async (options, surroundings) => {
    const prepared = await loadBatch(options, { isQuiet: true });
    const { site, scheduler, schedulerCmd, schedulerLibrary, socketEndpoint, noSched } = options;
    if (!(site || scheduler || schedulerCmd || schedulerLibrary || socketEndpoint || noSched)) {
      throw new InputError('Missing option: add "scheduler", such as "easy" or a function');
    }
    return (await prepared.open(surroundings).simulate()).result();
  });
}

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
export function replay(options: ReplayOptions & WarningOptions): ReplayResult {
  return libraryCall(
    options,
    REPLAY_TYPES,
    (options, surroundings) => driveSync(prepareReplay(options).open(surroundings)),
  );
}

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
export function simulate(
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
export function simulate(
  options: SimulationOptions & WarningOptions,
  program: Program | string,
): Promise<SimulationResult>;
export async function simulate(
  options: SimulationOptions & WarningOptions,
  program: Program | string,
): Promise<SimulationResult | ExplorationResult> {
  const { prepareProgram, SIMULATION_TYPES } = await import("./programs/program_run.ts");
  return libraryCall(options, SIMULATION_TYPES, async (options, surroundings) => {
    const prepared = prepareProgram(options, program);
    if (options.explore === undefined) return drive(prepared.open(surroundings), surroundings);
    const { explore } = await import("./programs/exploration.ts");
    return explore(options, program, surroundings, (seed, error) => {
      error.message += `\nTo repeat this run, replace "explore" with "shuffle": ${seed}`;
    });
  });
}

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
export async function check(options: CheckOptions & WarningOptions): Promise<CheckResult> {
  const { check, CHECK_TYPES } = await import("./check/check.ts");
  return libraryCall(options, CHECK_TYPES, check);
}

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
export async function route(options: RouteOptions & WarningOptions): Promise<RouteResult> {
  const { explainRoute, ROUTE_TYPES } = await import("./mpi/explain/one_message.ts");
  return libraryCall(options, ROUTE_TYPES, explainRoute);
}

/**
 * Fits a model to a ping-pong between two nodes, and writes it as a platform. It runs the ping-pong
 * through `launcher`, or reads a benchmark's output.
 *
 * @example A message of a million bytes takes 100 µs more than an empty one.
 * ```ts
 * import { assertAlmostEquals } from "@std/assert";
 * import { calibrate } from "prony";
 *
 * const rows = "0 2.00\n1000 2.10\n100000 12.00\n1000000 102.00\n";
 * Deno.writeTextFileSync("osu.txt", `# OSU MPI Latency Test v7.5\n${rows}`);
 * const { bandwidth } = await calibrate({ from: "osu.txt", hosts: 64, output: "site.xml" });
 * assertAlmostEquals(bandwidth, 1e10, 1);
 * ```
 */
export async function calibrate(
  options: CalibrateOptions & WarningOptions,
): Promise<CalibrateResult> {
  const { calibrate, CALIBRATE_TYPES } = await import("./calibration/calibrate.ts");
  return libraryCall(options, CALIBRATE_TYPES, calibrate);
}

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
export async function convert(options: ConvertOptions & WarningOptions): Promise<ConvertResult> {
  const { convertLog, CONVERT_TYPES } = await import("./batch/logs/convert.ts");
  return libraryCall(options, CONVERT_TYPES, convertLog);
}

/**
 * Saves the Slurm site of this login node as a folder, which `batch` takes as `site`. It changes
 * nothing on the cluster. A Slurm command that fails throws a `SurroundingsError`.
 *
 * @example It writes only in a new folder, or in that of an earlier snapshot.
 * ```ts
 * import { assertRejects } from "@std/assert";
 * import { InputError, snapshot } from "prony";
 *
 * await assertRejects(() => snapshot({ since: "2020-01-01", output: "." }), InputError);
 * ```
 */
export async function snapshot(options: SnapshotOptions & WarningOptions): Promise<SnapshotResult> {
  const { SNAPSHOT_TYPES, takeSnapshot } = await import("./snapshot/snapshot.ts");
  return libraryCall(options, SNAPSHOT_TYPES, takeSnapshot);
}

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
export async function report(options: ReportOptions & WarningOptions): Promise<ReportResult> {
  const { makeReport, REPORT_TYPES } = await import("./report/report.ts");
  return libraryCall(options, REPORT_TYPES, makeReport);
}

/**
 * Runs every combination of a campaign, in other processes, and skips those that are done already.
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
export async function sweep(options: SweepOptions & WarningOptions): Promise<SweepResult> {
  const { sweep, SWEEP_TYPES } = await import("./sweep/sweep.ts");
  const { quietSupervisor } = await import("./sweep/supervisor.ts");
  return libraryCall(
    options,
    SWEEP_TYPES,
    (options, { warn }) => sweep(options, quietSupervisor(warn, options.signal)),
  );
}

/**
 * prony as a library. Importing it installs no handler and starts nothing.
 *
 * @module
 */

import { NO_DEBUG_LOG } from "./base/debug_log.ts";
import { formatPlace, InputError, type Warn } from "./base/errors.ts";
import { Replay, type ReplayOptions, type ReplayResult } from "./mpi/replay.ts";
import type { Program, SimulationOptions, SimulationResult } from "./programs/api.ts";
import { Sanitizer } from "./sanitizer/sanitizer.ts";

export { InputError, PronyError, SurroundingsError, VerdictError } from "./base/errors.ts";
export { IdSet } from "./base/collections/id_set.ts";
export type {
  Cluster,
  ClusterSettings,
  Host,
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
export type { Dialect } from "./mpi/trace/dialect.ts";
export type { TraceHints } from "./mpi/trace/open.ts";
export type { RankResult, ReplayOptions, ReplayResult } from "./mpi/replay.ts";
export type {
  BlockOptions,
  Communicator,
  Message,
  MpiOptions,
  MpiRequest,
  ReceiveOptions,
  Reduction,
  ReductionOptions,
  RootOptions,
  SendOptions,
  SizeOptions,
} from "./programs/mpi/api.ts";
export { TimeoutError, TransferError } from "./programs/api.ts";
export type {
  Activity,
  Actor,
  ActorResult,
  Barrier,
  Condition,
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

/**
 * Replays an MPI trace, and returns what `prony replay --json` prints. Bad input throws an
 * `InputError`, and a finding, such as a deadlock, a `VerdictError`.
 */
export function replay(options: ReplayOptions & CheckOptions): ReplayResult {
  const { ranks = 1 } = options;
  checkWholeNumber("ranks", ranks, 1);
  const run = new Replay(options, surroundingsOf(options));
  try {
    run.kernel.run();
    return run.conclude();
  } finally {
    run.close();
  }
}

/**
 * Runs a program, and gives what `prony run --json` prints. Bad input throws an `InputError`, and a
 * finding a `VerdictError`. What an actor throws is the `cause` of a `SurroundingsError`.
 */
export async function simulate(
  options: SimulationOptions & CheckOptions,
  program: Program,
): Promise<SimulationResult> {
  const { platform, seed = 0, shuffle = 0 } = options;
  if (typeof platform !== "string" || typeof program !== "function") {
    throw new InputError('Call it as simulate({ platform: "FILE.xml" }, (sim) => { ... })');
  }
  checkWholeNumber("seed", seed, 0);
  checkWholeNumber("shuffle", shuffle, 0);
  // On demand, since every scheduler plug-in loads this module.
  const { ProgramRun } = await import("./programs/program_run.ts");
  const run = new ProgramRun(options, surroundingsOf(options));
  try {
    await run.setUp(program);
    run.runAhead(new Int32Array(1));
    while (run.kernel.run()) await run.kernel.outside;
    return await run.conclude();
  } finally {
    run.close();
  }
}

/** What `replay` and `simulate` both take. */
export interface CheckOptions {
  /** Receives the warnings, which otherwise go to the console. */
  readonly onWarning?: (message: string) => void;
  /** Acts as `--sanitize` does. */
  readonly sanitize?: boolean;
  /** The names of findings to pass over. */
  readonly suppress?: readonly string[];
}

function surroundingsOf({ onWarning = console.warn, sanitize, suppress }: CheckOptions) {
  const warn: Warn = (text, place) => onWarning(place ? `${formatPlace(place)}: ${text}` : text);
  const sanitizer = new Sanitizer({ isThorough: sanitize, suppressed: suppress, warn });
  return { warn, debugLog: NO_DEBUG_LOG, sanitizer };
}

function checkWholeNumber(name: string, value: number, least: number): void {
  if (Number.isSafeInteger(value) && value >= least) return;
  throw new InputError(`"${name}" takes a whole number of at least ${least}, not ${value}`);
}

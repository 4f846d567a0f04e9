/**
 * prony as a library. Importing it installs no handler and starts nothing.
 *
 * @module
 */

import { NO_DEBUG_LOG } from "./base/debug_log.ts";
import { formatPlace, InputError, type Warn } from "./base/errors.ts";
import { Replay, type ReplayOptions, type ReplayResult } from "./mpi/replay.ts";

export { InputError, PronyError, SurroundingsError, VerdictError } from "./base/errors.ts";
export { IdSet } from "./base/id_set.ts";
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
export type { RankResult, ReplayOptions, ReplayResult } from "./mpi/replay.ts";

/**
 * Replays an MPI trace, and returns what `prony replay --json` prints. Warnings go to `onWarning`,
 * or else to the console. Bad input throws an `InputError`, and a deadlock a `VerdictError`.
 */
export function replay(
  options: ReplayOptions & { readonly onWarning?: (message: string) => void },
): ReplayResult {
  const { ranks = 1, onWarning = console.warn } = options;
  if (!Number.isInteger(ranks) || ranks < 1) {
    throw new InputError(`"ranks" takes a whole number of at least 1, not ${ranks}`);
  }
  const warn: Warn = (text, place) => onWarning(place ? `${formatPlace(place)}: ${text}` : text);
  const run = new Replay(options, { warn, debugLog: NO_DEBUG_LOG });
  try {
    run.kernel.run();
    return run.conclude();
  } finally {
    run.close();
  }
}

/** The options and flags for hosts that fail, and for what jobs do about it. */

import { countFrom, InputError, type OptionTypes, secondsFrom, SWITCH } from "../../base/mod.ts";
import type { Option } from "../../base/flags/mod.ts";
import type { Recovery } from "../workload/model.ts";

/** Durations are seconds. A job's own fields override the last four. */
export interface FailureOptions {
  /** Each compute host fails at random, after this long in service on average. */
  readonly mtbf?: number;
  /** How long such a host stays down. It is 0 by default. */
  readonly repairTime?: number;
  /** Draws failures and weeks, and shuffles ties. The default, 0, leaves ties as they are. */
  readonly seed?: number;
  /** Whether a job that a failure has killed is submitted again. */
  readonly requeue?: boolean;
  /** How long a job works between two checkpoints. */
  readonly checkpointInterval?: number;
  /** How long it stops working to write one. */
  readonly checkpointCost?: number;
  /** How long a requeued job takes to read its checkpoint. It is 0 by default. */
  readonly restartCost?: number;
}

/** A shorter time between two events would be lost in the rounding of dates. */
export const SHORTEST_PERIOD_SECONDS = 1e-3;

export const FAILURE_TYPES: OptionTypes<FailureOptions> = {
  mtbf: secondsFrom(SHORTEST_PERIOD_SECONDS),
  repairTime: secondsFrom(0),
  seed: countFrom(0),
  requeue: SWITCH,
  checkpointInterval: secondsFrom(SHORTEST_PERIOD_SECONDS),
  checkpointCost: secondsFrom(0),
  restartCost: secondsFrom(0),
};

export const FAILURE_OPTIONS: readonly Option[] = [
  { name: "mtbf", value: "TIME", help: "each host's mean time between failures, such as 30d" },
  { name: "repair-time", value: "TIME", help: "how long such a host stays down (default: 0)" },
  {
    name: "seed",
    value: "SEED",
    help: "draws failures and, unless it is the default 0, shuffles ties",
  },
  { name: "requeue", help: "submit a job again when a failure has killed it" },
  { name: "checkpoint-interval", value: "TIME", help: "how long jobs work between checkpoints" },
  { name: "checkpoint-cost", value: "TIME", help: "how long they stop to write one" },
  { name: "restart-cost", value: "TIME", help: "how long they take to read one (default: 0)" },
];

/** The law by which compute hosts fail. */
export interface FailureLaw {
  readonly mtbfSeconds: number;
  readonly repairSeconds: number;
  readonly seed: number;
}

export function failureLawOf(
  { mtbf, repairTime, seed = 0 }: FailureOptions,
): FailureLaw | undefined {
  if (mtbf !== undefined) return { mtbfSeconds: mtbf, repairSeconds: repairTime ?? 0, seed };
  if (repairTime === undefined) return undefined;
  throw new InputError("--repair-time is for hosts that fail at random: add --mtbf TIME");
}

/** What the jobs do that have no fields of their own. */
export function defaultRecoveryOf(options: FailureOptions): Recovery {
  const { requeue, checkpointInterval, checkpointCost, restartCost } = options;
  if (checkpointInterval !== undefined && checkpointCost === undefined) {
    throw new InputError(
      "--checkpoint-interval needs the time that a checkpoint takes: add --checkpoint-cost TIME",
    );
  }
  return {
    requeues: requeue,
    intervalSeconds: checkpointInterval,
    costSeconds: checkpointCost,
    restartSeconds: restartCost,
  };
}

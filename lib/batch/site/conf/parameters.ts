/** Reads the cluster-wide settings of `slurm.conf`. Defaults are those of Slurm 26.05. */

import type { PreemptMode } from "../limits.ts";
import type { BackfillLoop, MainLoop, Multifactor, Parameters, Selection } from "../parameters.ts";
import type { Settings } from "../settings.ts";
import {
  COUNT,
  DAY,
  type Form,
  itemsOf,
  LICENSES,
  MINUTE,
  TIME,
  TRES_WEIGHTS,
  wordForm,
  YES_OR_NO,
} from "../values.ts";

const MODE = wordForm<PreemptMode>(
  { OFF: "off", CANCEL: "cancel", REQUEUE: "requeue", SUSPEND: "suspend" },
);

/** A list such as `SUSPEND,GANG`, of which one word says what becomes of the victim. */
export const PREEMPT_MODE: Form<PreemptMode> = {
  advice: MODE.advice,
  read: (list) =>
    MODE.read(itemsOf(list).find((word) => !/^(gang|within|priority)$/i.test(word)) ?? "OFF"),
};

const BACKFILLS = wordForm({ backfill: true, builtin: false });
const IS_MULTIFACTOR = wordForm({ multifactor: true, basic: false });
const IS_LINEAR = wordForm({ cons_tres: false, cons_res: false, linear: true });
const PREEMPTS_BY = wordForm({ none: "none", partition_prio: "partition", qos: "qos" } as const);
const RESET_PERIOD = wordForm<Multifactor["usageResetPeriod"]>({
  NONE: "none",
  NOW: "none",
  DAILY: "daily",
  WEEKLY: "weekly",
  MONTHLY: "monthly",
  QUARTERLY: "quarterly",
  YEARLY: "yearly",
});
const UNNORMALISED = ["ASSOC", "PART", "QOS", "TRES"].map((factor) => `NO_NORMAL_${factor}`);

/** `options` are those of `SchedulerParameters`. It reads every key, even one that has no effect. */
export function readParameters(cluster: Settings, options: Settings): Parameters {
  const backfill = readBackfillLoop(options), priority = readMultifactor(cluster);
  const backfills = cluster.read(BACKFILLS, "SchedulerType") ?? true;
  const enforced = wordsOf(cluster, "AccountingStorageEnforce");
  const enforcesSafeLimits = enforced.includes("SAFE") || enforced.includes("ALL");
  const exemptSeconds = /^none$/i.test(cluster.text("PreemptExemptTime") ?? "")
    ? 0
    : cluster.read(TIME, "PreemptExemptTime") ?? 0;
  return {
    main: readMainLoop(options),
    backfill: backfills && backfill.intervalSeconds < Infinity ? backfill : undefined,
    priority: cluster.read(IS_MULTIFACTOR, "PriorityType") ?? true ? priority : undefined,
    selection: readSelection(cluster),
    preemption: {
      by: cluster.read(PREEMPTS_BY, "PreemptType") ?? "none",
      mode: cluster.read(PREEMPT_MODE, "PreemptMode") ?? "off",
      exemptSeconds: exemptSeconds < Infinity ? exemptSeconds : 0,
    },
    enforcesLimits: enforcesSafeLimits || enforced.includes("LIMITS"),
    enforcesSafeLimits,
    licenses: cluster.read(LICENSES, "Licenses") ?? new Map(),
    maxSwitchWaitSeconds: options.read(COUNT, "max_switch_wait") ?? 300,
    requeuesJobs: cluster.read(YES_OR_NO, "JobRequeue") ?? true,
  };
}

export function selectionOptions(cluster: Settings): string[] {
  return wordsOf(cluster, "SelectTypeParameters");
}

function readMainLoop(options: Settings): MainLoop {
  return {
    queueDepth: options.read(COUNT, "default_queue_depth") ?? 100,
    partitionDepth: capOf(options, "partition_job_depth"),
    intervalSeconds: options.read(COUNT, "sched_interval") || 60,
    minIntervalSeconds: (options.read(COUNT, "sched_min_interval") ?? 2) / 1e6,
    batchDelaySeconds: options.read(COUNT, "batch_sched_delay") ?? 3,
    maxStarts: capOf(options, "sched_max_job_start"),
    stopsAtAssociationLimit: options.read(YES_OR_NO, "assoc_limit_stop") ?? false,
  };
}

function readBackfillLoop(options: Settings): BackfillLoop {
  return {
    intervalSeconds: options.read(COUNT, "bf_interval") || 30,
    windowSeconds: MINUTE * (options.read(COUNT, "bf_window") || 1440),
    resolutionSeconds: options.read(COUNT, "bf_resolution") || 60,
    maxJobsTested: options.read(COUNT, "bf_max_job_test", "max_job_bf") || 500,
    maxJobsPerUser: capOf(options, "bf_max_job_user"),
    maxJobsPerPartition: capOf(options, "bf_max_job_part"),
    maxJobsPerUserAndPartition: capOf(options, "bf_max_job_user_part"),
    maxJobsPerAssociation: capOf(options, "bf_max_job_assoc"),
    maxStarts: capOf(options, "bf_max_job_start"),
    maxArrayReservations: options.read(COUNT, "bf_max_job_array_resv") ?? 20,
    minAgeToReserveSeconds: options.read(COUNT, "bf_min_age_reserve") ?? 0,
    minPriorityToReserve: options.read(COUNT, "bf_min_prio_reserve") ?? 0,
    maxReservationsPerPartition: capOf(options, "bf_job_part_count_reserve"),
  };
}

function readMultifactor(cluster: Settings): Multifactor {
  const weight = (factor: string) => cluster.read(COUNT, `PriorityWeight${factor}`) ?? 0;
  const flags = wordsOf(cluster, "PriorityFlags");
  return {
    weights: {
      age: weight("Age"),
      association: weight("Assoc"),
      fairShare: weight("Fairshare"),
      jobSize: weight("JobSize"),
      partition: weight("Partition"),
      qos: weight("QOS"),
      tres: cluster.read(TRES_WEIGHTS, "PriorityWeightTRES") ?? new Map(),
    },
    calcPeriodSeconds: cluster.read(TIME, "PriorityCalcPeriod") || 5 * MINUTE,
    halfLifeSeconds: (cluster.read(TIME, "PriorityDecayHalfLife") ?? 7 * DAY) || Infinity,
    maxAgeSeconds: cluster.read(TIME, "PriorityMaxAge") ?? 7 * DAY,
    favorsSmall: cluster.read(YES_OR_NO, "PriorityFavorSmall") ?? false,
    dampeningFactor: cluster.read(COUNT, "FairShareDampeningFactor") || 1,
    usageResetPeriod: cluster.read(RESET_PERIOD, "PriorityUsageResetPeriod") ?? "none",
    flags: new Set(flags.flatMap((flag) => flag === "NO_NORMAL_ALL" ? UNNORMALISED : flag)),
  };
}

function readSelection(cluster: Settings): Selection {
  const options = selectionOptions(cluster);
  const resource = options.find((word) => /^CR_((CPU|CORE|SOCKET)(_MEMORY)?|MEMORY)$/.test(word));
  if (cluster.read(IS_LINEAR, "SelectType")) {
    return { unit: "node", countsMemory: resource === "CR_MEMORY" };
  }
  const [, unit = "CPU"] = /_(CORE|SOCKET)/.exec(resource ?? "_CORE") ?? [];
  return {
    unit: unit.toLowerCase() as Selection["unit"],
    countsMemory: resource?.endsWith("MEMORY") ?? true,
  };
}

/** For Slurm, a cap of 0 is none. */
function capOf(options: Settings, key: string): number {
  return options.read(COUNT, key) || Infinity;
}

function wordsOf(cluster: Settings, key: string): string[] {
  return itemsOf(cluster.text(key)?.toUpperCase());
}

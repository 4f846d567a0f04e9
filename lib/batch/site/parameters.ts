/** The cluster-wide settings of `slurm.conf` that bear on scheduling, with defaults filled in. */

import type { PreemptMode, Tres } from "./limits.ts";

export interface Parameters {
  readonly main: MainLoop;
  /** Absent under `sched/builtin`. */
  readonly backfill: BackfillLoop | undefined;
  /** Absent under `priority/basic`. */
  readonly priority: Multifactor | undefined;
  readonly selection: Selection;
  readonly preemption: Preemption;
  /** `AccountingStorageEnforce` has `limits`, or `safe`, which implies it. */
  readonly enforcesLimits: boolean;
  readonly enforcesSafeLimits: boolean;
  /** `Licenses`, under names such as `license/matlab`. */
  readonly licenses: Tres;
  /** `max_switch_wait`. */
  readonly maxSwitchWaitSeconds: number;
  /** `JobRequeue`. */
  readonly requeuesJobs: boolean;
}

export interface MainLoop {
  /** `default_queue_depth`. */
  readonly queueDepth: number;
  /** `partition_job_depth`. */
  readonly partitionDepth: number;
  /** `sched_interval`. */
  readonly intervalSeconds: number;
  /** `sched_min_interval`. */
  readonly minIntervalSeconds: number;
  /** `batch_sched_delay`. */
  readonly batchDelaySeconds: number;
  /** `sched_max_job_start`. */
  readonly maxStarts: number;
  /** `assoc_limit_stop`. */
  readonly stopsAtAssociationLimit: boolean;
}

/** The `bf_` options. */
export interface BackfillLoop {
  readonly intervalSeconds: number;
  readonly windowSeconds: number;
  readonly resolutionSeconds: number;
  readonly maxJobsTested: number;
  readonly maxJobsPerUser: number;
  readonly maxJobsPerPartition: number;
  readonly maxJobsPerUserAndPartition: number;
  readonly maxJobsPerAssociation: number;
  readonly maxStarts: number;
  readonly maxArrayReservations: number;
  readonly minAgeToReserveSeconds: number;
  readonly minPriorityToReserve: number;
  /** `bf_job_part_count_reserve`. */
  readonly maxReservationsPerPartition: number;
}

export interface Multifactor {
  readonly weights: {
    readonly age: number;
    readonly association: number;
    readonly fairShare: number;
    readonly jobSize: number;
    readonly partition: number;
    readonly qos: number;
    readonly tres: Tres;
  };
  readonly calcPeriodSeconds: number;
  /** `Infinity` where usage does not decay. */
  readonly halfLifeSeconds: number;
  readonly maxAgeSeconds: number;
  readonly favorsSmall: boolean;
  readonly dampeningFactor: number;
  readonly usageResetPeriod: "none" | "daily" | "weekly" | "monthly" | "quarterly" | "yearly";
  /** `PriorityFlags`, in upper case. `NO_NORMAL_ALL` comes as the four that it stands for. */
  readonly flags: ReadonlySet<string>;
}

export interface Selection {
  /** What a job is given whole. `select/linear` gives nodes. */
  readonly unit: "cpu" | "core" | "socket" | "node";
  readonly countsMemory: boolean;
}

export interface Preemption {
  readonly by: "none" | "partition" | "qos";
  readonly mode: PreemptMode;
  readonly exemptSeconds: number;
}

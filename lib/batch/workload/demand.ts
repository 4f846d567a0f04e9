/** What a job asks for, what a host has, and what the job is given. Memory is in MiB. */

import type { IdSet } from "../../base/mod.ts";

/** What a job is given. */
export interface Allocation {
  readonly hosts: IdSet;
  /** Its part of each host, in ascending order of ids. Without them it has the hosts whole. */
  readonly shares?: readonly Share[] | undefined;
}

/** Amounts of one host: all that it has, what is left of it, or one job's part. */
export interface Share {
  /** What Slurm calls CPUs, so a hardware thread counts as one. */
  readonly cores: number;
  readonly memory: number;
  readonly gpus: number;
}

/** What one host has. Its memory is infinite if nothing states it. */
export interface Capacity extends Share {
  /** The models of its GPUs, such as `a100`. */
  readonly gpuTypes: readonly string[];
  readonly features: readonly string[];
}

/** What a job needs of its hosts. A job that has none takes `hostCount` whole hosts of any kind. */
export interface Demand {
  /** Each host gets one task at least, so there are no fewer than `minHosts`. */
  readonly tasks: number;
  readonly coresPerTask: number;
  readonly minHosts: number;
  /** `Infinity` if the tasks may spread over any number of hosts. */
  readonly maxHosts: number;
  /** Whether `slurm` gives it all the hosts that it can, up to `maxHosts`, with more tasks if need be. */
  readonly isGreedy?: boolean;
  /** The most tasks on one host, or `Infinity`. */
  readonly tasksPerHost: number;
  /** `Infinity` asks for all of each host's memory. */
  readonly memoryPerHost: number;
  readonly memoryPerCore: number;
  readonly gpusPerHost: number;
  readonly gpusPerTask: number;
  /** Empty if any will do. */
  readonly gpuType: string;
  /** Slurm's `--constraint`, such as `ib&(rome|milan)`. Empty if any host will do. */
  readonly features: string;
  /** Whether no other job may be on its hosts. */
  readonly isExclusive: boolean;
  /** The only hosts that it may have: what `--nodelist` names, or what `--exclude` leaves. */
  readonly hosts?: IdSet | undefined;
}

/** One core of one host. Spread it to write any other demand. */
export const ONE_CORE: Demand = {
  tasks: 1,
  coresPerTask: 1,
  minHosts: 1,
  maxHosts: Infinity,
  tasksPerHost: Infinity,
  memoryPerHost: 0,
  memoryPerCore: 0,
  gpusPerHost: 0,
  gpusPerTask: 0,
  gpuType: "",
  features: "",
  isExclusive: false,
};

/** Who submitted a job, where to, and on what conditions. Dates are the simulation's. */
export interface Submission {
  readonly user?: string | undefined;
  readonly account?: string | undefined;
  /** Several are joined by commas, and the job runs in the first that can start it. */
  readonly partition?: string | undefined;
  readonly qos?: string | undefined;
  readonly name?: string | undefined;
  readonly reservation?: string | undefined;
  readonly nice?: number | undefined;
  /** It may not start before this date. */
  readonly beginDate?: number | undefined;
  /** Its owner gives it up at this date, if it still waits. */
  readonly cancelDate?: number | undefined;
  /** Slurm's `--dependency`, such as `afterok:3:6_2,singleton`, with ids of the same workload. */
  readonly dependency?: string | undefined;
  /** The most tasks of its array that may run at once. A task's id is `ARRAY_INDEX`. */
  readonly arrayLimit?: number | undefined;
  /** How many it needs of each licence, under names such as `license/matlab`. */
  readonly licenses?: ReadonlyMap<string, number> | undefined;
  /** Slurm's `--switches`: it waits for so long to run under no more than `count` leaf switches. */
  readonly switches?: { readonly count: number; readonly waitSeconds: number } | undefined;
  /** Whether Slurm requeues it after a preemption or a node's failure. If not, it is cancelled. */
  readonly mayRequeue?: boolean | undefined;
}

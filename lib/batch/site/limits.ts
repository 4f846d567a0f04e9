/** A site's associations and QOS, with their limits. */

/** Amounts by Slurm's names: `cpu`, `mem` (MiB), `node`, `billing`, `gres/gpu`, `gres/gpu:a100`. */
export type Tres = ReadonlyMap<string, number>;

export type PreemptMode = "off" | "cancel" | "requeue" | "suspend";

/** The limits that associations and QOS both have. One that is not set is absent. */
export interface Limits {
  readonly grpTres?: Tres;
  readonly grpTresMinutes?: Tres;
  readonly grpTresRunMinutes?: Tres;
  readonly grpJobs?: number;
  readonly grpJobsAccrue?: number;
  readonly grpSubmitJobs?: number;
  readonly grpWallSeconds?: number;
  readonly maxTresPerJob?: Tres;
  readonly maxTresPerNode?: Tres;
  readonly maxTresMinutesPerJob?: Tres;
  readonly maxWallSeconds?: number;
}

export interface AssociationLimits extends Limits {
  readonly maxJobs?: number;
  readonly maxJobsAccrue?: number;
  readonly maxSubmitJobs?: number;
}

export interface QosLimits extends Limits {
  readonly maxTresPerUser?: Tres;
  readonly maxJobsPerUser?: number;
  readonly maxJobsAccruePerUser?: number;
  readonly maxSubmitJobsPerUser?: number;
  readonly maxTresPerAccount?: Tres;
  readonly maxJobsPerAccount?: number;
  readonly maxJobsAccruePerAccount?: number;
  readonly maxSubmitJobsPerAccount?: number;
}

/** An account, or a user in an account. */
export interface Association {
  readonly account: string;
  /** Absent for the account itself. */
  readonly user: string | undefined;
  readonly partition: string | undefined;
  /** Index into the site's associations. Only `root` has none. */
  readonly parent: number | undefined;
  readonly shares: number | "parent";
  readonly priority: number;
  readonly limits: AssociationLimits;
  /** Decayed billing seconds at date 0. An account's includes that of its children. */
  readonly initialUsage: number;
}

export interface Qos {
  readonly name: string;
  readonly priority: number;
  readonly usageFactor: number;
  /** The names of those whose jobs it may preempt. */
  readonly preempts: readonly string[];
  /** Absent where it is the cluster's. */
  readonly preemptMode: PreemptMode | undefined;
  readonly preemptExemptSeconds: number | undefined;
  readonly graceSeconds: number;
  /** In lower case, such as `overpartqos`, `noreserve` and `denyonlimit`. */
  readonly flags: ReadonlySet<string>;
  readonly limits: QosLimits;
}

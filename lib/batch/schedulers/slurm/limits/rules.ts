/** The limits that a QOS or an association can set, and Slurm's reason for a job that each holds. */

import type { AssociationLimits, QosLimits } from "../../../site/limits.ts";

/** What a limit counts. The last three look at one job alone. */
export type Measure =
  | "running"
  | "minutes left"
  | "minutes used"
  | "submitted"
  | "accruing"
  | "job"
  | "job's node"
  | "job's minutes";

export interface Rule {
  readonly key: keyof (QosLimits & AssociationLimits);
  readonly measure: Measure;
  /** `*` stands for the resource. */
  readonly reason: string;
  /** A QOS counts some limits for each user or account apart. */
  readonly per?: "user" | "account";
  /** The limit of a QOS that overrides it, if that has another name. */
  readonly yieldsTo?: keyof QosLimits;
}

function sharedRules(owner: "QOS" | "Assoc"): Rule[] {
  return [
    { key: "grpJobs", measure: "running", reason: `${owner}GrpJobsLimit` },
    { key: "grpTres", measure: "running", reason: `${owner}Grp*Limit` },
    { key: "grpTresRunMinutes", measure: "minutes left", reason: `${owner}Grp*RunMinutesLimit` },
    { key: "grpTresMinutes", measure: "minutes used", reason: `${owner}Grp*MinutesLimit` },
    { key: "grpWallSeconds", measure: "minutes used", reason: `${owner}GrpWallLimit` },
    { key: "grpSubmitJobs", measure: "submitted", reason: `${owner}GrpSubmitJobsLimit` },
    { key: "grpJobsAccrue", measure: "accruing", reason: "" },
    { key: "maxTresPerJob", measure: "job", reason: `${owner}Max*PerJobLimit` },
    { key: "maxTresPerNode", measure: "job's node", reason: `${owner}Max*PerNode` },
    {
      key: "maxTresMinutesPerJob",
      measure: "job's minutes",
      reason: `${owner}Max*MinutesPerJobLimit`,
    },
    {
      key: "maxWallSeconds",
      measure: "job's minutes",
      reason: `${owner}MaxWallDurationPerJobLimit`,
    },
  ];
}

export const QOS_RULES: readonly Rule[] = [
  ...sharedRules("QOS"),
  { key: "maxJobsPerUser", measure: "running", per: "user", reason: "QOSMaxJobsPerUserLimit" },
  { key: "maxTresPerUser", measure: "running", per: "user", reason: "QOSMax*PerUserLimit" },
  { key: "maxJobsPerAccount", measure: "running", per: "account", reason: "MaxJobsPerAccount" },
  { key: "maxTresPerAccount", measure: "running", per: "account", reason: "Max*PerAccount" },
  {
    key: "maxSubmitJobsPerUser",
    measure: "submitted",
    per: "user",
    reason: "QOSMaxSubmitJobPerUserLimit",
  },
  {
    key: "maxSubmitJobsPerAccount",
    measure: "submitted",
    per: "account",
    reason: "MaxSubmitJobsPerAccount",
  },
  { key: "maxJobsAccruePerUser", measure: "accruing", per: "user", reason: "" },
  { key: "maxJobsAccruePerAccount", measure: "accruing", per: "account", reason: "" },
];

export const ASSOCIATION_RULES: readonly Rule[] = [
  ...sharedRules("Assoc"),
  { key: "maxJobs", measure: "running", yieldsTo: "maxJobsPerUser", reason: "AssocMaxJobsLimit" },
  {
    key: "maxSubmitJobs",
    measure: "submitted",
    yieldsTo: "maxSubmitJobsPerUser",
    reason: "AssocMaxSubmitJobLimit",
  },
  { key: "maxJobsAccrue", measure: "accruing", yieldsTo: "maxJobsAccruePerUser", reason: "" },
];

const RESOURCE_WORDS = new Map([["cpu", "Cpu"], ["mem", "Mem"], ["node", "Node"], [
  "billing",
  "Billing",
]]);

export function reasonOf(rule: Rule, resource: string): string {
  return rule.reason.replace("*", RESOURCE_WORDS.get(resource) ?? "GRES");
}

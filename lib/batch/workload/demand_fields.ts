/** What a job of a JSON workload asks for besides hosts, and who submits it. */

import { suggestion } from "../../base/mod.ts";
import { type Demand, ONE_CORE, type Submission } from "./demand.ts";
import { Fields } from "./fields.ts";
import type { JsonObject } from "./model.ts";

const DEMAND_KEYS = [
  "tasks",
  "cores_per_task",
  "memory_per_host",
  "memory_per_core",
  "gpus_per_host",
  "gpus_per_task",
  "gpu_type",
  "features",
  "exclusive",
];

/** The job's `demand`, which spreads over exactly `hostCount` hosts. */
export function readDemand<Key>(job: Fields<Key>, hostCount: number): Demand | undefined {
  const fields = Fields.ofOne(
    job.json.demand,
    `has a "demand" that`,
    (causeAndFix, path) => job.fault(causeAndFix, "demand", ...path),
  );
  if (fields === undefined) return undefined;
  for (const key of Object.keys(fields.json).filter((key) => !DEMAND_KEYS.includes(key))) {
    const fix = suggestion(key, DEMAND_KEYS) || `: use ${DEMAND_KEYS.join(", ")}`;
    fields.fault(`has the unknown field "${key}"${fix}`, key);
  }
  const { exclusive = false } = fields.json;
  if (typeof exclusive !== "boolean") fields.refuse("exclusive", "true or false");
  return {
    ...ONE_CORE,
    tasks: fields.count("tasks", hostCount, hostCount),
    coresPerTask: fields.count("cores_per_task", 1, 1),
    minHosts: hostCount,
    maxHosts: hostCount,
    memoryPerHost: fields.count("memory_per_host", 0, 0),
    memoryPerCore: fields.count("memory_per_core", 0, 0),
    gpusPerHost: fields.count("gpus_per_host", 0, 0),
    gpusPerTask: fields.count("gpus_per_task", 0, 0),
    gpuType: fields.text("gpu_type", ""),
    features: fields.text("features", ""),
    isExclusive: exclusive === true,
  };
}

/** A workload may have had such fields for its own use, so one that is no name is passed over. */
export function readSubmission(
  { user, account, partition, qos }: JsonObject,
): Submission | undefined {
  if ((user ?? account ?? partition ?? qos) === undefined) return undefined;
  return {
    user: nameIn(user),
    account: nameIn(account),
    partition: nameIn(partition),
    qos: nameIn(qos),
  };
}

function nameIn(value: unknown): string | undefined {
  return typeof value === "string" || typeof value === "number" ? `${value}` : undefined;
}

/** One job, from its description. */

import { readDemand, readSubmission } from "./demand_fields.ts";
import { type Fields, isAmount, isCount, shown } from "./fields.ts";
import type { JobSpec, Profile, Workload } from "./model.ts";
import { leavesOf } from "./profiles.ts";
import { readRecovery } from "./recovery.ts";

const RANK_MAPPING = "smpi_ranks_to_hosts_mapping";

/** The job's id without the workload's name, which it may have been written with. */
export function readShortId<Key>(fields: Fields<Key>, workloadName: string): string | undefined {
  const { id } = fields.json;
  if (Number.isSafeInteger(id)) return String(id);
  if (typeof id === "string") {
    const mark = id.indexOf("!");
    const isFull = mark === workloadName.length && id.startsWith(workloadName);
    const shortId = isFull ? id.slice(mark + 1) : id;
    if (shortId !== "" && !shortId.includes("!")) return shortId;
  }
  fields.refuse("id", 'a whole number of 15 digits at most, or a text with no "!"');
}

/** Without an id or a profile, the other fields are still checked. */
export function readJob<Key>(
  fields: Fields<Key>,
  workload: Workload,
  shortId: string | undefined,
  profile: Profile | undefined,
): JobSpec | undefined {
  // Fields that are right, as nearly all are, need no slow look-up by name.
  const { json } = fields, { subtime, res } = json;
  const submitDate = isAmount(subtime) ? subtime : fields.amount("subtime");
  const hostCount = isCount(res, 1) ? res : fields.count("res", 1);
  const walltimeSeconds = readWalltime(fields);
  const executorsByRank = json[RANK_MAPPING] === undefined
    ? undefined
    : readRankMapping(fields, hostCount);
  const demand = json.demand === undefined ? undefined : readDemand(fields, hostCount);
  if (shortId === undefined || profile === undefined) return undefined;
  if (profile.kind !== "delay" && profile.kind !== "homogeneous" && res === hostCount) {
    for (const leaf of leavesOf(profile)) checkFit(fields, leaf, hostCount, executorsByRank);
  }
  const id = `${workload.name}!${shortId}`;
  const job = {
    workload,
    id,
    shortId,
    submitDate,
    hostCount,
    walltimeSeconds,
    profile,
    executorsByRank,
    json,
  };
  const submission = readSubmission(json), recovery = readRecovery(fields);
  return demand || submission || recovery ? { ...job, demand, submission, recovery } : job;
}

function readWalltime<Key>(fields: Fields<Key>): number {
  const { walltime = -1 } = fields.json;
  if (isAmount(walltime) && walltime > 0) return walltime;
  if (walltime !== -1) fields.refuse("walltime", "a finite number above 0, or -1 for none");
  return Infinity;
}

function readRankMapping<Key>(
  fields: Fields<Key>,
  hostCount: number,
): readonly number[] | undefined {
  const executors = fields.list(RANK_MAPPING);
  const rank = executors.findIndex((executor) => !isCount(executor, 0) || executor >= hostCount);
  if (rank >= 0) {
    const fix = `give a whole number from 0 to ${hostCount - 1}, since "res" is ${hostCount}`;
    fields.fault(`maps rank ${rank} to ${shown(executors[rank])}: ${fix}`, RANK_MAPPING, rank);
  }
  return executors.length === 0 ? undefined : executors as readonly number[];
}

function checkFit<Key>(
  fields: Fields<Key>,
  leaf: Profile,
  hostCount: number,
  executorsByRank: readonly number[] | undefined,
): void {
  if (leaf.kind === "parallel" && leaf.flops.length !== hostCount) {
    const size = `its profile ${shown(leaf.name)} has ${leaf.flops.length} executors`;
    fields.fault(`has ${hostCount} as "res", but ${size}: make them equal`, "res");
  }
  if (executorsByRank === undefined || (leaf.kind !== "mpi" && leaf.kind !== "usage")) return;
  const rankCount = leaf.kind === "mpi" ? leaf.rankCount : leaf.phasesByRank.length;
  if (executorsByRank.length === rankCount) return;
  const size = `the trace of its profile ${shown(leaf.name)} has ${rankCount}`;
  fields.fault(`maps ${executorsByRank.length} ranks, but ${size}: map each once`, RANK_MAPPING);
}

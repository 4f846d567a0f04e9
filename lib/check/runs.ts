/** Has `replay` and `batch` themselves judge a faultless file, so that `check` agrees with them. */

import { IdSet, InputError, NO_DEBUG_LOG, VerdictError } from "../base/mod.ts";
import {
  type BatchOptions,
  BatchSimulation,
  isTask,
  type JobSpec,
  leavesOf,
  noScheduler,
  placementFault,
  prepareBatch,
  Results,
  Site,
  type World,
} from "../batch/mod.ts";
import { driveSync } from "../kernel/mod.ts";
import { prepareReplay, type ReplayOptions } from "../mpi/mod.ts";
import type { CheckOptions, FileKind } from "./api.ts";

export interface RunFiles {
  readonly path: string;
  readonly platform: string;
  readonly hostfile: string | undefined;
}

/** The files have been read once already, with their warnings. */
const SILENCE = { warn() {}, debugLog: NO_DEBUG_LOG };

/** Throws the `InputError` that would stop a run of this file. */
export function checkRun(kind: FileKind, files: RunFiles, options: CheckOptions): void {
  const { path, platform, hostfile } = files;
  const { files: _, cfg, ...forLogs } = options;
  const { dialect, assume, masterHost, addRoleToHosts, energy, sgCfg } = options;
  const forBatch = { platform, dialect, assume, masterHost, addRoleToHosts, energy, sgCfg };
  if (kind === "trace" || kind === "trace list" || kind === "recording") {
    checkReplay({ platform, trace: path, hostfile, cfg, dialect, assume });
  } else if (kind === "log") checkBatch({ ...forLogs, platform, workloads: [path] });
  else if (kind === "workload") checkBatch({ ...forBatch, workloads: [path] });
  else if (kind === "workflow") checkBatch({ ...forBatch, workflows: [path] });
  else if (kind === "events") {
    checkBatch({ ...forBatch, events: [path], forwardUnknownEvents: options.forwardUnknownEvents });
  }
}

/** Which routes and hosts a trace needs shows only as its collectives unfold. */
function checkReplay(options: ReplayOptions): void {
  try {
    driveSync(prepareReplay(options).open(SILENCE));
  } catch (error) {
    if (!(error instanceof VerdictError)) throw error;
    throw new InputError(`The replay fails:\n${error.message}`, { file: options.trace });
  }
}

function checkBatch(options: BatchOptions): void {
  const { world, scenario } = prepareBatch(options).open(SILENCE).inputs;
  new BatchSimulation(world, scenario, noScheduler(), new Results(world, scenario));
  world.timing.checkControlRoutes?.();
  for (const { jobs } of scenario.workloads) {
    const working = jobs.filter(({ profile }) => profile.kind !== "delay");
    const alike = Map.groupBy(working, ({ hostCount, profile }) => `${hostCount} ${profile.name}`);
    for (const [job] of alike.values()) placeOnFirstHosts(job!, world);
  }
}

function placeOnFirstHosts(job: JobSpec, { resources, tasks }: World): void {
  const placement = { hosts: IdSet.range(0, job.hostCount) };
  // The first hosts need not be those that suit a demand.
  const fault = placementFault({ ...job, demand: undefined }, placement, resources);
  if (fault === undefined) {
    const site = new Site(placement, resources);
    for (const task of leavesOf(job.profile).filter(isTask)) {
      site.describe(tasks.newWork(), task, undefined);
    }
  } else if (resources.storageCount === 0) {
    // With storage hosts, a scheduler's storage_mapping may mend it.
    throw new InputError(
      `Job "${job.shortId}" cannot run: ${fault}`,
      job.workload.placeOfJob?.(job),
    );
  }
}

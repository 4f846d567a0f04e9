/** Has `replay` and `batch` themselves judge a faultless file, so that `check` agrees with them. */

import { InputError, VerdictError } from "../base/errors.ts";
import { IdSet } from "../base/collections/id_set.ts";
import { pathToMaster } from "../batch/batsim4/wire.ts";
import { isTask, placementFault } from "../batch/execution/placement.ts";
import { Site } from "../batch/execution/work.ts";
import { Results } from "../batch/output/results.ts";
import { noScheduler } from "../batch/schedulers/no_scheduler.ts";
import type { World } from "../batch/setup.ts";
import { BatchSimulation } from "../batch/simulation.ts";
import type { JobSpec } from "../batch/workload/model.ts";
import { leavesOf } from "../batch/workload/profiles.ts";
import { Replay } from "../mpi/replay.ts";
import * as run from "../batch/run.ts";
import { INPUT_OPTIONS, readBatchOptions } from "./options/batch.ts";
import type { FileKind } from "../check/kinds.ts";
import type { Arguments, Option } from "./command.ts";
import { LOG_OPTIONS } from "./options/logs.ts";
import { readTraceHints } from "./options/traces.ts";

const BATCH_FLAGS = ["master-host", "add-role-to-hosts", "energy", "sg-cfg"];

/** The flags of a run that decide whether it is refused. */
export const RUN_OPTIONS: readonly Option[] = [
  { name: "cfg", value: "KEY:VALUE", repeatable: true, help: "a setting of prony replay" },
  ...INPUT_OPTIONS.filter(({ name }) => BATCH_FLAGS.includes(name)),
];

export interface RunFiles {
  readonly path: string;
  readonly platform: string;
  readonly hostfile: string | undefined;
}

/** The files have been read once already, with their warnings. */
const silence = () => undefined;

/** Throws the `InputError` that would stop a run of this file. */
export function checkRun(kind: FileKind, files: RunFiles, args: Arguments): void {
  if (kind === "platform" || kind === "hostfile") return;
  if (kind === "trace" || kind === "trace list") return replay(files, args);
  const given = new Map([
    ["platform", [files.platform]],
    [kind === "log" ? "workload" : kind, [files.path]],
  ]);
  if (kind !== "log") { for (const { name } of LOG_OPTIONS) given.set(name, []); }
  prepareBatch(overridden(args, given));
}

/** Which routes and hosts a trace needs shows only as its collectives unfold. */
function replay({ path: trace, platform, hostfile }: RunFiles, args: Arguments): void {
  const options = { ...readTraceHints(args), trace, platform, hostfile, cfg: args.values("cfg") };
  const run = new Replay(options, { warn: silence, debugLog: silence });
  try {
    run.kernel.run();
    run.conclude();
  } catch (error) {
    if (!(error instanceof VerdictError)) throw error;
    throw new InputError(`The replay fails:\n${error.message}`, { file: trace });
  } finally {
    run.close();
  }
}

function prepareBatch(args: Arguments): void {
  const { world, scenario } = run.prepareBatch(readBatchOptions(args))
    .open({ warn: silence, debugLog: silence }).inputs;
  new BatchSimulation(world, scenario, noScheduler(), new Results(world, scenario));
  // Any host may have to report the end of a job.
  const { platformHosts, computeCount } = world.resources;
  if (world.kernel.countsDown) {
    for (const host of platformHosts.subarray(0, computeCount)) pathToMaster(world, host);
  }
  for (const { jobs } of scenario.workloads) {
    const working = jobs.filter(({ profile }) => profile.kind !== "delay");
    const alike = Map.groupBy(working, ({ hostCount, profile }) => `${hostCount} ${profile.name}`);
    for (const [job] of alike.values()) placeOnFirstHosts(job!, world);
  }
}

function placeOnFirstHosts(job: JobSpec, { resources, tasks }: World): void {
  const placement = { hosts: IdSet.range(0, job.hostCount) };
  const fault = placementFault(job, placement, resources);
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

/** `args` without its operands, and with other values for some flags. */
function overridden(args: Arguments, given: ReadonlyMap<string, readonly string[]>): Arguments {
  const values = (name: string) => given.get(name) ?? args.values(name);
  return {
    operands: [],
    has: (name) => given.has(name) ? values(name).length > 0 : args.has(name),
    value: (name) => values(name).at(-1),
    values,
  };
}

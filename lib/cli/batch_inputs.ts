/** From the flags of `prony batch` to all that it simulates. Reads files and writes none. */

import type { DebugLog } from "../base/debug_log.ts";
import { InputError, type Warn } from "../base/errors.ts";
import { readInputText } from "../base/io/input.ts";
import type { RealWaits } from "../batch/logs/real_waits.ts";
import type { Rules } from "../batch/messages.ts";
import type { Scenario, World } from "../batch/setup.ts";
import { readWorkflow } from "../batch/workload/dax.ts";
import { readExternalEvents } from "../batch/workload/events.ts";
import type { Workload } from "../batch/workload/model.ts";
import { createWorld } from "../batch/world.ts";
import { BatchWorkloads } from "./batch_workloads.ts";
import type { Arguments } from "./command.ts";
import { openSanitizer } from "./options/sanitizer.ts";
import { readTraceHints } from "./options/traces.ts";
import { wholeNumber } from "./options/values.ts";

export interface BatchInputs {
  readonly world: World;
  readonly scenario: Scenario;
  /** The files that the flags name, and the traces that their profiles name. */
  readonly files: readonly string[];
  /** What to print about the logs among the workloads. */
  readonly logAccount: string;
  readonly realWaits: RealWaits | undefined;
}

interface WorkflowSource {
  readonly file: string;
  readonly name: string;
  readonly startDate: number;
}

export function readBatchInputs(args: Arguments, warn: Warn, debugLog: DebugLog): BatchInputs {
  checkCombination(args);
  const hostLimit = wholeNumber(args, "mmax", 0);
  const workflowJobLimit = wholeNumber(args, "workflow-jobs-limit", 0) || Infinity;
  const sources = workflowSources(args), rules = readRules(args);

  const read = new BatchWorkloads(args, warn);
  const workloads = read.workloads
    .map((workload) => args.has("no-sched") ? allAtDateZero(workload) : workload);
  const workflows = sources.map(({ file, name, startDate }) => readWorkflow(file, name, startDate));
  const eventLists = args.values("events")
    .map((file) => readExternalEvents(file, { forwardsUnknown: rules.forwardsUnknownEvents }));
  const settings = {
    platformFile: args.value("platform"),
    hostCount: read.hostCount,
    masterHost: args.value("master-host"),
    roles: [...args.values("add-role-to-hosts")],
    computeLimit: computeLimitOf(hostLimit, args.has("mmax-workload") ? workloads : []),
    energy: rules.energy,
    repeatsCharge: !args.has("no-repeated-charge"),
    simgridSettings: [...args.values("sg-cfg")],
    traceHints: readTraceHints(args),
    sanitizer: openSanitizer(args, warn),
  };
  const ignoresBeyondLastWorkflow = args.has("ignore-beyond-last-workflow");
  const world = createWorld(settings, warn, debugLog);
  return {
    world,
    logAccount: read.account(world.resources.computeCount),
    realWaits: read.realWaits,
    scenario: {
      rules,
      workloads,
      workflows,
      workflowJobLimit,
      ignoresBeyondLastWorkflow,
      eventLists,
    },
    files: [
      ...["platform", "workload", "events", "sched-cfg-file"].flatMap((flag) => args.values(flag)),
      ...sources.map(({ file }) => file),
      ...traceFilesOf(workloads),
    ],
  };
}

/** Without a scheduler Batsim starts every job at date 0, whatever its `subtime`. */
function allAtDateZero(workload: Workload): Workload {
  // A log's job has its `json` as a getter, which spreading leaves out.
  const jobs = workload.jobs.map((job) => ({ ...job, json: job.json, submitDate: 0 }));
  return { ...workload, jobs };
}

function checkCombination(args: Arguments): void {
  if (args.operands.length > 0) {
    throw new InputError(
      `Unexpected word "${args.operands[0]}": put a flag before each file, such as -w WORKLOAD`,
    );
  }
  for (const [one, other] of [["platform", "hosts"], ["sched-cfg", "sched-cfg-file"]] as const) {
    if (args.has(one) && args.has(other)) {
      throw new InputError(`Cannot use both --${one} and --${other}: keep one`);
    }
  }
  if (args.has("enable-profile-reuse") && !args.has("enable-dynamic-jobs")) {
    throw new InputError("--enable-profile-reuse is for dynamic jobs: add --enable-dynamic-jobs");
  }
}

function readRules(args: Arguments): Rules {
  const configFile = args.value("sched-cfg-file");
  return {
    energy: args.has("energy"),
    computeSharing: args.has("enable-compute-sharing") || args.has("no-sched"),
    storageSharing: !args.has("disable-storage-sharing"),
    dynamicJobs: args.has("enable-dynamic-jobs"),
    acknowledgesDynamicJobs: args.has("acknowledge-dynamic-jobs"),
    profileReuse: args.has("enable-profile-reuse"),
    forwardsProfiles: args.has("forward-profiles-on-submission"),
    forwardsUnknownEvents: args.has("forward-unknown-events") && args.has("events"),
    schedulerConfig: configFile === undefined
      ? args.value("sched-cfg") ?? ""
      : readInputText(configFile, "scheduler's configuration"),
  };
}

function workflowSources(args: Arguments): WorkflowSource[] {
  const sources = args.values("workflow")
    .map((file, at) => ({ file, name: `wf${at}`, startDate: 0 }));
  const words = args.values("workflow-start");
  for (let at = 0; 2 * at < words.length; at++) {
    const date = words[2 * at + 1]!, startDate = date.trim() === "" ? NaN : Number(date);
    if (!(startDate >= 0 && startDate < Infinity)) {
      throw new InputError(`--workflow-start takes a file and seconds from 0 up, not "${date}"`);
    }
    sources.push({ file: words[2 * at]!, name: `wfc${at}`, startDate });
  }
  return sources;
}

/** The smaller of the two limits. For both, 0 means none. */
function computeLimitOf(hostLimit = 0, workloads: readonly Workload[]): number | undefined {
  const largest = Math.max(0, ...workloads.map(({ hostCount }) => hostCount));
  const limit = Math.min(hostLimit || Infinity, largest || Infinity);
  return limit === Infinity ? undefined : limit;
}

function traceFilesOf(workloads: readonly Workload[]): Set<string> {
  const paths = new Set<string>();
  for (const { profiles } of workloads) {
    profiles.forEach((profile) => {
      if ("files" in profile) { for (const { path } of profile.files) paths.add(path); }
    });
  }
  return paths;
}

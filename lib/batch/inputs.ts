/** From the options of a batch run to all that it simulates. Reads files and writes none. */

import { readInputText } from "../base/io/mod.ts";
import { inputsOf, isText, type Warn } from "../base/mod.ts";
import { sanitizerOf, type Surroundings } from "../kernel/mod.ts";
import { qualifyProfiles } from "./batsim5/profile_names.ts";
import { BATCH_TYPES, type BatchOptions, isGiven } from "./options.ts";
import { defaultRecoveryOf, failureLawOf } from "./failures/options.ts";
import type { Rules } from "./messages.ts";
import { resampled } from "./replication/resampling.ts";
import { withShuffledTies } from "./replication/ties.ts";
import type { Scenario, World } from "./setup.ts";
import { readWorkflow } from "./workload/dax.ts";
import { readExternalEvents } from "./workload/events.ts";
import type { Workload } from "./workload/model.ts";
import { createWorld } from "./world.ts";
import { BatchWorkloads, type JobSource } from "./workloads.ts";

export interface BatchInputs extends Pick<JobSource, "hasLog" | "calendar"> {
  readonly world: World;
  readonly scenario: Scenario;
  /** The workloads as their files have them, whatever the seed or the load. */
  readonly unchanged: readonly Workload[];
  /** The files that the options name, and the traces that their profiles name. */
  readonly files: readonly string[];
  /** Those of `files` that lie in the site's folder, or that its configuration includes. */
  readonly siteFiles: readonly string[];
  /** What to print about the logs among the workloads. */
  readonly logAccount: string;
}

/** The code for sites, which `loadBatch` loads only for a run that may need it. */
export type Sites = typeof import("./site/mod.ts");

/** What the caller will show of a run. */
export interface Audience {
  /** It shows no summary and no account of the logs, so what matters in them is a warning. */
  readonly isQuiet?: boolean;
  /** Receives the exchange with the scheduler, line by line. */
  readonly transcribe?: (text: string) => void;
}

export function readBatchInputs(
  options: BatchOptions,
  surroundings: Surroundings,
  { isQuiet = false, transcribe }: Audience = {},
  sites?: Sites,
): BatchInputs {
  const { warn, debugLog } = surroundings;
  const rules = readRules(options), isTranscribed = Boolean(transcribe);
  const read: JobSource = sites?.readJobs(options, warn, isTranscribed) ??
    new BatchWorkloads(options, warn, isTranscribed);
  const workloads = arranged(read.workloads, options, warn);
  const workflows = workflowSources(options)
    .map(({ file, name, startDate }) => readWorkflow(file, name, startDate));
  const eventLists = (options.events ?? [])
    .map((file, at) =>
      readExternalEvents(file, {
        forwardsUnknown: rules.forwardsUnknownEvents,
        listName: options.batsim === 5 ? `ee${at}` : undefined,
      })
    );
  if (options.batsim === 5) qualifyProfiles(workloads);
  const mmax = computeLimitOf(options.mmax, options.mmaxWorkload ? workloads : []);
  const sanitizer = sanitizerOf(options, surroundings);
  const sized = { ...options, hosts: read.hostCount, mmax };
  const world = createWorld(sized, warn, debugLog, sanitizer, read.site?.nodes);
  const site = read.site ??
    (options.scheduler === "slurm"
      ? sites?.plainSite(world.resources, read, options, warn)
      : undefined);
  return {
    world,
    logAccount: read.account(world.resources.computeCount, isQuiet),
    siteFiles: read.files ?? [],
    unchanged: read.unchanged ?? read.workloads,
    hasLog: read.hasLog,
    calendar: read.calendar,
    scenario: {
      rules,
      workloads,
      site,
      workflows,
      workflowJobLimit: options.workflowJobsLimit || Infinity,
      ignoresBeyondLastWorkflow: options.ignoreBeyondLastWorkflow ?? false,
      eventLists,
      failureLaw: failureLawOf(options),
      recovery: defaultRecoveryOf(options),
    },
    files: [
      ...inputsOf(options, BATCH_TYPES),
      ...read.files ?? [],
      ...world.platform.profileFiles,
      ...traceFilesOf(workloads),
    ],
  };
}

/** The jobs that this run submits, in their order. */
function arranged(
  workloads: readonly Workload[],
  { resample, noSched, seed = 0 }: BatchOptions,
  warn: Warn,
): readonly Workload[] {
  if (resample) workloads = resampled(workloads, seed, warn);
  if (noSched) workloads = workloads.map(allAtDateZero);
  return seed === 0 ? workloads : withShuffledTies(workloads, seed);
}

/** Without a scheduler Batsim starts every job at date 0, whatever its `subtime`. */
function allAtDateZero(workload: Workload): Workload {
  // A log's job has its `json` as a getter, which spreading leaves out.
  const jobs = workload.jobs.map((job) => ({ ...job, json: job.json, submitDate: 0 }));
  return { ...workload, jobs };
}

function readRules(options: BatchOptions): Rules {
  const { schedCfg = "", schedCfgFile } = options;
  return {
    seed: options.seed,
    energy: isGiven(options.energy),
    computeSharing: isGiven(options.enableComputeSharing || options.noSched),
    storageSharing: !options.disableStorageSharing,
    dynamicJobs: isGiven(options.enableDynamicJobs),
    acknowledgesDynamicJobs: isGiven(options.acknowledgeDynamicJobs),
    profileReuse: isGiven(options.enableProfileReuse),
    forwardsProfiles: isGiven(options.forwardProfilesOnSubmission),
    forwardsUnknownEvents: isGiven(options.forwardUnknownEvents && options.events),
    // Batsim 5 sends the file as bytes, and a pipe can be read only once.
    schedulerConfig: schedCfgFile && options.batsim !== 5
      ? readInputText(schedCfgFile, "scheduler's configuration")
      : schedCfg,
  };
}

/** Batsim numbers the workflows that have a start date apart from the others. */
function workflowSources({ workflows = [] }: BatchOptions) {
  return [
    ...workflows.filter(isText).map((file, at) => ({ file, name: `wf${at}`, startDate: 0 })),
    ...workflows.filter((it) => typeof it !== "string")
      .map(({ file, start }, at) => ({ file, name: `wfc${at}`, startDate: start })),
  ];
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

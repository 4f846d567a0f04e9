/** What `prony check` does with the inputs of `prony batch`. */

import { duration, InputError, type Place, plural } from "../base/mod.ts";
import { readInputBytes } from "../base/io/mod.ts";
import {
  accountOf,
  assignRoles,
  type CountedRows,
  readExternalEvents,
  readSiteLog,
  readWorkflow,
  readWorkload,
} from "../batch/mod.ts";
import { Census, openTrace } from "../mpi/mod.ts";
import type { Checking } from "./simgrid.ts";

/** Finding the line of a job takes time. */
const LARGE_JOBS_LISTED = 10;

export function checkWorkload(checking: Checking): void {
  const { path, faults, warn, describe, options: { dialect, assume } } = checking;
  const { jobs, profiles, hostCount, placeOfJob } = readWorkload(path, "w0", warn, faults.add);
  if (faults.count === 0) {
    describe("jobs", `${jobs.length}`);
    if (jobs.length > 0) {
      describe("submitted", span(jobs.map((job) => job.submitDate), duration));
      describe("hosts per job", span(jobs.map((job) => job.hostCount), String));
    }
    const types = Map.groupBy(profiles.values(), ({ json }) => json.type);
    describe(
      "profiles",
      [...types].map(([type, all]) => `${all.length} ${type}`).join(", ") || "0",
    );
    describe("nb_res", `${hostCount}`);
  }
  checkSizes(checking, jobs, (job) => [`Job "${job.shortId}"`, placeOfJob?.(job)]);
  const lists = profiles.values().flatMap((it) => it.kind === "mpi" ? [it.traceList] : []);
  for (const list of new Set(lists)) {
    const trace = openTrace(list, {
      dialect,
      assume,
      listRelative: true,
      warn,
      onFault: faults.add,
    });
    try {
      new Census(trace);
    } finally {
      trace.close();
    }
  }
}

export function checkWorkflow(checking: Checking): void {
  const { path, faults, describe } = checking;
  const { roots, taskCount } = readWorkflow(path, "wf0", 0, faults.add);
  if (faults.count > 0) return;
  const tasks = new Set(roots);
  for (const task of tasks) for (const child of task.children) tasks.add(child);
  describe("tasks", `${taskCount}, of which ${roots.length} can start at once`);
  checkSizes(checking, [...tasks], (task) => [`Task "${task.profile.name.slice("wf0_".length)}"`]);
}

export function checkEvents(checking: Checking): void {
  const { path, faults, describe, options } = checking;
  const forwardsUnknown = options.forwardUnknownEvents ?? false;
  const events = readExternalEvents(path, { forwardsUnknown }, faults.add);
  if (faults.count === 0) {
    const kinds = [...Map.groupBy(events, ({ kind }) => kind)];
    describe("events", kinds.map(([kind, all]) => `${all.length} ${kind}`).join(", "));
    describe("dates", span(events.map(({ date }) => date), duration));
  }
  const idCount = countHosts(checking)?.all ?? Infinity;
  for (const event of events) {
    if (event.kind === "other" || event.hosts.last! < idCount) continue;
    const cause = `This event names host ${event.hosts.last}, which the platform lacks`;
    faults.add(new InputError(`${cause}: use ids from 0 to ${idCount - 1}`, event.place));
  }
}

export function checkLog(checking: Checking): void {
  const { path: file, describe, options } = checking;
  const log = readSiteLog(readInputBytes(file, "log"), file, options);
  if (log === undefined) return checkWorkload(checking);
  checkRows(checking, log);
  describe("format", log.format);
  for (const [label, text] of accountOf(log)) describe(label!, text!);
  checkSizes(checking, log.rows, ({ id, line }) => [`Job "${id}"`, { file, line }]);
}

export function checkRows({ faults }: Checking, { file, ledger }: CountedRows): void {
  for (const { count, reason, example: { line } } of ledger.entries("unreadable")) {
    const rows = count === 1 ? "this row" : `this row and ${count - 1} more like it`;
    faults.add(new InputError(`Cannot read ${rows}: ${reason}; mend or remove it`, { file, line }));
  }
}

function checkSizes<Job extends { readonly hostCount: number }>(
  checking: Checking,
  jobs: readonly Job[],
  identify: (job: Job) => [subject: string, place?: Place],
): void {
  const { path: file, faults } = checking, limit = countHosts(checking)?.compute ?? Infinity;
  const large = jobs.filter(({ hostCount }) => hostCount > limit);
  const fix = `${checking.platform?.file} has ${plural(limit, "compute host")}: ` +
    "ask for fewer, or use a larger platform";
  for (const job of large.slice(0, LARGE_JOBS_LISTED)) {
    const [subject, place = { file }] = identify(job);
    faults.add(new InputError(`${subject} asks for ${job.hostCount} hosts, but ${fix}`, place));
  }
  if (large.length <= LARGE_JOBS_LISTED) return;
  faults.add(new InputError(`In all, ${large.length} jobs are too large, as ${fix}`, { file }));
}

/** A fault in the roles is left to `checkRun`. */
function countHosts(
  { platform, options, warn }: Checking,
): { compute: number; all: number } | undefined {
  if (platform === undefined) return undefined;
  const { hostCount } = platform, order = new Int32Array(hostCount).map((_, host) => host);
  try {
    const { computeCount, storageCount } = assignRoles(platform, order, options, warn);
    return { compute: computeCount, all: computeCount + storageCount };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { compute: hostCount - 1, all: hostCount - 1 };
  }
}

function span(values: readonly number[], format: (value: number) => string): string {
  const least = values.reduce((one, other) => Math.min(one, other));
  const most = values.reduce((one, other) => Math.max(one, other));
  return least === most ? format(least) : `${format(least)} to ${format(most)}`;
}

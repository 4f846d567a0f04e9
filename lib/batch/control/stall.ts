/** The report on a simulation that cannot reach its end. */

import { plural, VerdictError } from "../../base/mod.ts";
import { type Finding, formatFinding } from "../../sanitizer/mod.ts";
import type { Context } from "./context.ts";
import type { TrackedJob } from "./job.ts";
import { formatDate, nameHosts } from "./wording.ts";
import type { WorkflowFeed } from "./workflow_feed.ts";

const MOST_JOBS_SHOWN = 20;

interface Stall {
  readonly date: number;
  readonly cause: string;
  /** Who waits, and for what. */
  readonly waits: readonly string[];
  /** The deadlock among the MPI ranks of a job, if there is one. */
  readonly deadlock: Finding | undefined;
}

export class StallError extends VerdictError {
  constructor(readonly stall: Stall) {
    const { date, cause, waits, deadlock } = stall;
    const text = [`Stall at ${formatDate(date)}: ${cause}`, ...waits].join("\n  ");
    super(deadlock === undefined ? text : `${text}\n${formatFinding(deadlock)}`);
  }
}

/** @param isDry Whether no event is left, so that the jobs that run will never end. */
export function listWaits(
  context: Context,
  workflows: readonly WorkflowFeed[],
  isDry: boolean,
): string[] {
  const jobs = [...context.registry], waiting = jobs.filter((job) => job.isWaiting);
  const running = jobs.filter(({ state }) => state === "RUNNING");
  const waits = [
    ...listJobs(running, "running", (job) => describeRunning(job, isDry)),
    ...listJobs(waiting, "waiting", (job) => describeWaiting(job, context)),
  ];
  for (const { workflow: { workload, taskCount }, submittedCount, isWaiting } of workflows) {
    if (!isWaiting || submittedCount === taskCount) continue;
    waits.push(
      `workflow ${workload.name} waits for its jobs to end, with ${submittedCount} of ` +
        `${taskCount} tasks submitted`,
    );
  }
  if (context.registry.isOpen) {
    const isBatsim5 = context.rules.registersFreely;
    const event = isBatsim5 ? "FinishRegistrationEvent" : "NOTIFY registration_finished";
    waits.push(`the simulation waits for the scheduler to send ${event}`);
  }
  if (waiting.length > 0) waits.push(describeHosts(context));
  return waits;
}

/** The MPI deadlock of the first job that has one. Call it only once no event is left. */
export function firstDeadlock({ registry }: Context): Finding | undefined {
  return Iterator.from(registry).map(({ execution }) => execution?.deadlock()).find(Boolean);
}

function listJobs(
  jobs: readonly TrackedJob[],
  state: string,
  describe: (job: TrackedJob) => string,
): string[] {
  const lines = jobs.slice(0, MOST_JOBS_SHOWN).map((job) => `job ${job.id} ${describe(job)}`);
  const hiddenCount = jobs.length - lines.length;
  return hiddenCount > 0 ? [...lines, `and ${hiddenCount} more ${state}`] : lines;
}

function describeRunning({ hosts, startDate, execution }: TrackedJob, isDry: boolean): string {
  const since = `since ${formatDate(startDate)}`;
  const why = isDry ? `, and ${execution?.whyStuck()}` : "";
  return execution === undefined
    ? `is declared running ${since}, and waits for a CHANGE_JOB_STATE that ends it`
    : `runs on ${nameHosts(hosts)} ${since}${why}`;
}

function describeWaiting({ job, arrivalDate }: TrackedJob, { world }: Context): string {
  const { hostCount } = job, { computeCount } = world.resources;
  const hint = hostCount > computeCount ? `, but there are only ${computeCount}: reject it` : "";
  return `waits since ${formatDate(arrivalDate)} for the scheduler to give it ` +
    `${plural(hostCount, "host")}${hint}`;
}

function describeHosts({ hosts }: Context): string {
  const { idle, computing, sleeping, unavailable, switchingOn, switchingOff } = hosts.counts();
  const switching = switchingOn + switchingOff;
  const parts = Object.entries({ computing, sleeping, unavailable, switching })
    .filter(([, count]) => count > 0).map(([state, count]) => `, ${count} ${state}`);
  return `compute hosts: ${idle} idle${parts.join("")}`;
}

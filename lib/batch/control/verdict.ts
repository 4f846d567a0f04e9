/** Turns a decision that breaks a rule into the sanitizer's report. */

import { type FindingName, SanitizerError, type Site } from "../../sanitizer/mod.ts";
import type { Decision } from "../messages.ts";
import type { World } from "../setup.ts";
import type { Context } from "./context.ts";
import { describeDecision, IllegalDecision, RULES } from "./illegal.ts";
import type { TrackedJob } from "./job.ts";
import type { Registry } from "./registry.ts";
import { formatDate, nameHosts } from "./wording.ts";

export class IllegalDecisionError extends SanitizerError {
  /**
   * @param decision None if the reply itself is at fault.
   * @param jobs The job that the decision is about comes first.
   */
  constructor(
    world: World,
    decision: Decision | undefined,
    readonly illegal: IllegalDecision,
    jobs: TrackedJob[],
  ) {
    const date = world.kernel.now;
    const subject = decision === undefined ? "the reply's now" : describeDecision(decision);
    const detail = [
      `Illegal decision at ${formatDate(date)}: ${subject}: ${illegal.found}`,
      `Rule: ${RULES[illegal.rule]}`,
      ...jobs.flatMap(historyLines),
    ].join("\n");
    const host = world.platform.hostName(world.resources.masterHost), frames = decision?.frames;
    super([{
      name: nameOf(decision, illegal),
      detail,
      operation: { who: "the scheduler", what: `sends ${subject}`, host, date, frames },
      earlier: jobs.flatMap((job) => earlierSites(world, job, host)),
      created: jobs.slice(0, 1).flatMap((job) => creationSites(job, host)),
    }]);
  }
}

export function judge(
  { world, registry }: Context,
  decision: Decision,
  illegal: IllegalDecision,
): IllegalDecisionError {
  const named = "jobId" in decision ? registry.find(decision.jobId) : undefined;
  const jobs = new Set(named === undefined ? illegal.jobs : [named, ...illegal.jobs]);
  return new IllegalDecisionError(world, decision, illegal, [...jobs]);
}

export function badDate(world: World, decision: Decision | undefined, date: number): Error {
  const illegal = new IllegalDecision("bad-date", `its date is ${date}`);
  return new IllegalDecisionError(world, decision, illegal, []);
}

/** Remembers where a legal decision was taken, for the report on a later one. */
export function keepFrames(registry: Registry, decision: Decision): void {
  const keep = (id: string, moment: keyof NonNullable<TrackedJob["frames"]>) => {
    (registry.get(id).frames ??= {})[moment] ??= decision.frames;
  };
  if (decision.type === "register-job") keep(decision.jobId, "creation");
  else if (decision.type === "kill") {
    const killed = decision.jobIds.filter((id) => registry.get(id).state === "COMPLETED_KILLED");
    for (const id of killed) keep(id, "end");
  } else if (
    decision.type === "execute" || decision.type === "reject" || decision.type === "change-state"
  ) keep(decision.jobId, startsJob(decision) ? "start" : "end");
}

function startsJob(decision: Decision): boolean {
  return decision.type === "execute" ||
    (decision.type === "change-state" && decision.state === "RUNNING");
}

/** A job that has run and ended has given back its hosts and its activities. */
function nameOf(
  decision: Decision | undefined,
  { rule, jobs: [job] }: IllegalDecision,
): FindingName {
  if (!decision || rule !== "job-state" || !job?.state.startsWith("COMPLETED")) {
    return "illegal-decision";
  }
  const endsJob = decision.type === "reject" ||
    (decision.type === "change-state" && /^(COMPLETED_|REJECTED$)/.test(decision.state));
  return endsJob ? "double-release" : "use-after-release";
}

function historyLines(job: TrackedJob): string[] {
  const entries = job.history();
  return [
    `History of job ${job.id}:${entries.length === 0 ? " not submitted yet" : ""}`,
    ...entries.map(({ date, what }) => `  ${formatDate(date)}  ${what}`),
  ];
}

/** A job's end and its start, as far as they have happened. */
function earlierSites({ resources }: World, job: TrackedJob, masterHost: string): Site[] {
  const { hosts, state, frames } = job, who = `job ${job.id}`;
  const host = hosts.size > 0 ? resources.nameOf(hosts.first!) : masterHost;
  const release = hosts.size > 0 ? ` and released ${nameHosts(hosts)}` : "";
  const end = state === "REJECTED" ? "was previously rejected" : `previously ended${release}`;
  const start = hosts.size > 0 ? `started on ${nameHosts(hosts)}` : "was declared running";
  return [
    { who, what: end, host, date: job.finishDate, frames: frames?.end },
    { who, what: start, host, date: job.startDate, frames: frames?.start },
  ].filter(({ date }) => !Number.isNaN(date));
}

function creationSites({ job, arrivalDate, isDynamic, frames }: TrackedJob, host: string): Site[] {
  const place = isDynamic ? undefined : job.workload.placeOfJob?.(job);
  const hasArrived = !Number.isNaN(arrivalDate);
  return [{
    who: `job ${job.id}`,
    what: hasArrived ? `was created by its ${isDynamic ? "registration" : "submission"}` : "is due",
    host,
    date: hasArrived ? arrivalDate : job.submitDate,
    frames: place === undefined ? frames?.creation : [{ ...place, name: "workload" }],
  }];
}

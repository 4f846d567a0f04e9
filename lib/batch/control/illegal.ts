/** What a scheduler may not decide. */

import type { Decision } from "../messages.ts";
import { fullName } from "../workload/dynamic.ts";
import type { TrackedJob } from "./job.ts";
import { formatDate } from "./wording.ts";

export const RULES = {
  "unknown-job": "a decision names a job that exists",
  "job-state": "a decision suits the state of its job",
  "unknown-host": "a decision names at least one host, and only hosts that exist",
  "unavailable-host": "a job starts only on available hosts",
  "sleeping-host": "a job starts only on hosts that are awake",
  "busy-host": "without sharing, a host runs one job at a time",
  "full-host": "the shares of a host add up to no more than it has",
  "placement": "a job's hosts suit its res and its profile",
  "past-wake-up": "a wake-up is not dated before the request that it answers",
  "bad-date": "a date is a finite number",
  "power-state": "a host switches only between the power states that it has",
  "busy-sleep": "only hosts without jobs go to sleep",
  "needs-energy": "energy is read, and in Batsim 4 a power state set, only if energy is counted",
  "periodic": "each periodic call, and each probe, has an id of its own",
  "registration": "jobs and profiles are registered with --enable-dynamic-jobs, before " +
    "registration_finished",
  "description": "a new job or profile is valid, and its name is free",
} as const;

export type Rule = keyof typeof RULES;

const PROTOCOL_NAMES: Partial<Record<Decision["type"], string>> = {
  "execute": "EXECUTE_JOB",
  "reject": "REJECT_JOB",
  "kill": "KILL_JOB",
  "call-later": "CALL_ME_LATER",
  "set-pstate": "SET_RESOURCE_STATE",
  "register-profile": "REGISTER_PROFILE",
  "register-job": "REGISTER_JOB",
  "set-metadata": "SET_JOB_METADATA",
  "change-state": "CHANGE_JOB_STATE",
  "job-message": "TO_JOB_MSG",
  "query-energy": "QUERY",
  "finish-registration": "NOTIFY registration_finished",
  "continue-registration": "NOTIFY continue_registration",
};

/** Thrown by the part that finds a rule broken. The controller adds the decision and the date. */
export class IllegalDecision extends Error {
  /**
   * @param found What was asked for, against what is the case.
   * @param jobs The jobs that have a part in the fault, besides the one that the decision names.
   */
  constructor(
    readonly rule: Rule,
    readonly found: string,
    readonly jobs: readonly TrackedJob[] = [],
  ) {
    super(found);
  }
}

/** Words a decision for a report, such as `EXECUTE_JOB w0!1 on hosts 0-3`. */
export function describeDecision(decision: Decision): string {
  const words = [decision.name ?? PROTOCOL_NAMES[decision.type]];
  if ("id" in decision && decision.id !== undefined) words.push(decision.id);
  if ("jobId" in decision) words.push(decision.jobId);
  if ("jobIds" in decision) words.push(decision.jobIds.join(" "));
  if ("profileName" in decision) words.push(fullName(decision.workloadName, decision.profileName));
  if ("pstate" in decision) words.push(`to ${decision.pstate}`);
  if ("state" in decision) words.push(`to ${decision.state}`);
  if ("hosts" in decision) words.push(`on hosts "${decision.hosts}"`);
  if ("wakeDate" in decision) words.push(`for ${formatDate(decision.wakeDate)}`);
  return words.join(" ");
}

/** Turns the rows of a log into a workload. */

import { resolve } from "@std/path";
import type { Place } from "../../base/mod.ts";
import type { Demand, Submission } from "../workload/demand.ts";
import type { JobSpec, JsonObject, Profile, Workload } from "../workload/model.ts";
import type { Row } from "./model.ts";
import { roundedToMicroseconds } from "./rules.ts";

/** `origin` is the log's date that becomes 0. */
export function workloadOfRows(
  rows: readonly Row[],
  origin: number,
  { name, file, hostCount }: { name: string; file: string; hostCount: number },
): Workload {
  const jobs: JobSpec[] = [], profiles = new Map<string, Profile>();
  const placeOfJob = (job: JobSpec): Place => ({ file, line: (job as LogJob).line });
  const workload = { name, file: resolve(file), hostCount, jobs, profiles, placeOfJob };
  // The key of a job that fails is negative.
  const profilesBySeconds = new Map<number, Profile>();
  for (const row of rows) {
    const seconds = roundedToMicroseconds(row.runSeconds);
    const key = row.hasFailed ? -seconds : seconds;
    let profile = profilesBySeconds.get(key);
    if (profile === undefined) {
      profile = busyDelay(seconds, row.hasFailed ? 1 : 0);
      profilesBySeconds.set(key, profile);
      profiles.set(profile.name, profile);
    }
    jobs.push(new LogJob(workload, row, roundedToMicroseconds(row.submitDate - origin), profile));
  }
  return workload;
}

/** The profile of a log's job, which keeps its hosts at full power. */
export function busyDelay(seconds: number, returnCode: number): Profile {
  const name = `delay_${seconds}${returnCode === 0 ? "" : "_failed"}`;
  const json = { type: "delay", delay: seconds, ...returnCode !== 0 && { ret: returnCode } };
  return { name, returnCode, json, kind: "delay", seconds, isBusy: true };
}

/** There may be millions, so it makes its description only for who asks. */
class LogJob implements JobSpec {
  readonly id: string;
  readonly shortId: string;
  readonly hostCount: number;
  readonly submission: Submission | undefined;
  readonly demand: Demand | undefined;
  readonly walltimeSeconds: number;
  readonly overrunSeconds: number | undefined;
  readonly logWaitSeconds: number;
  readonly line: number;

  constructor(
    readonly workload: Workload,
    row: Row,
    readonly submitDate: number,
    readonly profile: Profile,
  ) {
    this.shortId = String(row.id);
    this.id = `${workload.name}!${this.shortId}`;
    this.hostCount = row.hostCount;
    this.submission = row.submission;
    this.walltimeSeconds = row.limitSeconds;
    this.demand = row.demand;
    this.overrunSeconds = row.overrunSeconds;
    this.logWaitSeconds = row.waitSeconds;
    this.line = row.line;
  }

  get executorsByRank(): undefined {
    return undefined;
  }

  get json(): JsonObject {
    const { shortId } = this;
    return {
      id: /^(0|[1-9]\d{0,14})$/.test(shortId) ? Number(shortId) : shortId,
      subtime: this.submitDate,
      res: this.hostCount,
      walltime: this.walltimeSeconds,
      profile: this.profile.name,
    };
  }
}

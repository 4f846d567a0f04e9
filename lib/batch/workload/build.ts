/** From a workload's description in Batsim's layout, wherever it came from, to a `Workload`. */

import { isObject } from "../../base/formats/mod.ts";
import { type Collection, Fields, type ReportFault, shown } from "./fields.ts";
import { readJob, readShortId } from "./jobs.ts";
import type { JobSpec, Profile, Workload } from "./model.ts";
import { partsOf, ProfileReader } from "./profiles.ts";

interface WorkloadOrigin {
  readonly name: string;
  /** An absolute path, from whose folder the paths of traces start. */
  readonly file: string | undefined;
  readonly report: ReportFault;
  readonly warn: ReportFault;
  readonly placeOfJob?: Workload["placeOfJob"];
}

/** `json` holds `nb_res`, `jobs` and `profiles`. */
export function buildWorkload(
  json: unknown,
  { name, file, report, warn, placeOfJob }: WorkloadOrigin,
): Workload {
  const fields = Fields.ofOne(json, "The workload", report);
  const hostCount = fields?.count("nb_res", 1) ?? 1;
  const jobDescriptions = fields?.list("jobs") ?? [];
  const descriptions = fields?.object("profiles") ?? {};
  const reader = new ProfileReader({ descriptions, file, report, warn });
  const profiles = new Map<string, Profile>(), unusedProfiles = new Map<string, Profile>();
  const jobs: JobSpec[] = [];
  const workload = { name, file, hostCount, jobs, profiles, unusedProfiles, placeOfJob };

  readJobs(jobDescriptions, workload, reader, jobs);
  const order = fields?.json.keep_order === true ? byDate : bySubmission;
  if (!jobs.every((job, index) => index === 0 || order(jobs[index - 1]!, job) <= 0)) {
    jobs.sort(order);
  }
  const profileNames = Object.keys(descriptions);
  // In a long log, jobs name every profile.
  if (profileNames.length === profiles.size) return workload;
  for (const profileName of profileNames) {
    const profile = profiles.get(profileName) ?? reader.read(profileName);
    if (profile === undefined) continue;
    if (!profiles.has(profileName)) unusedProfiles.set(profileName, profile);
    if (profile.contents) { for (const part of partsOf(profile)) profiles.set(part.name, part); }
  }
  for (const profileName of unusedProfiles.keys()) {
    if (profiles.has(profileName)) unusedProfiles.delete(profileName);
  }
  return workload;
}

function readJobs(
  descriptions: readonly unknown[],
  workload: Workload,
  reader: ProfileReader,
  jobs: JobSpec[],
): void {
  const collection: Collection<number> = {
    report: reader.report,
    pathOf: (index) => ["jobs", index],
    subjectOf(index) {
      const description = descriptions[index], id = isObject(description) && description.id;
      const hasName = typeof id === "string" || typeof id === "number";
      return hasName ? `Job ${shown(id)}` : `Entry ${index + 1} of "jobs"`;
    },
  };
  const ids = new SeenIds(jobs);
  for (let index = 0; index < descriptions.length; index++) {
    const fields = Fields.of(descriptions[index], collection, index);
    if (fields === undefined) continue;
    const shortId = readShortId(fields, workload.name);
    if (shortId !== undefined && !ids.add(fields.json.id, shortId)) {
      fields.fault("has the id of an earlier job: give each job its own", "id");
    }
    const job = readJob(fields, workload, shortId, profileOf(fields, workload, reader));
    if (job !== undefined) jobs.push(job);
  }
}

function profileOf(
  fields: Fields<number>,
  { profiles }: Workload,
  reader: ProfileReader,
): Profile | undefined {
  const name = fields.json.profile;
  if (name === undefined) return void fields.refuse("profile", "the name of a profile");
  let profile = profiles.get(name as string);
  if (profile !== undefined) return profile;
  profile = reader.part(fields, name, "profile");
  if (profile !== undefined) profiles.set(profile.name, profile);
  return profile;
}

/** Ids that are rising numbers, as in most files, are known to differ without being stored. */
class SeenIds {
  #lastNumber = -Infinity;
  #shortIds: Set<string> | undefined;

  constructor(private readonly earlierJobs: readonly JobSpec[]) {}

  /** Returns whether the id is new. */
  add(written: unknown, shortId: string): boolean {
    if (this.#shortIds === undefined && typeof written === "number" && written > this.#lastNumber) {
      this.#lastNumber = written;
      return true;
    }
    const shortIds = this.#shortIds ??= new Set(this.earlierJobs.map((job) => job.shortId));
    return shortIds.size < shortIds.add(shortId).size;
  }
}

function byDate(one: JobSpec, other: JobSpec): number {
  return one.submitDate - other.submitDate;
}

function bySubmission(one: JobSpec, other: JobSpec): number {
  return byDate(one, other) || (one.shortId < other.shortId ? -1 : 1);
}

/** Workloads, profiles and jobs that come into being during a run. Their faults have no place. */

import { InputError } from "../../base/mod.ts";
import { Fields, shown, throwFault } from "./fields.ts";
import { readJob, readShortId } from "./jobs.ts";
import type { JobSpec, JsonObject, Profile, Workflow, WorkflowTask, Workload } from "./model.ts";
import { partsOf, ProfileReader } from "./profiles.ts";

export function createWorkload(name: string): Workload {
  return { name, file: undefined, hostCount: 0, jobs: [], profiles: new Map() };
}

export function findProfile(workload: Workload, name: string): Profile | undefined {
  return workload.profiles.get(name) ?? workload.unusedProfiles?.get(name);
}

/** A profile's name with its workload's in front. In a run of Batsim 5 every name has that. */
export function fullName(workloadName: string, name: string): string {
  return name.includes("!") ? name : `${workloadName}!${name}`;
}

/** Finds a profile that a job or a sequence names. */
export type FindProfile = (name: string) => Profile | undefined;

function readerOf(
  workload: Workload,
  descriptions: JsonObject,
  findEarlier: FindProfile = (name) => findProfile(workload, name),
): ProfileReader {
  const { file } = workload;
  return new ProfileReader({ descriptions, findEarlier, file, report: throwFault, warn: () => {} });
}

/** A name that is in use may be registered again only with the same description. */
export function registerProfile(workload: Workload, name: string, json: JsonObject): Profile {
  const profile = readerOf(workload, { [name]: json }).read(name)!;
  const namesake = workload.profiles.get(name) ?? profile;
  if (namesake !== profile) checkAlike(workload, name, namesake.json, profile.json);
  workload.profiles.set(name, namesake);
  return namesake;
}

function checkAlike(workload: Workload, name: string, one: JsonObject, other: JsonObject): void {
  if (JSON.stringify(one) === JSON.stringify(other)) return;
  throw new InputError(
    `Workload ${workload.name} already has a different profile ${shown(name)}: choose another name`,
  );
}

/** Takes the place of a step that is still to come, while the rest of its sequence is checked. */
const STAND_IN: Profile = { name: "", returnCode: 0, json: {}, kind: "delay", seconds: 0 };

/** Registers one workload's profiles in any order. Steps must be known only when a job needs them. */
export class ProfileRegistrar {
  /** By name: the descriptions that named an unknown profile when they came. */
  readonly #unlinked: Record<string, JsonObject> = Object.create(null);

  constructor(
    private readonly workload: Workload,
    private readonly find: FindProfile = (name) => findProfile(workload, name),
  ) {}

  register(name: string, json: JsonObject): void {
    const { workload } = this, namesake = this.#unlinked[name];
    if (namesake !== undefined) return checkAlike(workload, name, namesake, json);
    let lacksPart = false;
    const profile = readerOf(workload, { [name]: json }, (partName) => {
      const part = this.find(partName);
      lacksPart ||= part === undefined;
      return part ?? STAND_IN;
    }).read(name)!;
    const earlier = workload.profiles.get(name);
    if (earlier !== undefined) checkAlike(workload, name, earlier.json, profile.json);
    else if (lacksPart) this.#unlinked[name] = json;
    else workload.profiles.set(name, profile);
  }

  /** Call it before a job uses the profile. Throws if one of its steps is still unknown. */
  link(name: string): void {
    if (!(name in this.#unlinked)) return;
    this.#enter(readerOf(this.workload, this.#unlinked, this.find).read(name)!);
  }

  #enter(profile: Profile): void {
    if (!(profile.name in this.#unlinked)) return;
    delete this.#unlinked[profile.name];
    this.workload.profiles.set(profile.name, profile);
    for (const part of partsOf(profile)) this.#enter(part);
  }
}

export function parseJob(
  workload: Workload,
  fullId: string,
  json: JsonObject,
  find: FindProfile = (name) => findProfile(workload, name),
): JobSpec {
  const subject = `Job ${shown(fullId)}`, fields = Fields.ofOne(json, subject, throwFault)!;
  const shortId = readShortId(Fields.ofOne({ id: fullId }, subject, throwFault)!, workload.name);
  if (fields.has("id") && readShortId(fields, workload.name) !== shortId) {
    fields.refuse("id", `${shown(shortId)} or ${shown(fullId)}`);
  }
  if (!fields.has("profile")) fields.refuse("profile", "the name of a profile");
  const profile = find(String(json.profile)) ??
    readerOf(workload, {}).part(fields, json.profile);
  return readJob(fields, workload, shortId, profile)!;
}

/** The job that a task becomes when it is the workflow's `number`th to be submitted, from 0. */
export function workflowJob(
  { workload }: Workflow,
  task: WorkflowTask,
  number: number,
  date: number,
): JobSpec {
  const { profile, hostCount, walltimeSeconds } = task;
  workload.profiles.set(profile.name, profile);
  const id = `${workload.name}!${number}`;
  return {
    workload,
    id,
    shortId: String(number),
    submitDate: date,
    hostCount,
    walltimeSeconds,
    profile,
    executorsByRank: undefined,
    json: { id, subtime: date, walltime: walltimeSeconds, res: hostCount, profile: profile.name },
  };
}

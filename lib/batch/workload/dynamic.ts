/** Workloads, profiles and jobs that come into being during a run. Their faults have no place. */

import { InputError } from "../../base/errors.ts";
import { Fields, shown, throwFault } from "./fields.ts";
import { readJob, readShortId } from "./jobs.ts";
import type { JobSpec, JsonObject, Profile, Workflow, WorkflowTask, Workload } from "./model.ts";
import { ProfileReader } from "./profiles.ts";

export function createWorkload(name: string): Workload {
  return { name, file: undefined, hostCount: 0, jobs: [], profiles: new Map() };
}

export function findProfile(workload: Workload, name: string): Profile | undefined {
  return workload.profiles.get(name) ?? workload.unusedProfiles?.get(name);
}

function readerOf(workload: Workload, descriptions: JsonObject): ProfileReader {
  const findEarlier = (name: string) => findProfile(workload, name);
  const { file } = workload;
  return new ProfileReader({ descriptions, findEarlier, file, report: throwFault, warn: () => {} });
}

/** A name that is in use may be registered again only with the same description. */
export function registerProfile(workload: Workload, name: string, json: JsonObject): Profile {
  const profile = readerOf(workload, { [name]: json }).read(name)!;
  const namesake = workload.profiles.get(name) ?? profile;
  if (namesake !== profile && JSON.stringify(namesake.json) !== JSON.stringify(profile.json)) {
    throw new InputError(
      `Workload ${workload.name} already has a different profile ${
        shown(name)
      }: choose another name`,
    );
  }
  workload.profiles.set(name, namesake);
  return namesake;
}

export function parseJob(workload: Workload, fullId: string, json: JsonObject): JobSpec {
  const collection = {
    report: throwFault,
    pathOf: () => [],
    subjectOf: () => `Job ${shown(fullId)}`,
  };
  const fields = Fields.of(json, collection, "")!;
  const shortId = readShortId(Fields.of({ id: fullId }, collection, "")!, workload.name);
  if (fields.has("id") && readShortId(fields, workload.name) !== shortId) {
    fields.refuse("id", `${shown(shortId)} or ${shown(fullId)}`);
  }
  if (!fields.has("profile")) fields.refuse("profile", "the name of a profile");
  const profile = findProfile(workload, json.profile as string) ??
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

/** The workloads and jobs by name, with those that the scheduler adds. */

import { InputError, suggestion } from "../../base/mod.ts";
import type { IoJob } from "../messages.ts";
import type { Scenario } from "../setup.ts";
import {
  createWorkload,
  type FindProfile,
  findProfile,
  parseJob,
  ProfileRegistrar,
  registerProfile,
} from "../workload/dynamic.ts";
import type { JobSpec, JsonObject, Profile, Workload } from "../workload/model.ts";
import { leavesOf } from "../workload/profiles.ts";
import { Archive } from "./archive.ts";
import { IllegalDecision } from "./illegal.ts";
import { TrackedJob } from "./job.ts";

export class Registry implements Iterable<TrackedJob> {
  /** Whether the scheduler may still register jobs, which keeps the simulation from ending. */
  isOpen: boolean;

  /** By serial number: the job, or where the archive has it. */
  private readonly jobs: (TrackedJob | number)[] = [];
  private readonly specs: JobSpec[] = [];
  private readonly archive: Archive;
  /** Serial numbers by job id. A text is a costly key, so it is filled only when an id is sought. */
  private readonly serialsById = new Map<string, number>();
  private indexedCount = 0;
  private readonly workloadsByName = new Map<string, Workload>();
  private readonly registrars = new Map<Workload, ProfileRegistrar>();
  /** The workloads whose jobs are entered early. Any other job is entered at its submission. */
  private readonly enteredAhead = new Set<Workload>();
  /** The job profiles that are out of use, whose names a scheduler may register again. */
  private readonly spentProfiles = new Set<Profile>();
  private attemptLikeIds: Set<string> | undefined;

  constructor(private readonly scenario: Scenario) {
    this.archive = new Archive(scenario.workloads.reduce((sum, { jobs }) => sum + jobs.length, 0));
    this.isOpen = scenario.rules.dynamicJobs;
    for (const workload of scenario.workloads) this.workloadsByName.set(workload.name, workload);
    for (const { workload } of scenario.workflows) {
      this.workloadsByName.set(workload.name, workload);
    }
  }

  /** The jobs in the order of entry, with or without the closed ones. */
  [Symbol.iterator](): Iterator<TrackedJob> {
    return this.jobs.values().filter((job) => typeof job !== "number");
  }

  workloads(): Workload[] {
    return [...this.workloadsByName.values()];
  }

  enter(spec: JobSpec): TrackedJob {
    const entered = this.enteredAhead.size > 0 ? this.entered(spec.id) : undefined;
    if (entered !== undefined) return entered;
    const job = new TrackedJob(spec, this.jobs.length);
    this.jobs.push(job);
    this.specs.push(spec);
    return job;
  }

  at(serial: number): TrackedJob {
    const job = this.jobs[serial]!;
    if (typeof job !== "number") return job;
    return this.jobs[serial] = this.archive.restore(job, this.specs[serial]!, serial);
  }

  /** Finds a job by its id, even one whose submission is still to come. */
  find(id: string): TrackedJob | undefined {
    const job = this.entered(id);
    if (job !== undefined) return job;
    const workload = this.workloadsByName.get(workloadNameIn(id));
    if (workload === undefined || workload.jobs.length === 0) return undefined;
    if (this.enteredAhead.has(workload)) return undefined;
    this.enteredAhead.add(workload);
    for (const spec of workload.jobs) this.enter(spec);
    return this.entered(id);
  }

  get(id: string): TrackedJob {
    const job = this.find(id);
    if (job !== undefined) return job;
    const example = this.specs[0]?.id;
    const hint = id.includes("!") ? "" : `, write ids in full, like "${example ?? "w0!1"}"`;
    throw new IllegalDecision("unknown-job", `there is no job "${id}"${hint}`);
  }

  /** Whether a job has this id, or will have. The id has a "#", as few in a file do. */
  isTakenAttemptId(id: string): boolean {
    this.attemptLikeIds ??= new Set(
      this.scenario.workloads.flatMap(({ jobs }) =>
        jobs.filter(({ shortId }) => shortId.includes("#")).map(({ id }) => id)
      ),
    );
    return this.attemptLikeIds.has(id) ||
      this.scenario.rules.dynamicJobs && this.entered(id) !== undefined;
  }

  /** Archives a closed job. From then on, look the job up again before changing it. */
  noteClosed(job: TrackedJob): void {
    if (job.frames === undefined) this.jobs[job.serial] = this.archive.add(job);
    const { dynamicJobs, registersFreely, profileReuse } = this.scenario.rules;
    if (profileReuse || !(dynamicJobs || registersFreely)) return;
    const { profile } = job.job;
    this.spentProfiles.add(profile);
    if (registersFreely) { for (const leaf of leavesOf(profile)) this.spentProfiles.add(leaf); }
  }

  reopen(): void {
    this.checkEnabled();
    this.isOpen = true;
  }

  registerProfile(workloadName: string, name: string, json: JsonObject): void {
    this.checkOpen();
    const workload = this.workloadsByName.getOrInsertComputed(workloadName, createWorkload);
    const namesake = workload.profiles.get(name);
    if (namesake && this.spentProfiles.delete(namesake)) workload.profiles.delete(name);
    const registrar = this.registrars.getOrInsertComputed(
      workload,
      (it) => new ProfileRegistrar(it, this.finderFor(it)),
    );
    described(() => registrar.register(name, json));
  }

  /** Reads a job that the scheduler describes. It is not entered yet. */
  parseJob(id: string, json: JsonObject): JobSpec {
    this.checkOpen();
    const name = workloadNameIn(id), mayBeNew = this.scenario.rules.registersFreely && name !== "";
    if (mayBeNew) this.workloadsByName.getOrInsertComputed(name, createWorkload);
    const workload = this.workloadsByName.get(name);
    if (workload === undefined) {
      const known = [...this.workloadsByName.keys()].join(", ") || "none";
      throw new IllegalDecision(
        "description",
        `"${id}" is not WORKLOAD!JOB for a known workload (${known}), register a profile in a ` +
          `new workload first`,
      );
    }
    const profileName = String(json.profile);
    this.link(workload, profileName);
    this.link(this.ownerOf(profileName) ?? workload, profileName);
    const spec = described(() => parseJob(workload, id, json, this.finderFor(workload)));
    const workflow = this.scenario.workflows.find((each) => each.workload === workload);
    const isTask = /^(0|[1-9]\d*)$/.test(spec.shortId) &&
      Number(spec.shortId) < (workflow?.taskCount ?? 0);
    if (isTask || this.find(id)) {
      throw new IllegalDecision("description", `the id "${id}" is taken`);
    }
    return spec;
  }

  ioProfile({ workload }: JobSpec, { profileName, profile }: IoJob): Profile {
    this.link(workload, profileName);
    if (profile) return described(() => registerProfile(workload, profileName, profile));
    const known = findProfile(workload, profileName);
    if (known !== undefined) return known;
    const hint = suggestion(profileName, [...workload.profiles.keys()]) || ", describe it";
    throw new IllegalDecision(
      "description",
      `workload ${workload.name} has no profile "${profileName}" for the IO job${hint}`,
    );
  }

  /** The workload that the full name of a profile starts with. */
  private ownerOf(profileName: string): Workload | undefined {
    return this.workloadsByName.get(workloadNameIn(profileName));
  }

  private finderFor(workload: Workload): FindProfile {
    return (name) =>
      findProfile(workload, name) ?? findProfile(this.ownerOf(name) ?? workload, name);
  }

  private link(workload: Workload, profileName: string): void {
    described(() => this.registrars.get(workload)?.link(profileName));
  }

  private entered(id: string): TrackedJob | undefined {
    for (; this.indexedCount < this.specs.length; this.indexedCount++) {
      this.serialsById.set(this.specs[this.indexedCount]!.id, this.indexedCount);
    }
    const serial = this.serialsById.get(id);
    return serial === undefined ? undefined : this.at(serial);
  }

  private checkEnabled(): void {
    if (this.scenario.rules.dynamicJobs) return;
    throw new IllegalDecision("registration", "this run lacks --enable-dynamic-jobs");
  }

  private checkOpen(): void {
    if (this.scenario.rules.registersFreely) return;
    this.checkEnabled();
    if (this.isOpen) return;
    throw new IllegalDecision(
      "registration",
      "registration is finished, send continue_registration first",
    );
  }
}

function workloadNameIn(jobId: string): string {
  return jobId.slice(0, Math.max(0, jobId.indexOf("!")));
}

/** What would be bad input in a file is an illegal decision from a scheduler. */
function described<Value>(read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw error instanceof InputError ? new IllegalDecision("description", error.message) : error;
  }
}

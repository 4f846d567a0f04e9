/** The object that a scheduler holds. It turns calls into decisions, which the simulation judges. */

import { IdSet } from "../../base/mod.ts";
import { captureStack } from "../../sanitizer/mod.ts";
import { firstFit, wholeHosts } from "../allocation/fit.ts";
import type { Beginning, Decision, Rounding } from "../messages.ts";
import type { Allocation, Share } from "../workload/demand.ts";
import { readDemand, readSubmission } from "../workload/demand_fields.ts";
import { Fields } from "../workload/fields.ts";
import type { Workload } from "../workload/model.ts";
import type * as api from "./api.ts";
import {
  hostsArgument,
  isIndex,
  isIterable,
  jsonArgument,
  objectArgument,
  textArgument,
  wrongArgument,
} from "./arguments.ts";
import type { HostBook } from "./hosts.ts";
import { JobView, TrackedJob, type TrackedJobs } from "./jobs.ts";

/** What the cluster shares with the adapter and hides from the scheduler. */
export interface Session {
  now: number;
  /** The reply so far. There is none between two requests. */
  decisions: Decision[] | undefined;
  readonly hosts: HostBook;
  /** Whether each decision says where it was taken. */
  readonly keepsStacks: boolean;
  readonly round: Rounding;
  readonly jobs: TrackedJobs;
}

export function releaseHosts({ hosts }: Session, job: TrackedJob): void {
  if (job.holdsHosts) hosts.release(job);
  job.holdsHosts = false;
}

export class ClusterView implements api.Cluster {
  readonly options: api.Cluster["options"];
  readonly seed: number;
  readonly settings: api.ClusterSettings;
  readonly partitions: readonly api.HostPartition[];
  readonly #session: Session;
  readonly #workloads: readonly Workload[];
  #workloadViews: readonly api.WorkloadDescription[] | undefined;
  /** By `WORKLOAD!PROFILE`. */
  readonly #registeredProfiles = new Map<string, api.JsonFields>();

  constructor(
    session: Session,
    { rules, workloads, site }: Beginning,
    options: ReadonlyMap<string, string>,
  ) {
    this.#session = session;
    this.seed = rules.seed ?? 0;
    this.#workloads = workloads;
    this.partitions = Object.freeze(
      (site?.partitions ?? [])
        .map(({ name, nodes }) => Object.freeze({ name, hosts: IdSet.from(nodes) })),
    );
    this.options = Object.freeze(Object.setPrototypeOf(Object.fromEntries(options), null));
    const { energy, computeSharing, storageSharing, dynamicJobs } = rules;
    const { acknowledgesDynamicJobs, schedulerConfig } = rules;
    this.settings = Object.freeze({
      energy,
      computeSharing,
      storageSharing,
      dynamicJobs,
      acknowledgesDynamicJobs,
      schedulerConfig,
    });
  }

  get now(): number {
    return this.#session.now;
  }
  get workloads(): readonly api.WorkloadDescription[] {
    return this.#workloadViews ??= this.#workloads.map(({ name, file, profiles }) => {
      const entries = [...profiles].map(([name, { json }]) => [name, structuredClone(json)]);
      return { name, file, profiles: Object.fromEntries(entries) };
    });
  }
  get hosts(): readonly api.Host[] {
    return this.#session.hosts.views;
  }
  get computeHosts(): IdSet {
    return this.#session.hosts.compute;
  }
  get storageHosts(): IdSet {
    return this.#session.hosts.storage;
  }
  get freeHosts(): IdSet {
    return this.#session.hosts.free;
  }
  get vacantHosts(): IdSet {
    return this.#session.hosts.vacant;
  }
  get unavailableHosts(): IdSet {
    return this.#session.hosts.unavailable;
  }
  get sleepingHosts(): IdSet {
    return this.#session.hosts.sleeping;
  }
  get switchingHosts(): IdSet {
    return this.#session.hosts.switching;
  }

  freeOn(id: number): Share {
    if (!isIndex(id)) throw wrongArgument("freeOn", "a host id", id);
    return this.#session.hosts.freeOn(id);
  }

  fit(view: api.Job, given?: Iterable<number>): Allocation | undefined {
    const { demand, hostCount } = JobView.tracked("fit", view).description;
    const candidates = given === undefined
      ? hostsOfPartitions(this, view)
      : isIterable(given)
      ? [...given]
      : given;
    if (given !== undefined && !hostsArgument("fit", candidates).isSubsetOf(this.computeHosts)) {
      throw wrongArgument("fit", "ids of compute hosts", given);
    }
    return firstFit(demand ?? wholeHosts(hostCount), candidates, this.#session.hosts);
  }

  start(view: api.Job, given?: Iterable<number>, options?: api.StartOptions): void {
    const job = JobView.tracked("start", view), { id: jobId, hostCount } = job.description;
    const hosts = given === undefined
      ? this.freeHosts.lowest(hostCount)
      : hostsArgument("start", given);
    if (given === undefined && hosts.size < hostCount) {
      throw new RangeError(
        `cluster.start cannot choose hosts for job ${jobId}: it needs ${hostCount} and ` +
          `${hosts.size} are free, look at cluster.freeHosts.size first`,
      );
    }
    const serial = typeof job.key === "number" ? job.key : undefined;
    const decision: Decision = { date: this.now, type: "execute", jobId, serial, hosts };
    const placement = options === undefined ? undefined : startOptions(options);
    this.#decide(placement === undefined ? decision : { ...decision, ...placement });
    job.state = "RUNNING";
    job.hosts = hosts;
    job.shares = placement?.shares;
    job.startDate = this.now;
    job.holdsHosts = true;
    this.#session.hosts.occupy(job);
  }

  reject(view: api.Job): void {
    const job = JobView.tracked("reject", view), jobId = job.description.id;
    this.#decide({ date: this.now, type: "reject", jobId });
    job.state = "REJECTED";
    this.#session.jobs.delete(job);
  }

  kill(views: api.Job | Iterable<api.Job>): void {
    this.#kill("kill", views);
  }

  requeue(views: api.Job | Iterable<api.Job>): void {
    this.#kill("requeue", views);
  }

  suspend(views: api.Job | Iterable<api.Job>): void {
    this.#kill("suspend", views);
  }

  #kill(method: "kill" | "requeue" | "suspend", views: api.Job | Iterable<api.Job>): void {
    const jobs = (isIterable(views) ? [...views] : [views])
      .map((view) => JobView.tracked(method, view));
    if (jobs.length === 0) return;
    const jobIds = jobs.map((job) => job.description.id);
    this.#decide({
      date: this.now,
      type: "kill",
      jobIds,
      ...method !== "kill" && { requeues: true },
      ...method === "suspend" && { suspends: true },
    });
    for (const job of jobs) {
      releaseHosts(this.#session, job);
      if (job.wasKilled) continue;
      job.wasKilled = job.isBeingKilled = true;
      this.#session.jobs.add(job);
    }
  }

  callAt(date: number): void {
    if (!Number.isFinite(date)) throw wrongArgument("callAt", "a finite date in seconds", date);
    this.#decide({ date: this.now, type: "call-later", wakeDate: date });
  }

  spend(seconds: number): void {
    if (!Number.isFinite(seconds) || seconds < 0) {
      throw wrongArgument("spend", "a finite number of seconds from 0 up", seconds);
    }
    this.#reply();
    this.#session.now = this.#session.round(this.now + seconds);
  }

  setPstate(given: Iterable<number>, pstate: number): void {
    const hosts = hostsArgument("setPstate", given);
    if (!isIndex(pstate)) throw wrongArgument("setPstate", "the number of a power state", pstate);
    if (hosts.size === 0) return;
    this.#decide({ date: this.now, type: "set-pstate", hosts, pstate });
    this.#session.hosts.beginSwitch(hosts, pstate);
  }

  queryEnergy(): void {
    this.#decide({ date: this.now, type: "query-energy" });
  }

  setMetadata(view: api.Job, text: string): void {
    const jobId = JobView.tracked("setMetadata", view).description.id;
    const metadata = textArgument("setMetadata", "the metadata", text);
    this.#decide({ date: this.now, type: "set-metadata", jobId, metadata });
  }

  setJobState(view: api.Job, state: api.JobState): void {
    const job = JobView.tracked("setJobState", view);
    textArgument("setJobState", "the state", state);
    this.#decide({ date: this.now, type: "change-state", jobId: job.description.id, state });
    job.state = state;
  }

  sendMessage(view: api.Job, text: string): void {
    const jobId = JobView.tracked("sendMessage", view).description.id;
    const message = textArgument("sendMessage", "the message", text);
    this.#decide({ date: this.now, type: "job-message", jobId, message });
  }

  registerProfile(workloadName: string, profileName: string, fields: api.JsonFields): void {
    textArgument("registerProfile", "the workload's name", workloadName);
    textArgument("registerProfile", "the profile's name", profileName);
    const profile = jsonArgument("registerProfile", "the profile", fields);
    this.#decide({ date: this.now, type: "register-profile", workloadName, profileName, profile });
    this.#registeredProfiles.set(`${workloadName}!${profileName}`, profile);
  }

  registerJob(workloadName: string, given: api.JobFields): api.Job {
    textArgument("registerJob", "the workload's name", workloadName);
    const fields = { subtime: this.now, ...jsonArgument("registerJob", "the job", given) };
    const { id: shortId, res, profile, walltime = -1, subtime } = fields as api.JobFields;
    if (typeof shortId !== "string" && !Number.isInteger(shortId)) {
      throw wrongArgument("registerJob", `an "id" that is a string or a whole number`, shortId);
    }
    textArgument("registerJob", `the name of a "profile"`, profile);
    const id = `${workloadName}!${shortId}`;
    this.#decide({ date: this.now, type: "register-job", jobId: id, job: { ...fields, id } });
    const profileJson = this.#registeredProfiles.get(`${workloadName}!${profile}`) ??
      this.#workloads.find(({ name }) => name === workloadName)?.profiles.get(profile)?.json;
    const description = {
      id,
      workload: { name: workloadName },
      submitDate: subtime!,
      hostCount: res,
      // The simulation reports the faults of the description.
      demand: given.demand ? readDemand(Fields.ofOne(fields, "", () => {})!, res) : undefined,
      submission: readSubmission(fields),
      walltimeSeconds: walltime > 0 ? walltime : Infinity,
      profile: { name: profile, json: profileJson ?? {} },
      json: fields,
    };
    const job = new TrackedJob(description, id, this.#session.round);
    this.#session.jobs.add(job);
    return job.view;
  }

  finishRegistration(): void {
    this.#decide({ date: this.now, type: "finish-registration" });
  }

  continueRegistration(): void {
    this.#decide({ date: this.now, type: "continue-registration" });
  }

  #decide(decision: Decision): void {
    const { keepsStacks } = this.#session;
    const taken = keepsStacks ? { ...decision, frames: captureStack() } : decision;
    // Most replies hold one decision, and a first `push` would make room for 17.
    if (this.#reply().length === 0) this.#session.decisions = [taken];
    else this.#reply().push(taken);
  }

  #reply(): Decision[] {
    if (this.#session.decisions) return this.#session.decisions;
    throw new Error(
      "Cannot decide in onEnd, a timer or a promise: decide in another handler, and use " +
        "cluster.callAt to act later",
    );
  }
}

/** The hosts of the partitions that a job names, or all if the machine has none of them. */
export function hostsOfPartitions(cluster: api.Cluster, { submission }: api.Job): IdSet {
  const names = submission.partition?.split(",") ?? [];
  const named = cluster.partitions.filter(({ name }) => names.includes(name));
  return named.length === 0
    ? cluster.computeHosts
    : named.reduce((all, { hosts }) => all.union(hosts), IdSet.EMPTY);
}

type Placement = Pick<
  Decision & { type: "execute" },
  "shares" | "mapping" | "storageMapping" | "ioJob"
>;

function startOptions(given: unknown): Placement {
  const known = ["shares", "mapping", "storage", "io"];
  const { shares, mapping, storage, io } = objectArgument("start", "its options", given, known);
  if (mapping !== undefined && !(Array.isArray(mapping) && [...mapping].every(isIndex))) {
    throw wrongArgument("start", `"mapping" as an array of positions in its hosts`, mapping);
  }
  return {
    shares: shares === undefined ? undefined : sharesOf(shares),
    mapping: mapping && [...mapping],
    storageMapping: storage === undefined ? undefined : storageMapping(storage),
    ioJob: io === undefined ? undefined : ioJob(io),
  };
}

function sharesOf(given: unknown): readonly Share[] {
  const wrong = () =>
    wrongArgument("start", `"shares" as an array of whole { cores, memory, gpus }`, given);
  if (!Array.isArray(given)) throw wrong();
  return Object.freeze(Array.from(given, (share?: Partial<Share>) => {
    const { cores, memory = 0, gpus = 0 } = share ?? {};
    if (!(isIndex(cores) && isIndex(memory) && isIndex(gpus))) throw wrong();
    return Object.freeze({ cores, memory, gpus });
  }));
}

function storageMapping(given: unknown): Placement["storageMapping"] {
  return new Map(
    Object.entries(objectArgument("start", `"storage"`, given)).map(([label, id]) => {
      if (isIndex(id)) return [label, id];
      throw wrongArgument("start", `a host id for the storage label "${label}"`, id);
    }),
  );
}

function ioJob(given: unknown): Placement["ioJob"] {
  const known = ["hosts", "profileName", "profile"];
  const { hosts, profileName, profile } = objectArgument("start", `"io"`, given, known);
  return {
    hosts: hostsArgument("start", hosts),
    profileName: textArgument("start", `"io.profileName"`, profileName),
    profile: profile === undefined ? undefined : jsonArgument("start", `"io.profile"`, profile),
  };
}

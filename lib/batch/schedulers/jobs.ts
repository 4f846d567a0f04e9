/** A job as a scheduler knows it, which lags behind the simulation's record. */

import { IdSet } from "../../base/mod.ts";
import type { AboutJob, Rounding } from "../messages.ts";
import type { Demand, Share, Submission } from "../workload/demand.ts";
import type { JobSpec } from "../workload/model.ts";
import type { Job, JobState, JsonFields } from "./api.ts";
import { wrongArgument } from "./arguments.ts";

/** As much of a job as is known even before the simulation has heard of it. */
type JobDescription =
  & Pick<
    JobSpec,
    | "id"
    | "submitDate"
    | "hostCount"
    | "demand"
    | "submission"
    | "walltimeSeconds"
    | "json"
    | "earlier"
  >
  & {
    readonly workload: { readonly name: string };
    readonly profile: { readonly name: string; readonly json: JsonFields };
  };

export class TrackedJob {
  readonly view: Job;
  state: JobState = "SUBMITTED";
  hosts: IdSet = IdSet.EMPTY;
  shares: readonly Share[] | undefined = undefined;
  startDate: number | undefined = undefined;
  returnCode: number | undefined = undefined;
  isRequeued = false;
  holdsHosts = false;
  /** From the first `kill` to its answer. */
  isBeingKilled = false;
  wasKilled = false;

  readonly description: JobDescription;
  /** Its serial number, or its id if the scheduler registered it and so has not seen that. */
  readonly key: number | string;

  constructor(description: JobDescription, key: number | string, round: Rounding) {
    this.view = new JobView(this, round);
    this.description = description;
    this.key = key;
  }
}

/** The jobs of which an event may still come. */
export class TrackedJobs {
  readonly #bySerial: (TrackedJob | undefined)[] = [];
  readonly #byId = new Map<string, TrackedJob>();

  constructor(private readonly round: Rounding) {}

  /** The job that an event is about, which it may be the first to speak of. */
  track({ job: spec, serial }: AboutJob): TrackedJob {
    // No hole is left, which would make the array slow.
    while (this.#bySerial.length <= serial) this.#bySerial.push(undefined);
    const registered = this.#byId.size > 0 ? this.#byId.get(spec.id) : undefined;
    return this.#bySerial[serial] ?? registered ??
      (this.#bySerial[serial] = new TrackedJob(spec, serial, this.round));
  }

  add(job: TrackedJob): void {
    if (typeof job.key === "number") this.#bySerial[job.key] = job;
    else this.#byId.set(job.key, job);
  }

  delete({ key }: TrackedJob): void {
    if (typeof key === "number") this.#bySerial[key] = undefined;
    else this.#byId.delete(key);
  }
}

/** Shows a job and lets nothing be changed through it. */
export class JobView implements Job {
  readonly #job: TrackedJob;
  readonly #round: Rounding;
  #fields: JsonFields | undefined;
  #profile: JsonFields | undefined;

  constructor(job: TrackedJob, round: Rounding) {
    this.#job = job;
    this.#round = round;
  }

  /** What lies behind an argument of `cluster.method`. */
  static tracked(method: string, value: unknown): TrackedJob {
    if (typeof value === "object" && value !== null && #job in value) return value.#job;
    throw wrongArgument(method, "a job as onSubmitted or registerJob gave it", value);
  }

  get id(): string {
    return this.#job.description.id;
  }
  get workloadName(): string {
    return this.#job.description.workload.name;
  }
  get submitDate(): number {
    return this.#round(this.#job.description.submitDate);
  }
  get hostCount(): number {
    return this.#job.description.hostCount;
  }
  get demand(): Demand | undefined {
    return Object.freeze(this.#job.description.demand);
  }
  get submission(): Submission {
    return Object.freeze(this.#job.description.submission ?? {});
  }
  get walltime(): number {
    return this.#round(this.#job.description.walltimeSeconds);
  }
  get profileName(): string {
    return this.#job.description.profile.name;
  }
  get profile(): JsonFields {
    return this.#profile ??= structuredClone(this.#job.description.profile.json);
  }
  get fields(): JsonFields {
    return this.#fields ??= structuredClone(this.#job.description.json);
  }
  get state(): JobState {
    return this.#job.state;
  }
  get hosts(): IdSet {
    return this.#job.hosts;
  }
  get shares(): readonly Share[] | undefined {
    return this.#job.shares;
  }
  get startDate(): number | undefined {
    return this.#job.startDate;
  }
  get returnCode(): number | undefined {
    return this.#job.returnCode;
  }
  get isRequeued(): boolean {
    return this.#job.isRequeued;
  }
  get attempt(): number {
    return this.#job.description.earlier?.count ?? 0;
  }
  get firstId(): string {
    return this.#job.description.earlier?.first.id ?? this.id;
  }

  toString(): string {
    return this.id;
  }

  toJSON(): JsonFields {
    const { id, submitDate, hostCount, walltime, profileName, state, hosts, startDate } = this;
    return { id, submitDate, hostCount, walltime, profileName, state, hosts, startDate };
  }

  [Symbol.for("Deno.customInspect")](): string {
    return `Job ${Deno.inspect(this.toJSON(), { breakLength: Infinity })}`;
  }
}

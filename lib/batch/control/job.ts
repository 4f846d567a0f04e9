import { IdSet } from "../../base/mod.ts";
import type { Meter } from "../../models/mod.ts";
import type { Frames } from "../../sanitizer/mod.ts";
import type { Checkpoints } from "../execution/checkpoints.ts";
import type { Execution } from "../execution/execution.ts";
import type { FinalState } from "../messages.ts";
import type { Interruption, JobRecord } from "../observer.ts";
import type { Allocation } from "../workload/demand.ts";
import type { JobSpec } from "../workload/model.ts";
import { nameHosts } from "./wording.ts";

/** The states in which a job that has started can end. */
export const COMPLETED_STATES: readonly FinalState[] = [
  "COMPLETED_SUCCESSFULLY",
  "COMPLETED_FAILED",
  "COMPLETED_WALLTIME_REACHED",
  "COMPLETED_KILLED",
];

/** Whoever submitted a job and waits for its end. */
export interface JobOwner {
  jobClosed(job: TrackedJob): void;
}

/** One thing that happened to a job. */
interface HistoryEntry {
  readonly date: number;
  readonly what: string;
}

/** All that the controller knows of a job. A date is NaN until the thing has happened. */
export class TrackedJob implements JobRecord {
  state: JobRecord["state"] = "SUBMITTED";
  hosts: IdSet = IdSet.EMPTY;
  shares: Allocation["shares"] = undefined;
  /** When the controller learnt of the job, which may be later than its `submitDate`. */
  arrivalDate = NaN;
  startDate = NaN;
  finishDate = NaN;
  killRequestDate = NaN;
  returnCode = 0;
  metadata = "";
  hostJoules = 0;
  ownJoules = 0;
  /** Whether the scheduler registered the job. */
  isDynamic = false;
  owner: JobOwner | undefined = undefined;
  /** The job's execution while it runs. A job that was only declared to be running has none. */
  execution: Execution | undefined = undefined;
  checkpoints: Checkpoints | undefined = undefined;
  interruption: Interruption | undefined = undefined;
  meter: Meter | undefined = undefined;
  /** The messages that the scheduler sent the job before its start. */
  earlyMessages: string[] | undefined = undefined;
  /** Under `--sanitize`: the stack traces of a plug-in's decisions about the job. */
  frames: Partial<Record<"creation" | "start" | "end", Frames>> | undefined = undefined;

  constructor(readonly job: JobSpec, readonly serial: number) {}

  get id(): string {
    return this.job.id;
  }

  get isWaiting(): boolean {
    return this.state === "SUBMITTED" && !Number.isNaN(this.arrivalDate);
  }

  /** The job's state as the rest of a sentence that starts with "it". */
  describeState(): string {
    if (this.isWaiting) return "is waiting";
    if (this.state === "SUBMITTED") return `is not submitted until ${this.job.submitDate} s`;
    if (this.state === "RUNNING") return "is running";
    return this.state === "REJECTED" ? "was rejected" : `has ended as ${this.state}`;
  }

  history(): HistoryEntry[] {
    const { hostCount, profile } = this.job;
    const how = this.isDynamic ? "registered" : "submitted";
    const arrival = `${how} with res ${hostCount} and profile "${profile.name}"`;
    const start = this.hosts.size > 0 ? `started on ${nameHosts(this.hosts)}` : "declared running";
    const end = this.state === "REJECTED" ? "rejected" : `ended as ${this.state}`;
    return [
      { date: this.arrivalDate, what: arrival },
      { date: this.startDate, what: start },
      { date: this.killRequestDate, what: "named in a kill" },
      { date: this.finishDate, what: end },
    ].filter(({ date }) => !Number.isNaN(date)).sort((one, other) => one.date - other.date);
  }
}

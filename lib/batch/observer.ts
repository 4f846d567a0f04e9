/** What a batch simulation tells whoever keeps its results. Each call is about the present date. */

import type { IdSet } from "../base/mod.ts";
import type { FinalState } from "./messages.ts";
import type { Allocation } from "./workload/demand.ts";
import type { Bookmark, JobSpec } from "./workload/model.ts";

export interface JobRecord extends Allocation {
  readonly job: JobSpec;
  readonly state: "SUBMITTED" | "RUNNING" | FinalState;
  /** Empty until it starts. */
  readonly hosts: IdSet;
  readonly startDate: number;
  readonly finishDate: number;
  readonly metadata: string;
  /** With energy, once it has ended: all that its hosts used meanwhile, which is Batsim's figure. */
  readonly hostJoules: number;
  /** Likewise: the part of the machine's energy that is billed to this job and to no other. */
  readonly ownJoules: number;
  /** Only if a failure has killed it, or the scheduler has requeued it. */
  readonly interruption?: Interruption;
  /** Only if it takes checkpoints: how long it has been writing and reading whole ones. */
  readonly checkpoints?: { readonly spentSeconds: number };
}

export interface Interruption {
  /** Nothing befell the job: it has run one of the parts into which it was split. */
  readonly endsPart?: boolean;
  readonly isRequeued: boolean;
  /** How long the job had run since its start, or since its last checkpoint. */
  readonly lostSeconds: number;
  /** Only if the scheduler suspended it: where it stands. */
  readonly bookmark?: Bookmark;
}

/** How many compute hosts are in each state. */
export interface HostCounts {
  readonly sleeping: number;
  readonly switchingOn: number;
  readonly switchingOff: number;
  readonly idle: number;
  readonly computing: number;
  readonly unavailable: number;
  /** Those of the unavailable hosts that still run a job. */
  readonly busyUnavailable: number;
  /** Besides: the storage hosts that are allocated, whose time Batsim adds to `time_computing`. */
  readonly busyStorage: number;
}

/** A request for a power state. */
export interface PstateSwitch {
  readonly hosts: IdSet;
  readonly pstate: number;
  readonly isTowardsSleep: boolean;
}

export interface BatchObserver {
  /** A workload's first job is due, and sets out for the controller. */
  workloadBegan(): void;
  /** `isDynamic` if the scheduler registered it. */
  jobSubmitted(job: JobSpec, isDynamic: boolean): void;
  jobStarted(record: JobRecord): void;
  /** Its hosts are free again. */
  jobEnded(record: JobRecord): void;
  /** Its completion or rejection has been delivered, so nothing about it changes any more. */
  jobClosed(record: JobRecord): void;
  /** After every change. `isListed` is true where Batsim writes a row of machine states. */
  hostsChanged(counts: HostCounts, isListed: boolean): void;
  /** Hosts go out of service, or fail after they were drained. `cause` is a few words. */
  hostsLost(hosts: IdSet, cause: string, isFailure: boolean): void;
  /** Hosts are in service, whether or not they were before. */
  hostsRegained(hosts: IdSet): void;
  switchRequested(request: PstateSwitch): void;
  switchDone(request: PstateSwitch): void;
}

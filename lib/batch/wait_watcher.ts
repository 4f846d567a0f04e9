/** Follows one job through its wait. It sees only what happens, so it suits any scheduler. */

import type { IdSet } from "../base/mod.ts";
import type { Kernel } from "../kernel/mod.ts";
import type { BatchObserver, HostCounts, JobRecord, PstateSwitch } from "./observer.ts";
import type { JobSpec } from "./workload/model.ts";

/** What stood between the job and enough hosts, if anything. */
export type Obstacle = "travel" | "busy" | "unavailable" | "asleep" | "size" | "none";

export interface Stay {
  readonly job: JobSpec;
  readonly hosts: IdSet;
  readonly startDate: number;
  /** Unless it was still running when the wait ended. */
  endDate?: number;
}

export interface Wait {
  readonly job: JobSpec;
  /** They add up to the wait. */
  readonly seconds: Record<Obstacle, number>;
  /** The jobs that were waiting when it came. */
  readonly ahead: ReadonlySet<JobSpec>;
  /** Every job that ran during the wait, in the order of their starts. */
  readonly stays: Stay[];
  /** How many of the stays had begun before the wait. */
  readonly earlierStayCount: number;
  /** The start of the first stretch of time with enough idle hosts. */
  firstFreeDate?: number;
  /** Absent while it waits. A rejected job has no hosts. */
  end?: { readonly date: number; readonly hosts?: IdSet };
  /** Only if the job was requeued. */
  nextAttempt?: JobSpec;
}

export class WaitWatcher implements BatchObserver {
  readonly #waiting = new Set<JobSpec>();
  readonly #running = new Map<JobSpec, Stay>();
  #counts: HostCounts | undefined;
  #countedDate = 0;
  #wait: Wait | undefined;

  /** @param next Is told everything too. */
  constructor(
    private readonly kernel: Kernel,
    private readonly isWatched: (job: JobSpec) => boolean,
    private readonly next: BatchObserver,
  ) {}

  /** Up to the present. Nothing if the job has not been submitted. */
  wait(): Wait | undefined {
    this.#countTime();
    return this.#wait;
  }

  jobSubmitted(job: JobSpec, isDynamic: boolean): void {
    this.next.jobSubmitted(job, isDynamic);
    if (this.#wait !== undefined) {
      const { job: watched } = this.#wait;
      if (job.earlier?.first === (watched.earlier?.first ?? watched)) {
        this.#wait.nextAttempt ??= job;
      }
      return;
    }
    if (!this.isWatched(job)) return void this.#waiting.add(job);
    const travel = Math.max(0, this.kernel.now - job.submitDate);
    this.#countedDate = this.kernel.now;
    this.#wait = {
      job,
      seconds: { travel, busy: 0, unavailable: 0, asleep: 0, size: 0, none: 0 },
      ahead: this.#waiting,
      stays: [...this.#running.values()],
      earlierStayCount: this.#running.size,
    };
  }

  jobStarted(record: JobRecord): void {
    this.next.jobStarted(record);
    const { job, hosts } = record, wait = this.#wait;
    if (wait?.end) return;
    if (job === wait?.job) return this.#end(wait, hosts);
    const stay = { job, hosts, startDate: this.kernel.now };
    this.#running.set(job, stay);
    if (wait) wait.stays.push(stay);
    else this.#waiting.delete(job);
  }

  jobEnded(record: JobRecord): void {
    this.next.jobEnded(record);
    const stay = this.#running.get(record.job);
    if (stay && !this.#wait?.end) stay.endDate = this.kernel.now;
    this.#running.delete(record.job);
  }

  jobClosed(record: JobRecord): void {
    this.next.jobClosed(record);
    const wait = this.#wait;
    if (wait === undefined) this.#waiting.delete(record.job);
    else if (record.job === wait.job && !wait.end) this.#end(wait, undefined);
  }

  hostsChanged(counts: HostCounts, isListed: boolean): void {
    this.next.hostsChanged(counts, isListed);
    this.#countTime();
    this.#counts = counts;
  }

  hostsLost(hosts: IdSet, cause: string, isFailure: boolean): void {
    this.next.hostsLost(hosts, cause, isFailure);
  }

  hostsRegained(hosts: IdSet): void {
    this.next.hostsRegained(hosts);
  }

  workloadBegan(): void {
    this.next.workloadBegan();
  }

  switchRequested(request: PstateSwitch): void {
    this.next.switchRequested(request);
  }

  switchDone(request: PstateSwitch): void {
    this.next.switchDone(request);
  }

  #end(wait: Wait, hosts: IdSet | undefined): void {
    this.#countTime();
    wait.end = { date: this.kernel.now, hosts };
  }

  #countTime(): void {
    const wait = this.#wait, { now } = this.kernel;
    if (wait === undefined || wait.end || now === this.#countedDate) return;
    const obstacle = obstacleTo(wait.job.hostCount, this.#counts!);
    wait.seconds[obstacle] += now - this.#countedDate;
    if (obstacle === "none") wait.firstFreeDate ??= this.#countedDate;
    this.#countedDate = now;
  }
}

function obstacleTo(needed: number, counts: HostCounts): Obstacle {
  const { idle, sleeping, switchingOn, switchingOff, unavailable, computing } = counts;
  const wakeable = idle + sleeping + switchingOn + switchingOff;
  if (idle >= needed) return "none";
  if (wakeable >= needed) return "asleep";
  if (wakeable + unavailable >= needed) return "unavailable";
  return wakeable + unavailable + computing >= needed ? "busy" : "size";
}

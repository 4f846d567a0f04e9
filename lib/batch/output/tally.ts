/** The totals of a run, kept as it goes. */

import { boundedSlowdown } from "../../base/slowdown.ts";
import type { FinalState } from "../messages.ts";
import type { HostCounts, JobRecord, PstateSwitch } from "../observer.ts";
import type { Scenario, World } from "../setup.ts";
import type { JobSpec } from "../workload/model.ts";
import { finishDateOf, hasRun, stretchOf } from "./job_times.ts";

interface Spread {
  readonly sum: number;
  readonly max: number;
}

/** Plain data, fit for JSON. No number in it is NaN or infinite. */
export interface Summary {
  readonly isPartial: boolean;
  readonly jobsByState: Readonly<Record<FinalState, number>>;
  /** Submitted, and still waiting or running when the run stopped. */
  readonly unfinishedJobs: number;
  /** Read from a file and never submitted. */
  readonly unsubmittedJobs: number;
  readonly firstSubmitDate: number;
  /** The last finish date. */
  readonly makespanSeconds: number;
  /** From the first submission to the last finish. */
  readonly spanSeconds: number;
  /** The two means are over the jobs that ran. */
  readonly meanWaitSeconds: number;
  readonly meanBoundedSlowdown: number;
  readonly waitSeconds: Spread;
  readonly turnaroundSeconds: Spread;
  readonly stretch: Spread;
  readonly computeHosts: number;
  /** The share of the compute hosts' time, over the span, in which they had a job. */
  readonly utilisation: number;
  readonly hostSeconds: HostCounts;
  readonly switchRequests: number;
  readonly hostSwitches: number;
  readonly energy: EnergySummary | undefined;
}

export interface EnergySummary {
  /** From date 0 to the end of the run. It is the sum of the next three. */
  readonly totalJoules: number;
  readonly jobsJoules: number;
  readonly unfinishedJobsJoules: number;
  readonly idleJoules: number;
  /** Batsim's figure: from the first submission of a workload's job to the last job's end. */
  readonly spanJoules: number;
}

class Accumulator implements Spread {
  sum = 0;
  max = 0;

  add(value: number): void {
    this.sum += value;
    if (value > this.max) this.max = value;
  }
}

function noHosts(): { -readonly [State in keyof HostCounts]: number } {
  return {
    sleeping: 0,
    switchingOn: 0,
    switchingOff: 0,
    idle: 0,
    computing: 0,
    unavailable: 0,
    busyStorage: 0,
  };
}

export class Tally {
  readonly #jobsByState: Record<FinalState, number> = {
    COMPLETED_SUCCESSFULLY: 0,
    COMPLETED_FAILED: 0,
    COMPLETED_WALLTIME_REACHED: 0,
    COMPLETED_KILLED: 0,
    REJECTED: 0,
  };
  #openJobs = 0;
  #unsubmittedJobs = 0;
  #jobsThatRan = 0;
  #firstSubmitDate = Infinity;
  #makespanSeconds = 0;
  readonly #wait = new Accumulator();
  readonly #turnaround = new Accumulator();
  readonly #stretch = new Accumulator();
  readonly #boundedSlowdown = new Accumulator();
  readonly #hostCounts = noHosts();
  readonly #hostSeconds = noHosts();
  #countedUntil = 0;
  #switchRequests = 0;
  #hostSwitches = 0;
  #jobsJoules = 0;
  #spanStartJoules: number | undefined;
  #spanEndJoules = 0;

  constructor(private readonly world: World, { workloads, workflows }: Scenario) {
    this.#hostCounts.idle = world.resources.computeCount;
    for (const { jobs } of workloads) this.#unsubmittedJobs += jobs.length;
    for (const { taskCount } of workflows) this.#unsubmittedJobs += taskCount;
  }

  workloadBegan(): void {
    this.#spanStartJoules ??= this.world.energy?.total.joulesAt(this.world.kernel.now);
  }

  jobSubmitted(job: JobSpec, isDynamic: boolean): void {
    this.#openJobs++;
    if (!isDynamic) this.#unsubmittedJobs--;
    // A job that the scheduler registers may bear any date, and is there from now on.
    const date = isDynamic ? this.world.kernel.now : job.submitDate;
    if (date < this.#firstSubmitDate) this.#firstSubmitDate = date;
  }

  jobEnded(): void {
    const { energy, kernel } = this.world;
    if (energy) this.#spanEndJoules = energy.total.joulesAt(kernel.now);
  }

  jobClosed(record: JobRecord): void {
    this.#openJobs--;
    this.#jobsByState[record.state as FinalState]++;
    if (!hasRun(record)) return;
    const { startDate, job: { submitDate } } = record, finishDate = finishDateOf(record);
    const turnaround = finishDate - submitDate, run = finishDate - startDate;
    this.#jobsThatRan++;
    if (finishDate > this.#makespanSeconds) this.#makespanSeconds = finishDate;
    this.#wait.add(startDate - submitDate);
    this.#turnaround.add(turnaround);
    this.#stretch.add(stretchOf(turnaround, run));
    this.#boundedSlowdown.add(boundedSlowdown(turnaround, run));
    if (this.world.energy) this.#jobsJoules += record.ownJoules;
  }

  hostsChanged(counts: HostCounts): void {
    const { now } = this.world.kernel, elapsed = now - this.#countedUntil;
    const held = this.#hostCounts, seconds = this.#hostSeconds;
    this.#countedUntil = now;
    seconds.sleeping += elapsed * held.sleeping;
    seconds.switchingOn += elapsed * held.switchingOn;
    seconds.switchingOff += elapsed * held.switchingOff;
    seconds.idle += elapsed * held.idle;
    seconds.computing += elapsed * held.computing;
    seconds.unavailable += elapsed * held.unavailable;
    seconds.busyStorage += elapsed * held.busyStorage;
    held.sleeping = counts.sleeping;
    held.switchingOn = counts.switchingOn;
    held.switchingOff = counts.switchingOff;
    held.idle = counts.idle;
    held.computing = counts.computing;
    held.unavailable = counts.unavailable;
    held.busyStorage = counts.busyStorage;
  }

  switchRequested({ hosts }: PstateSwitch): void {
    this.#switchRequests++;
    this.#hostSwitches += hosts.size;
  }

  /** The totals at the present date. */
  summarise(isPartial: boolean): Summary {
    this.hostsChanged(this.#hostCounts);
    const { kernel, resources } = this.world;
    const firstSubmitDate = this.#firstSubmitDate === Infinity ? 0 : this.#firstSubmitDate;
    const spanSeconds = Math.max(0, this.#makespanSeconds - firstSubmitDate);
    // In a run cut short, jobs were using hosts up to the last moment.
    const offeredSeconds = isPartial ? kernel.now - firstSubmitDate : spanSeconds;
    return {
      isPartial,
      jobsByState: { ...this.#jobsByState },
      unfinishedJobs: this.#openJobs,
      unsubmittedJobs: this.#unsubmittedJobs,
      firstSubmitDate,
      makespanSeconds: this.#makespanSeconds,
      spanSeconds,
      meanWaitSeconds: ratio(this.#wait.sum, this.#jobsThatRan),
      meanBoundedSlowdown: ratio(this.#boundedSlowdown.sum, this.#jobsThatRan),
      waitSeconds: { ...this.#wait },
      turnaroundSeconds: { ...this.#turnaround },
      stretch: { ...this.#stretch },
      computeHosts: resources.computeCount,
      utilisation: ratio(this.#hostSeconds.computing, resources.computeCount * offeredSeconds),
      hostSeconds: { ...this.#hostSeconds },
      switchRequests: this.#switchRequests,
      hostSwitches: this.#hostSwitches,
      energy: this.#summariseEnergy(),
    };
  }

  #summariseEnergy(): EnergySummary | undefined {
    const { energy, kernel } = this.world;
    if (energy === undefined) return undefined;
    const totalJoules = energy.total.joulesAt(kernel.now);
    const idleJoules = Math.max(0, energy.unassigned.joulesAt(kernel.now));
    const restJoules = Math.max(0, totalJoules - idleJoules - this.#jobsJoules);
    return {
      totalJoules,
      jobsJoules: this.#jobsJoules,
      unfinishedJobsJoules: this.#openJobs > 0 ? restJoules : 0,
      idleJoules,
      spanJoules: Math.max(0, this.#spanEndJoules - (this.#spanStartJoules ?? 0)),
    };
  }
}

/** A mean over nothing is 0. */
export function ratio(amount: number, count: number): number {
  return count > 0 ? amount / count : 0;
}

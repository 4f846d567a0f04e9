/** The totals of a run, kept as it goes. */

import {
  type BatchFigures,
  EndedJobs,
  type FailureFigures,
  type FinalState,
} from "../../base/mod.ts";
import { mayFail } from "../failures/outages.ts";
import type { HostCounts, JobRecord, PstateSwitch } from "../observer.ts";
import type { Scenario, World } from "../setup.ts";
import { finishDateOf, hasRun, stretchOf } from "../batsim4/results/job_times.ts";
import type { CoreUse } from "./core_use.ts";

interface Spread {
  readonly sum: number;
  readonly max: number;
}

/** Plain data, fit for JSON. No number in it is NaN or infinite. */
export interface Summary {
  readonly isPartial: boolean;
  /** Over the jobs that have ended. They take time, so they are worked out when first read. */
  readonly figures: BatchFigures;
  /** Those of the figures that Batsim's table of totals has. */
  readonly headline: Pick<BatchFigures, "jobs" | "computeHosts" | "makespanSeconds">;
  /** Submitted, and still waiting or running when the run stopped. */
  readonly unfinishedJobs: number;
  /** Read from a file and never submitted. */
  readonly unsubmittedJobs: number;
  /** These three are Batsim's, for its table of totals. */
  readonly waitSeconds: Spread;
  readonly turnaroundSeconds: Spread;
  readonly stretch: Spread;
  readonly hostSeconds: HostCounts;
  /** The time that jobs held compute hosts, each for its part of the cores. */
  readonly busyHostSeconds: number;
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
  /** False if no workload has submitted a job, so that the span starts at date 0. */
  readonly hasSpanStart: boolean;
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
    busyUnavailable: 0,
    busyStorage: 0,
  };
}

function noFailures(): { -readonly [Name in keyof FailureFigures]: number } {
  return { hostFailures: 0, interruptions: 0, lostHostSeconds: 0, checkpointHostSeconds: 0 };
}

export class Tally {
  private readonly endedJobs = new EndedJobs();
  private openJobs = 0;
  private unsubmittedJobs = 0;
  private readonly wait = new Accumulator();
  private readonly turnaround = new Accumulator();
  private readonly stretch = new Accumulator();
  /** What the hosts have been doing since `countedUntil`. */
  private hostCounts: HostCounts;
  private readonly hostSeconds = noHosts();
  private countedUntil = 0;
  private switchRequests = 0;
  private hostSwitches = 0;
  private jobsJoules = 0;
  private spanStartJoules: number | undefined;
  private spanEndJoules = 0;
  private failures: ReturnType<typeof noFailures> | undefined;

  constructor(private readonly world: World, scenario: Scenario, private readonly cores?: CoreUse) {
    const { workloads, workflows } = scenario;
    if (mayFail(world, scenario)) this.failures = noFailures();
    this.hostCounts = { ...noHosts(), idle: world.resources.computeCount };
    for (const { jobs } of workloads) this.unsubmittedJobs += jobs.length;
    for (const { taskCount } of workflows) this.unsubmittedJobs += taskCount;
  }

  workloadBegan(): void {
    this.spanStartJoules ??= this.world.energy?.total.joulesAt(this.world.kernel.now);
  }

  jobSubmitted(isDynamic: boolean): void {
    this.openJobs++;
    if (!isDynamic) this.unsubmittedJobs--;
  }

  jobEnded(): void {
    const { energy, kernel } = this.world;
    if (energy) this.spanEndJoules = energy.total.joulesAt(kernel.now);
  }

  /** A job counts once, from its first submission. It has waited whenever no attempt ran. */
  jobClosed(record: JobRecord): void {
    if (this.world.energy) this.jobsJoules += record.ownJoules;
    if (record.interruption !== undefined || record.checkpoints !== undefined) {
      if (record.checkpoints || !record.interruption?.endsPart) this.addLosses(record);
      if (record.interruption?.isRequeued) return;
    }
    this.openJobs--;
    const state = record.state as FinalState;
    if (!hasRun(record)) return this.endedJobs.addUnstarted(state);
    const { job, job: { earlier } } = record, { submitDate } = earlier?.first ?? job;
    const startDate = record.startDate - (earlier?.runSeconds ?? 0),
      finishDate = finishDateOf(record);
    const turnaround = finishDate - submitDate, run = finishDate - startDate;
    this.endedJobs.addStarted(state, submitDate, startDate, finishDate);
    this.wait.add(startDate - submitDate);
    this.turnaround.add(turnaround);
    this.stretch.add(stretchOf(turnaround, run));
  }

  hostsFailed(count: number): void {
    this.failures!.hostFailures += count;
  }

  hostsChanged(counts: HostCounts): void {
    const { now } = this.world.kernel, elapsed = now - this.countedUntil;
    const held = this.hostCounts, seconds = this.hostSeconds;
    this.countedUntil = now;
    seconds.sleeping += elapsed * held.sleeping;
    seconds.switchingOn += elapsed * held.switchingOn;
    seconds.switchingOff += elapsed * held.switchingOff;
    seconds.idle += elapsed * held.idle;
    seconds.computing += elapsed * held.computing;
    seconds.unavailable += elapsed * held.unavailable;
    seconds.busyUnavailable += elapsed * held.busyUnavailable;
    seconds.busyStorage += elapsed * held.busyStorage;
    this.hostCounts = counts;
  }

  switchRequested({ hosts }: PstateSwitch): void {
    this.switchRequests++;
    this.hostSwitches += hosts.size;
  }

  /** The totals, once the run is over. */
  summarise(isPartial: boolean): Summary {
    this.hostsChanged(this.hostCounts);
    const { computing, busyUnavailable } = this.hostSeconds, energy = this.summariseEnergy();
    const { cores } = this, busyHostSeconds = cores?.busyHostSeconds ?? computing + busyUnavailable;
    // In a run cut short, the hosts' time also covers jobs that have not ended.
    const isWhole = !isPartial && this.openJobs === 0;
    const { endedJobs, failures } = this, computeHosts = this.world.resources.computeCount;
    const use = {
      computeHosts,
      computeCores: cores?.count,
      busySeconds: isWhole ? cores?.busySeconds ?? busyHostSeconds : null,
      consumedJoules: energy?.spanJoules ?? null,
    };
    let figures: BatchFigures | undefined;
    return {
      isPartial,
      get figures() {
        return figures ??= { ...endedJobs.figures(use), ...failures && { failures } };
      },
      headline: {
        jobs: endedJobs.counts(),
        computeHosts,
        makespanSeconds: endedJobs.lastFinishDate,
      },
      unfinishedJobs: this.openJobs,
      unsubmittedJobs: this.unsubmittedJobs,
      waitSeconds: { ...this.wait },
      turnaroundSeconds: { ...this.turnaround },
      stretch: { ...this.stretch },
      hostSeconds: { ...this.hostSeconds },
      busyHostSeconds,
      switchRequests: this.switchRequests,
      hostSwitches: this.hostSwitches,
      energy,
    };
  }

  /** Of a host that jobs share, each counts for its part of the cores. */
  private addLosses({ hosts, shares, interruption, checkpoints }: JobRecord): void {
    const failures = this.failures ??= noFailures(), { resources } = this.world;
    const hostCount = shares === undefined ? hosts.size : hosts.toArray()
      .reduce((sum, id, at) => sum + shares[at]!.cores / resources.capacityOf(id).cores, 0);
    failures.checkpointHostSeconds += hostCount * (checkpoints?.spentSeconds ?? 0);
    if (interruption === undefined || interruption.endsPart) return;
    failures.interruptions++;
    failures.lostHostSeconds += hostCount * interruption.lostSeconds;
  }

  private summariseEnergy(): EnergySummary | undefined {
    const { energy, kernel } = this.world;
    if (energy === undefined) return undefined;
    const totalJoules = energy.total.joulesAt(kernel.now);
    const idleJoules = Math.max(0, energy.unassigned.joulesAt(kernel.now));
    const restJoules = Math.max(0, totalJoules - idleJoules - this.jobsJoules);
    return {
      totalJoules,
      jobsJoules: this.jobsJoules,
      unfinishedJobsJoules: this.openJobs > 0 ? restJoules : 0,
      idleJoules,
      spanJoules: Math.max(0, this.spanEndJoules - (this.spanStartJoules ?? 0)),
      hasSpanStart: this.spanStartJoules !== undefined,
    };
  }
}

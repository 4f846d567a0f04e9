import { Generator, IdSet, rounded } from "../../base/mod.ts";
import { Alarm, type Kernel } from "../../kernel/mod.ts";
import type { FailureLaw } from "./options.ts";
import { type Outages, Reason } from "./outages.ts";

/** Of the streams of the run's seed. */
const FAILURE_STREAM = 1;
/**
 * After this many failures in vain, and this many more for each host, the run is taken never to end.
 * A job that has run all that while had a chance of e to the -20 to be spared.
 */
const MOST_FAILURES_IN_VAIN = 20_000, MORE_PER_HOST = 20;

/** The run that the failures may keep from ending. */
interface HinderedRun {
  /** Whether some jobs have yet to end, and no other input is to come. */
  awaitsOnlyJobs(): boolean;
  stall(cause: string): Error;
}

/**
 * Fails each host after an exponential time in service. Such times have no memory, so one process
 * for the whole machine draws them all, at the rate of the hosts that are up. No draw depends on the
 * jobs: with one seed, every scheduler meets the same failures.
 */
export class RandomFailures {
  readonly #generator: Generator;
  readonly #failure: Alarm;
  readonly #repair: Alarm;
  /** By host, the end of its repair, the earliest first. */
  readonly #repairDates = new Map<number, number>();
  #failureDate = 0;
  /** How many failures there have been since the last input, and since `progress` last grew. */
  #inVainCount = 0;
  #progress = 0;

  constructor(
    kernel: Kernel,
    private readonly hostCount: number,
    private readonly law: FailureLaw,
    private readonly outages: Outages,
    private readonly run: HinderedRun,
  ) {
    this.#generator = new Generator(law.seed, FAILURE_STREAM);
    this.#failure = new Alarm(kernel, "a host fails", () => this.#fail());
    this.#repair = new Alarm(kernel, "a host is repaired", () => this.#endRepair());
    this.#planFailure();
  }

  stop(): void {
    this.#failure.set(Infinity);
    this.#repair.set(Infinity);
  }

  #planFailure(): void {
    const { mtbfSeconds } = this.law;
    // The service that all hosts together give before the next failure, in mean times.
    let service = -Math.log(1 - this.#generator.fraction());
    let upCount = this.hostCount - this.#repairDates.size;
    for (const repairDate of this.#repairDates.values()) {
      const given = upCount * (repairDate - this.#failureDate) / mtbfSeconds;
      if (given > service) break;
      service -= given;
      upCount++;
      this.#failureDate = repairDate;
    }
    this.#failureDate += mtbfSeconds / upCount * service;
    this.#failure.set(this.#failureDate, true);
  }

  #fail(): void {
    const repairDates = this.#repairDates;
    // A repair within the clock's precision of this failure may not have rung yet.
    while (this.#nextRepairDate <= this.#failureDate) this.#endRepair();
    let id: number;
    do id = this.#generator.below(this.hostCount); while (repairDates.has(id));
    repairDates.set(id, this.#failureDate + this.law.repairSeconds);
    if (repairDates.size === 1) this.#repair.set(this.#nextRepairDate);
    this.outages.begin(IdSet.range(id, 1), Reason.Chance);
    this.outages.wakeScheduler();
    this.#planFailure();
    this.#watchProgress();
  }

  #watchProgress(): void {
    const { hostCount, law: { mtbfSeconds, repairSeconds }, outages: { progress } } = this;
    const isInVain = progress === this.#progress && this.run.awaitsOnlyJobs();
    this.#inVainCount = isInVain ? this.#inVainCount + 1 : 0;
    this.#progress = progress;
    const most = MOST_FAILURES_IN_VAIN + MORE_PER_HOST * hostCount;
    if (this.#inVainCount < most) return;
    const upCount = rounded(hostCount * mtbfSeconds / (mtbfSeconds + repairSeconds), 4);
    throw this.run.stall(
      `no job has ended or saved its work in the last ${most} failures of hosts, of which ` +
        `${upCount} of ${hostCount} are up on average: raise --mtbf, lower --repair-time, or give ` +
        "the jobs fewer hosts or checkpoints",
    );
  }

  get #nextRepairDate(): number {
    return this.#repairDates.values().next().value ?? Infinity;
  }

  #endRepair(): void {
    const id = this.#repairDates.keys().next().value!;
    this.#repairDates.delete(id);
    this.#repair.set(this.#nextRepairDate);
    this.outages.end(IdSet.range(id, 1), Reason.Chance);
    this.outages.wakeScheduler();
  }
}

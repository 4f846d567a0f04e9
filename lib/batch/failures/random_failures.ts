import { Generator, IdSet } from "../../base/mod.ts";
import { Alarm, type Kernel } from "../../kernel/mod.ts";
import type { FailureLaw } from "./options.ts";
import { type Outages, Reason } from "./outages.ts";

/** Of the streams of the run's seed. */
const FAILURE_STREAM = 1;

/**
 * Fails each host after an exponential time in service. Such times have no memory, so one process
 * for the whole machine draws them all, and passes over a host that is under repair. No draw depends
 * on the jobs: with one seed, every scheduler meets the same failures.
 */
export class RandomFailures {
  readonly #generator: Generator;
  readonly #failure: Alarm;
  readonly #repair: Alarm;
  /** By host, the end of its repair, the earliest first. */
  readonly #repairDates = new Map<number, number>();
  #failureDate = 0;

  constructor(
    kernel: Kernel,
    private readonly hostCount: number,
    private readonly law: FailureLaw,
    private readonly outages: Outages,
  ) {
    this.#generator = new Generator(law.seed, FAILURE_STREAM);
    this.#failure = new Alarm(kernel, "a host may fail", () => this.#fail());
    this.#repair = new Alarm(kernel, "a host is repaired", () => this.#endRepair());
    this.#planFailure();
  }

  stop(): void {
    this.#failure.set(Infinity);
    this.#repair.set(Infinity);
  }

  #planFailure(): void {
    const meanSeconds = this.law.mtbfSeconds / this.hostCount;
    this.#failureDate -= meanSeconds * Math.log(1 - this.#generator.fraction());
    this.#failure.set(this.#failureDate, true);
  }

  #fail(): void {
    const id = this.#generator.below(this.hostCount), repairDates = this.#repairDates;
    if (!repairDates.has(id)) {
      repairDates.set(id, this.#failureDate + this.law.repairSeconds);
      if (repairDates.size === 1) this.#planRepair();
      this.outages.begin(IdSet.range(id, 1), Reason.Chance);
      this.outages.wakeScheduler();
    }
    this.#planFailure();
  }

  #planRepair(): void {
    this.#repair.set(this.#repairDates.values().next().value ?? Infinity);
  }

  #endRepair(): void {
    const id = this.#repairDates.keys().next().value!;
    this.#repairDates.delete(id);
    this.#planRepair();
    this.outages.end(IdSet.range(id, 1), Reason.Chance);
    this.outages.wakeScheduler();
  }
}

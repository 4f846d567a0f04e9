/** Lets simulated time pass for ranks, and runs those that wake. */

import { IntQueue } from "../base/int_queue.ts";
import type { Activity, Kernel, Listener, ListenerId } from "../kernel/kernel.ts";
import type { Machine } from "../kernel/machine.ts";
import { type CauseWatcher, Pastime } from "./causes.ts";

export interface Stepper {
  /** Runs a rank until it blocks or finishes. */
  step(rank: number): void;
}

const PASTIME_WORDS = ["a computation", "a sleep", "an overhead of MPI", "a poll"];
const RUN_WOKEN_RANKS = -1;

/**
 * Woken ranks run in one event that is posted behind all that is due at the instant. So whatever
 * ends at a date has been marked complete before any rank looks.
 */
export class RankScheduler implements Listener {
  /** By rank, over the stretches that have ended. */
  readonly computingSeconds: Float64Array;
  readonly sleepingSeconds: Float64Array;

  readonly #kernel: Kernel;
  readonly #listener: ListenerId;
  readonly #woken = new IntQueue();
  readonly #activities: Int32Array;
  readonly #pastimes: Uint8Array;
  readonly #startDates: Float64Array;
  /** Ranks in a stretch of time other than a poll. */
  #busyCount = 0;
  #runEvent: Activity = 0;
  #isRunning = false;

  constructor(
    private readonly machine: Machine,
    private readonly hosts: Int32Array,
    private readonly stepper: Stepper,
    private readonly causes?: CauseWatcher,
  ) {
    this.#kernel = machine.kernel;
    this.#listener = machine.kernel.addListener(this);
    this.computingSeconds = new Float64Array(hosts.length);
    this.sleepingSeconds = new Float64Array(hosts.length);
    this.#activities = new Int32Array(hosts.length);
    this.#pastimes = new Uint8Array(hosts.length);
    this.#startDates = new Float64Array(hosts.length);
  }

  /** Whether no rank is about to go on, except to poll again. */
  get isQuiet(): boolean {
    return this.#busyCount === 0 && this.#woken.length === 0;
  }

  wake(rank: number): void {
    this.causes?.wake(rank);
    this.#woken.push(rank);
    if (this.#runEvent === 0 && !this.#isRunning) {
      this.#runEvent = this.#kernel.post(this.#listener, RUN_WOKEN_RANKS);
    }
  }

  compute(rank: number, flops: number, pastime: Pastime): void {
    this.#begin(
      rank,
      this.machine.compute(this.hosts[rank]!, flops, this.#listener, rank),
      pastime,
    );
    this.causes?.beginStretch(rank, pastime, flops);
  }

  sleep(rank: number, seconds: number, pastime: Pastime): void {
    this.#begin(rank, this.#kernel.sleep(seconds, this.#listener, rank), pastime);
    this.causes?.beginStretch(rank, pastime, 0);
  }

  /** No rank runs again. */
  cancelAll(): void {
    for (const activity of this.#activities) if (activity !== 0) this.#kernel.cancel(activity);
    this.#activities.fill(0);
    if (this.#runEvent !== 0) this.#kernel.cancel(this.#runEvent);
    this.#runEvent = 0;
    while (this.#woken.length > 0) this.#woken.shift();
  }

  dispose(): void {
    this.#kernel.removeListener(this.#listener);
  }

  onEvent(token: number): void {
    if (token === RUN_WOKEN_RANKS) return this.#runWokenRanks();
    const pastime = this.#pastimes[token], seconds = this.#kernel.now - this.#startDates[token]!;
    this.#activities[token] = 0;
    if (pastime !== Pastime.Polling) this.#busyCount--;
    if (pastime === Pastime.Computing) this.computingSeconds[token]! += seconds;
    else if (pastime === Pastime.Sleeping) this.sleepingSeconds[token]! += seconds;
    this.causes?.endStretch(token);
    this.wake(token);
  }

  describeEvent(token: number): string {
    if (token === RUN_WOKEN_RANKS) return `the woken ranks go on, ${this.#woken.length} so far`;
    return `rank ${token} ends ${PASTIME_WORDS[this.#pastimes[token]!]}`;
  }

  #begin(rank: number, activity: Activity, pastime: Pastime): void {
    this.#activities[rank] = activity;
    this.#pastimes[rank] = pastime;
    this.#startDates[rank] = this.#kernel.now;
    if (pastime !== Pastime.Polling) this.#busyCount++;
  }

  #runWokenRanks(): void {
    this.#runEvent = 0;
    this.#isRunning = true;
    while (this.#woken.length > 0) this.stepper.step(this.#woken.shift());
    this.#isRunning = false;
  }
}

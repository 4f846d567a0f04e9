/** Lets simulated time pass for ranks, and runs those that wake. */

import type { Activity, Kernel, Listener, ListenerId } from "../../kernel/mod.ts";
import type { Machine } from "../../models/mod.ts";
import { type CauseWatcher, RankActivity } from "./causes.ts";
import type { Rank } from "./rank.ts";
import type { ApplicationSetup } from "./setup.ts";

export interface Stepper {
  /** Runs a rank until it blocks or finishes. */
  run(rank: Rank): void;
}

const ACTIVITY_WORDS = ["a computation", "a sleep", "an overhead of MPI", "a poll"];
const RUN_WOKEN_RANKS = -1;

/**
 * Woken ranks run behind all that is due at the instant, so whatever ends at a date has been marked
 * complete before any rank looks. That takes an event of its own, unless nothing else is due.
 */
export class RankScheduler implements Listener {
  readonly #machine: Machine;
  readonly #kernel: Kernel;
  readonly #causes: CauseWatcher | undefined;
  readonly #ranks: readonly Rank[];
  readonly #stepper: Stepper;
  readonly #listener: ListenerId;
  #firstWoken: Rank | undefined = undefined;
  #lastWoken: Rank | undefined = undefined;
  /** Ranks in a stretch of time other than a poll. */
  #busyCount = 0;
  #runEvent: Activity = 0;
  /** Whether a caller will see to the ranks that wake. */
  #isInEvent = false;

  constructor({ machine, causes }: ApplicationSetup, ranks: readonly Rank[], stepper: Stepper) {
    this.#machine = machine;
    this.#kernel = machine.kernel;
    this.#causes = causes;
    this.#ranks = ranks;
    this.#stepper = stepper;
    this.#listener = machine.kernel.addListener(this);
  }

  /** Whether no rank is about to go on, except to poll again. */
  get isQuiet(): boolean {
    return this.#busyCount === 0 && this.#firstWoken === undefined;
  }

  wake(rank: Rank): void {
    this.#causes?.wake(rank.id);
    rank.nextWoken = undefined;
    if (this.#firstWoken === undefined) this.#firstWoken = rank;
    else this.#lastWoken!.nextWoken = rank;
    this.#lastWoken = rank;
    if (!this.#isInEvent) this.#postRun();
  }

  /** Goes before the wakings of an event whose very last act is `endEvent`. */
  beginEvent(): void {
    this.#isInEvent = true;
  }

  endEvent(): void {
    if (this.#kernel.isQueueEmpty) this.#runWoken();
    else if (this.#firstWoken !== undefined) this.#postRun();
    this.#isInEvent = false;
  }

  compute(rank: Rank, flops: number, rankActivity: RankActivity): void {
    this.#begin(
      rank,
      this.#machine.compute(rank.host, flops, this.#listener, rank.id),
      rankActivity,
    );
    this.#causes?.beginStretch(rank.id, rankActivity, flops);
  }

  sleep(rank: Rank, seconds: number, rankActivity: RankActivity): void {
    this.#begin(rank, this.#kernel.sleep(seconds, this.#listener, rank.id), rankActivity);
    this.#causes?.beginStretch(rank.id, rankActivity, 0);
  }

  /** No rank runs again. */
  cancelAll(): void {
    for (const rank of this.#ranks) {
      if (rank.activity !== 0) this.#kernel.cancel(rank.activity);
      rank.activity = 0;
    }
    if (this.#runEvent !== 0) this.#kernel.cancel(this.#runEvent);
    this.#runEvent = 0;
    this.#firstWoken = undefined;
  }

  dispose(): void {
    this.#kernel.removeListener(this.#listener);
  }

  onEvent(token: number): void {
    this.beginEvent();
    if (token === RUN_WOKEN_RANKS) {
      this.#runEvent = 0;
      this.#runWoken();
    } else this.#endStretch(this.#ranks[token]!);
    this.endEvent();
  }

  describeEvent(token: number): string {
    if (token !== RUN_WOKEN_RANKS) {
      return `rank ${token} ends ${ACTIVITY_WORDS[this.#ranks[token]!.rankActivity]}`;
    }
    let count = 0;
    for (let rank = this.#firstWoken; rank !== undefined; rank = rank.nextWoken) count++;
    return `the woken ranks go on, ${count} so far`;
  }

  #begin(rank: Rank, activity: Activity, rankActivity: RankActivity): void {
    rank.activity = activity;
    rank.rankActivity = rankActivity;
    rank.startDate = this.#kernel.now;
    if (rankActivity !== RankActivity.Polling) this.#busyCount++;
  }

  #endStretch(rank: Rank): void {
    const { rankActivity } = rank, seconds = this.#kernel.now - rank.startDate;
    rank.activity = 0;
    if (rankActivity !== RankActivity.Polling) this.#busyCount--;
    if (rankActivity === RankActivity.Computing) rank.computingSeconds += seconds;
    else if (rankActivity === RankActivity.Sleeping) rank.sleepingSeconds += seconds;
    this.#causes?.endStretch(rank.id);
    this.wake(rank);
  }

  #postRun(): void {
    if (this.#runEvent === 0) this.#runEvent = this.#kernel.post(this.#listener, RUN_WOKEN_RANKS);
  }

  #runWoken(): void {
    for (let rank; (rank = this.#firstWoken) !== undefined;) {
      this.#firstWoken = rank.nextWoken;
      this.#stepper.run(rank);
    }
  }
}

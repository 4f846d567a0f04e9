/** Lets simulated time pass for ranks, and queues those that wake. */

import { int } from "../memory.ts";
import { Rank, RankActivity } from "./rank.ts";
import { Setup } from "./setup.ts";

/** Of an application's tokens, a positive one is the id of a send, and a negative one `~rank`. */
export const RUN_WOKEN_RANKS: int = 0;

/**
 * Woken ranks run behind all that is due at the instant, so whatever ends at a date has been marked
 * complete before any rank looks. That takes an event of its own, unless nothing else is due.
 */
export class RankScheduler {
  /** The handle of the event that will run the woken ranks, or 0. */
  runEvent: int = 0;
  /** Whether an event of the application is firing, and so will see to the ranks that wake. */
  isInEvent: boolean = false;
  firstWoken: Rank | null = null;
  private lastWoken!: Rank;
  /** How many ranks are in a stretch of time other than a poll. */
  private busyCount: int = 0;

  constructor(private readonly setup: Setup) {}

  /** Whether no rank is about to go on, except to poll again. */
  get isQuiet(): boolean {
    return this.busyCount === 0 && this.firstWoken === null;
  }

  wake(rank: Rank): void {
    const watcher = this.setup.watcher;
    if (watcher !== null) watcher.onWake(rank.id);
    rank.nextWoken = null;
    if (this.firstWoken === null) this.firstWoken = rank;
    else this.lastWoken.nextWoken = rank;
    this.lastWoken = rank;
    if (!this.isInEvent) this.postRun();
  }

  /** Sees to it that an event runs the woken ranks. */
  postRun(): void {
    if (this.runEvent !== 0) return;
    this.runEvent = this.setup.queue.post(this.setup.listener, RUN_WOKEN_RANKS).handle;
  }

  compute(rank: Rank, flops: number, activity: RankActivity): void {
    this.startStretch(rank, this.setup.compute(rank.host, flops, ~rank.id), activity, flops);
  }

  sleep(rank: Rank, seconds: number, activity: RankActivity): void {
    const timer = this.setup.queue.sleep(seconds, this.setup.listener, ~rank.id);
    this.startStretch(rank, timer.handle, activity, 0);
  }

  endStretch(rank: Rank): void {
    const activity = rank.activity, watcher = this.setup.watcher;
    const seconds = this.setup.queue.now - rank.startDate;
    rank.stretch = 0;
    if (activity !== RankActivity.Polling) this.busyCount--;
    if (activity === RankActivity.Computing) rank.computingSeconds += seconds;
    else if (activity === RankActivity.Sleeping) rank.sleepingSeconds += seconds;
    if (watcher !== null) watcher.onStretchEnd(rank.id);
    this.wake(rank);
  }

  private startStretch(rank: Rank, handle: int, activity: RankActivity, flops: number): void {
    const watcher = this.setup.watcher;
    rank.stretch = handle;
    rank.activity = activity;
    rank.startDate = this.setup.queue.now;
    if (activity !== RankActivity.Polling) this.busyCount++;
    if (watcher !== null) watcher.onStretchStart(rank.id, activity, flops);
  }
}

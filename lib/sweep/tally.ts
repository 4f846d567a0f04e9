/** How far a sweep has come, and how long the rest may take. */

import { formatFixed } from "../base/mod.ts";
import { OK, type Outcome } from "./model.ts";

export class Tally {
  #endedCount = 0;
  #failedCount = 0;
  #wallSeconds = 0;
  readonly #startsById = new Map<string, number>();

  constructor(
    private readonly runCount: number,
    private readonly jobs: number,
    private readonly nowSeconds = () => performance.now() / 1000,
  ) {}

  noteStart(id: string): void {
    this.#startsById.set(id, this.nowSeconds());
  }

  noteEnd(id: string, { status }: Outcome): void {
    this.#wallSeconds += this.nowSeconds() - this.#startsById.get(id)!;
    this.#startsById.delete(id);
    this.#endedCount++;
    if (status !== OK) this.#failedCount++;
  }

  progress(): number {
    return this.#endedCount / this.runCount;
  }

  describe(): string {
    return [
      `${this.#endedCount} of ${this.runCount} runs have ended`,
      this.#failedCount > 0 && `${this.#failedCount} not ok`,
      this.#startsById.size > 0 && `${this.#startsById.size} running`,
      this.#endedCount > 0 && this.progress() < 1 && `about ${roughly(this.#secondsLeft())} left`,
    ].filter(Boolean).join(", ");
  }

  /** If every run takes the mean time of those that have ended. */
  #secondsLeft(): number {
    const meanSeconds = this.#wallSeconds / this.#endedCount, now = this.nowSeconds();
    const leftCount = this.runCount - this.#endedCount;
    const spentSeconds = [...this.#startsById.values()]
      .reduce((sum, start) => sum + Math.min(now - start, meanSeconds), 0);
    return (leftCount * meanSeconds - spentSeconds) / Math.min(this.jobs, leftCount);
  }
}

export function roughly(seconds: number): string {
  if (seconds < 100) return `${Math.max(1, Math.round(seconds))} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${formatFixed(seconds / 3600, 1)} h`;
}

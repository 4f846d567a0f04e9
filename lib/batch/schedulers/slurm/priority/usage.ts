/** Usage, which grows while jobs run, halves at each half-life and may be cleared by the calendar. */

import { REAL_ZERO } from "../../../../base/mod.ts";
import type { Multifactor } from "../../../site/parameters.ts";

const DAY_SECONDS = 86_400;
const MONTHS_IN = { monthly: 1, quarterly: 3, yearly: 12 };

export class Decay {
  readonly #perSecond: number = REAL_ZERO;
  readonly #resetPeriod: Multifactor["usageResetPeriod"];
  readonly #calendarStart: number;
  /** Nearly all usages are brought forward by the same step, so its factor is kept. */
  #seconds = 0;
  #factor = 1;
  /** Likewise for the last reset before a date. */
  #resetAsked = NaN;
  #lastReset = -Infinity;

  constructor(priority: Multifactor | undefined, calendarStart: number) {
    this.#perSecond = Math.LN2 / (priority?.halfLifeSeconds ?? Infinity);
    this.#resetPeriod = priority?.usageResetPeriod ?? "none";
    this.#calendarStart = calendarStart;
  }

  /** Whether usage ever goes down. */
  get forgets(): boolean {
    return this.#perSecond > 0 || this.#resetPeriod !== "none";
  }

  /** What `amount` becomes in that many seconds, while it grows at `rate`. */
  after(seconds: number, amount: number, rate: number): number {
    if (this.#perSecond === 0) return amount + rate * seconds;
    if (seconds !== this.#seconds) {
      this.#seconds = seconds;
      this.#factor = Math.exp(-this.#perSecond * seconds);
    }
    return amount * this.#factor + rate * (1 - this.#factor) / this.#perSecond;
  }

  /** The last reset up to that date. Days begin at midnight, and weeks on Sunday. */
  lastReset(date: number): number {
    const period = this.#resetPeriod;
    if (period === "none") return -Infinity;
    if (date !== this.#resetAsked) {
      this.#lastReset = this.#resetBefore(this.#resetAsked = date, period);
    }
    return this.#lastReset;
  }

  #resetBefore(date: number, period: Exclude<Multifactor["usageResetPeriod"], "none">): number {
    const day = Math.floor((this.#calendarStart + date) / DAY_SECONDS);
    const midnight = new Date(day * DAY_SECONDS * 1000);
    if (period === "weekly") midnight.setUTCDate(midnight.getUTCDate() - midnight.getUTCDay());
    else if (period !== "daily") {
      midnight.setUTCMonth(midnight.getUTCMonth() - midnight.getUTCMonth() % MONTHS_IN[period], 1);
    }
    return midnight.getTime() / 1000 - this.#calendarStart;
  }
}

export class Usage {
  readonly #decay: Decay;
  #amount = REAL_ZERO;
  #date = REAL_ZERO;
  #rate = REAL_ZERO;
  #jobCount = 0;

  constructor(decay: Decay, amount = 0) {
    this.#decay = decay;
    this.#amount = amount;
  }

  /** Dates must never go back. */
  at(date: number): number {
    const reset = this.#decay.lastReset(date);
    if (reset > this.#date) {
      this.#amount = 0;
      this.#date = reset;
    }
    if (date > this.#date) {
      this.#amount = this.#decay.after(date - this.#date, this.#amount, this.#rate);
      this.#date = date;
    }
    return this.#amount;
  }

  /** Notes the start (`sign` 1) or the end (-1) of a job that uses `rate` each second. */
  noteJob(date: number, rate: number, sign: 1 | -1): void {
    this.at(date);
    this.#jobCount += sign;
    // Rounding must not leave a trickle once no job runs.
    this.#rate = this.#jobCount === 0 ? 0 : this.#rate + sign * rate;
  }
}

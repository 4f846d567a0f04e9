/** When the two loops run. */

import type { Parameters } from "../../site/parameters.ts";
import { toSixDecimals } from "../dates.ts";

/** The controller looks for work once a second, so it finds a change half a second late on average. */
const NOTICE_SECONDS = 0.5;

export class Pace {
  readonly #parameters: Parameters;
  /** The date of each kind of pass that is due. It is infinite where none is. */
  #quickDate = Infinity;
  #fullDate = Infinity;
  #backfillDate = Infinity;
  #lastMainDate = -Infinity;
  #lastFullDate = 0;
  #lastBackfillDate = -Infinity;
  /** Whether backfill keeps its beat, as it does while jobs wait. */
  #isBeating = false;

  constructor(parameters: Parameters) {
    this.#parameters = parameters;
  }

  get nextDate(): number {
    return Math.min(this.#quickDate, this.#fullDate, this.#backfillDate);
  }

  /** A submission or an end calls for a main pass of limited depth. */
  noteJobEvent(now: number): void {
    const { batchDelaySeconds, minIntervalSeconds } = this.#parameters.main;
    const earliest = this.#lastMainDate + Math.max(batchDelaySeconds, minIntervalSeconds);
    this.#quickDate = Math.min(
      this.#quickDate,
      toSixDecimals(Math.max(now + NOTICE_SECONDS, earliest)),
    );
    this.noteChange(now);
  }

  /** Anything that may let a job start calls for the next periodic passes. */
  noteChange(now: number): void {
    const { main, backfill } = this.#parameters;
    if (this.#fullDate === Infinity) {
      this.#fullDate = nextBeat(this.#lastFullDate, main.intervalSeconds, now);
    }
    if (this.#backfillDate < Infinity || backfill === undefined) return;
    const last = this.#lastBackfillDate, { intervalSeconds } = backfill;
    this.#backfillDate = this.#isBeating
      ? nextBeat(last, intervalSeconds, now)
      : toSixDecimals(Math.max(now + NOTICE_SECONDS, last + intervalSeconds));
  }

  /** Counts as done the passes that were due before now, while no job waited and none was run. */
  skipIdlePasses(now: number): void {
    while (this.nextDate < now) {
      const date = this.nextDate;
      this.takeMainPass(date);
      this.takeBackfillPass(date, false);
    }
  }

  /** The depth of the main pass that is due, if one is. It then counts as done. */
  takeMainPass(now: number): number | undefined {
    const isFull = this.#fullDate <= now;
    if (!isFull && this.#quickDate > now) return undefined;
    if (isFull) [this.#lastFullDate, this.#fullDate] = [this.#fullDate, Infinity];
    this.#quickDate = Infinity;
    this.#lastMainDate = now;
    return isFull ? Infinity : this.#parameters.main.queueDepth;
  }

  /** Whether a pass of backfill is due. It then counts as done. */
  takeBackfillPass(now: number, isAnyWaiting: boolean): boolean {
    if (this.#backfillDate > now) return false;
    this.#backfillDate = Infinity;
    this.#lastBackfillDate = now;
    this.#isBeating = isAnyWaiting;
    return isAnyWaiting;
  }
}

/** The first date from `now` on that is one or more whole periods after `origin`. */
function nextBeat(origin: number, periodSeconds: number, now: number): number {
  if (periodSeconds === Infinity) return Infinity;
  const period = Math.max(1, periodSeconds), elapsed = toSixDecimals(now - origin);
  return toSixDecimals(origin + Math.max(1, Math.ceil(elapsed / period)) * period);
}

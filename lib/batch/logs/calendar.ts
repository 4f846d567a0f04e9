/** Ties the dates of a run to the wall clock of its site. */

import { changesOfZone, shiftBefore } from "./clock_changes.ts";
import type { ClockChange } from "./model.ts";

/** A run may go on for long after its last submission. */
const MARGIN_SECONDS = 366 * 86_400;

/** A wall date counts seconds since 1970 as if the site's clock showed UTC. */
export class Calendar {
  /** `start` is date 0 on the clock before all the `changes`, and `epoch` the same in Unix time. */
  constructor(
    readonly start: number,
    private readonly changes: readonly ClockChange[] = [],
    readonly epoch = start,
  ) {}

  /** For a log in Unix time whose submissions span that many seconds, if there is such a zone. */
  static inZone(
    zone: string | undefined,
    epoch: number,
    spanSeconds: number,
  ): Calendar | undefined {
    if (zone === undefined) return undefined;
    let start;
    try {
      const instant = Temporal.Instant.fromEpochMilliseconds(Math.round(1000 * epoch));
      start = epoch + instant.toZonedDateTimeISO(zone).offsetNanoseconds / 1e9;
    } catch {
      return undefined;
    }
    const changes = changesOfZone(zone, start, start + spanSeconds + MARGIN_SECONDS);
    return new Calendar(start, changes, epoch);
  }

  /** The run's date at which the site's clock shows `wallDate`. */
  dateOf(wallDate: number): number {
    return wallDate - shiftBefore(wallDate, this.changes) - this.start;
  }

  /** What the site's clock shows at a date of the run. */
  wallDateOf(date: number): number {
    const passed = this.changes.filter((change) => this.#dateOfChange(change) <= date);
    return this.start + date + shiftBefore(Infinity, passed);
  }

  /** Date 0 and that of each change, with what the clock then shows. */
  marks(): [date: number, shown: string][] {
    const dates = this.changes.map((it) => this.#dateOfChange(it)).filter((date) => date > 0);
    return [0, ...dates].map((date) => [date, describeDate(this.wallDateOf(date))]);
  }

  #dateOfChange({ date, shiftSeconds }: ClockChange): number {
    return this.dateOf(date) + shiftSeconds;
  }
}

/** A wall date, as `2026-03-01T08:00:00`. */
export function describeDate(seconds: number): string {
  return new Date(1000 * seconds).toISOString().slice(0, 19);
}

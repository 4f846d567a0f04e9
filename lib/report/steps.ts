/** Quantities over time, worked out from the jobs. */

import type { Row } from "../base/formats/mod.ts";
import { type Blocks, orderOf } from "./blocks.ts";
import type { Steps } from "./model.ts";

export class StepList {
  readonly #dates: number[] = [];
  readonly #values: number[] = [];

  /** Dates must not go back. Of several values at one date, the last holds. */
  set(date: number, value: number): void {
    if (this.#dates.at(-1) === date) this.#values.pop();
    else this.#dates.push(date);
    this.#values.push(value);
  }

  steps(): Steps {
    return { dates: Float64Array.from(this.#dates), values: Float64Array.from(this.#values) };
  }
}

/** The `time` of a row, in a table whose last row so far was at `lastDate`. */
export function timeFrom(lastDate: number, row: Row): number {
  const date = row.number("time");
  if (date < lastDate) throw row.fault('This row goes back in time: sort the rows by "time"');
  return date;
}

/** The area under a quantity over time. */
export function integralOf({ dates, values }: Steps): number {
  return dates.subarray(1).reduce((sum, date, at) => sum + values[at]! * (date - dates[at]!), 0);
}

/** Visits two ascending lists of dates as one. At a tie, `rises` come first. */
function merge(
  rises: Float64Array,
  falls: Float64Array,
  visit: (date: number, position: number, change: 1 | -1) => void,
): void {
  for (let rise = 0, fall = 0; fall < falls.length;) {
    if (rise < rises.length && rises[rise]! <= falls[fall]!) visit(rises[rise]!, rise++, 1);
    else visit(falls[fall]!, fall++, -1);
  }
}

export function countWaitingJobs(
  submitDates: Float64Array,
  startDates: Float64Array,
  endDate: number,
): Steps {
  const list = new StepList();
  let waiting = 0;
  merge(submitDates.toSorted(), startDates.toSorted(), (date, _, change) => {
    list.set(date, waiting += change);
  });
  list.set(endDate, 0);
  return list.steps();
}

/** A host that jobs share counts once. Hosts from `hostCount` on are storage, and do not count. */
export function countBusyHosts(
  blocks: Blocks,
  hostCount: number,
  firstDate: number,
  lastDate = firstDate,
): Steps {
  const list = new StepList(), jobsOnHost = new Int32Array(hostCount);
  const byEnd = orderOf(blocks.ends);
  let busy = 0;
  list.set(firstDate, 0);
  merge(blocks.starts, blocks.ends.toSorted(), (date, position, change) => {
    const block = change > 0 ? position : byEnd[position]!, first = blocks.rows[block]!;
    const end = Math.min(hostCount, first + blocks.rowCounts[block]!);
    const turningCount = change > 0 ? 1 : 0;
    for (let host = first; host < end; host++) {
      if ((jobsOnHost[host]! += change) === turningCount) busy += change;
    }
    list.set(date, busy);
  });
  if (blocks.ends.every((end) => end < lastDate)) list.set(lastDate, 0);
  return list.steps();
}

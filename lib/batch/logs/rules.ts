/** Makes the jobs of a log fit to simulate, and enters every change in the ledger. */

import type { Ledger } from "./ledger.ts";
import type { Row } from "./model.ts";

/** Leaves out rows that repeat an earlier one, and gives the others ids of their own. */
export function withDistinctIds(rows: Row[], ledger: Ledger): Row[] {
  const rise = rows.every(({ id }, at) =>
    typeof id === "number" && (at === 0 || id > (rows[at - 1]!.id as number))
  );
  if (rise) return rows;
  const earlierById = new Map<Row["id"], Row | Set<string>>();
  return rows.filter((row) => {
    const earlier = earlierById.get(row.id);
    if (earlier === undefined) return earlierById.set(row.id, row);
    const runs = earlier instanceof Set ? earlier : new Set([factsOf(earlier)]);
    earlierById.set(row.id, runs);
    if (runs.size === runs.add(factsOf(row)).size) {
      return ledger.add("skipped", "the same as an earlier row", row);
    }
    ledger.add("noted", "has the id of an earlier job: ~2, ~3 and so on are added to it", row);
    row.id = `${row.id}~${runs.size}`;
    return true;
  });
}

function factsOf({ submitDate, waitSeconds, runSeconds, limitSeconds, hostCount }: Row): string {
  return [submitDate, waitSeconds, runSeconds, limitSeconds, hostCount].join();
}

/** Gives a row a run time and a limit above 0. Returns whether it was adjusted in any way. */
export function adjust(row: Row, allowsOverrun: boolean, ledger: Ledger): boolean {
  const isInstant = row.runSeconds === 0;
  if (isInstant) {
    row.runSeconds = 0.001;
    ledger.add("adjusted", "run time of 0: it runs for 1 ms", row);
  }
  if (row.adjustments) {
    for (const reason of row.adjustments) {
      ledger.add("adjusted", reason, row);
    }
  }
  const { runSeconds, limitSeconds } = row;
  if (runSeconds < limitSeconds) return isInstant || row.adjustments !== undefined;
  if (limitSeconds > 0 && runSeconds > limitSeconds && !allowsOverrun) {
    ledger.add("adjusted", "ran past its limit: stopped there, see --allow-overrun", row);
    return true;
  }
  const reason = limitSeconds <= 0
    ? "no limit: its run time plus 1 ms stands in"
    : runSeconds === limitSeconds
    ? "ran exactly to its limit: the limit gains 1 ms"
    : "ran past its limit: the limit becomes its run time plus 1 ms";
  ledger.add("adjusted", reason, row);
  row.limitSeconds = roundedToMicroseconds(runSeconds + 0.001);
  return true;
}

/** Drops the noise that sums of decimals leave in the last bits. */
export function roundedToMicroseconds(seconds: number): number {
  return Number.isInteger(seconds) ? seconds : Math.round(seconds * 1e6) / 1e6;
}

/** The most hosts that the jobs held at once. One with no known wait starts as it arrives. */
export function peakUse(rows: readonly Row[]): number {
  const startOf = (row: Row) => row.submitDate + Math.max(0, row.waitSeconds);
  // An instant's job fills no interval, but the machine was large enough for it.
  const lasting = rows.filter(({ runSeconds }) => runSeconds > 0.001);
  const starts = Float64Array.from(lasting, startOf);
  const ends = starts.map((start, at) => roundedToMicroseconds(start + lasting[at]!.runSeconds));
  const orderOf = (dates: Float64Array) =>
    Array.from(dates.keys()).sort((one, other) => dates[one]! - dates[other]!);
  const byEnd = orderOf(ends);
  let peak = rows.reduce((largest, { hostCount }) => Math.max(largest, hostCount), 1);
  let used = 0, endedCount = 0;
  for (const started of orderOf(starts)) {
    const now = roundedToMicroseconds(starts[started]!);
    while (ends[byEnd[endedCount]!]! <= now) used -= lasting[byEnd[endedCount++]!]!.hostCount;
    peak = Math.max(peak, used += lasting[started]!.hostCount);
  }
  return peak;
}

/** What the jobs of a log show of the machine's size. */

import type { MachineSize, Row } from "./model.ts";
import { roundedToMicroseconds } from "./rules.ts";

export function largestJob(rows: readonly Row[]): number {
  return rows.reduce((largest, { hostCount }) => Math.max(largest, hostCount), 1);
}

/**
 * The peak use as the machine. A log without waits has none to give, unless its jobs never
 * compete: the sum of the jobs that arrive together is the machine on which nobody would wait.
 */
export function machineOfPeak(rows: readonly Row[]): MachineSize | undefined {
  const dated = rows.filter(({ waitSeconds }) => waitSeconds >= 0), largest = largestJob(rows);
  if (2 * dated.length <= rows.length && peakUse(rows) > largest) return undefined;
  return { hostCount: Math.max(largest, peakUse(dated)), source: "the log's peak use" };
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
  let peak = largestJob(rows);
  let used = 0, endedCount = 0;
  for (const started of orderOf(starts)) {
    const now = roundedToMicroseconds(starts[started]!);
    while (ends[byEnd[endedCount]!]! <= now) used -= lasting[byEnd[endedCount++]!]!.hostCount;
    peak = Math.max(peak, used += lasting[started]!.hostCount);
  }
  return peak;
}

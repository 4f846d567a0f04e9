/** What the charts and tables of batch runs say of one job. */

import { boundedSlowdown, formatFixed } from "../../../base/mod.ts";
import { type BatchRun, REQUEUED } from "../../model.ts";
import type { Key } from "../chart/scene.ts";
import { REAL } from "../colours.ts";
import { range } from "../d3.ts";
import { positionsWhere } from "../search.ts";

/** A run with the look of its lines. */
export interface KeyedRun extends BatchRun {
  readonly key: Key;
}

/** The last attempt of a requeued job counts the earlier ones too, here and below. */
export function waitOf({ jobs }: BatchRun, job: number): number {
  return jobs.startDates[job]! - jobs.submitDates[job]! + jobs.earlierWaitSeconds[job]!;
}

export function firstSubmitDateOf({ jobs }: BatchRun, job: number): number {
  return jobs.submitDates[job]! - jobs.earlierWaitSeconds[job]! - jobs.earlierRunSeconds[job]!;
}

export function slowdownOf(run: BatchRun, job: number): number {
  const turnaround = run.jobs.finishDates[job]! - firstSubmitDateOf(run, job);
  return boundedSlowdown(turnaround, turnaround - waitOf(run, job));
}

export function formatSlowdown(slowdown: number): string {
  return formatFixed(slowdown, 2);
}

/** The jobs that count in the figures, or those of them that `keeps` accepts. */
export function countedJobs(
  { jobs: { outcomes } }: BatchRun,
  keeps = (_: number) => true,
): Int32Array {
  return positionsWhere([0, outcomes.length], (job) => outcomes[job] !== REQUEUED && keeps(job));
}

/**
 * What `of` gives for the real machine, once for each log. It is a list of numbers, so that the
 * runs of one log can be told by their equal lists.
 */
export function realSeries<Values extends ArrayLike<number>>(
  runs: readonly KeyedRun[],
  of: (run: KeyedRun) => Values,
): { key: Key; values: Values }[] {
  const all = runs.map((run) => ({ run, values: of(run) }));
  const areEqual = (one: Values, other: Values) =>
    one.length === other.length && range(one.length).every((at) => isClose(one[at]!, other[at]!));
  const distinct = all.filter(({ values }, at) =>
    range(values.length).some((it) => !Number.isNaN(values[it])) &&
    !all.slice(0, at).some((earlier) => areEqual(earlier.values, values))
  );
  return distinct.map(({ run: { key }, values }) => {
    const own = { name: `log of ${key.name}`, colour: key.colour };
    const shared = { name: "real, from the log", colour: REAL };
    return { key: { ...distinct.length > 1 ? own : shared, dash: [4, 3] }, values };
  });
}

/** Sums of the same values in another order differ in their last digits. */
function isClose(one: number, other: number): boolean {
  return Object.is(one, other) || Math.abs(one - other) <= 1e-9 * Math.abs(one);
}

/** The headline figures of batch runs. */

import { type BatchFigures, percent, type Statistics, statisticsOf } from "../../../base/mod.ts";
import { REQUEUED } from "../../model.ts";
import { keyElement } from "../chart/legend.ts";
import { formatEnergy, formatExactDuration, formatNumber } from "../format.ts";
import { table } from "../table.ts";
import { formatSlowdown, type KeyedRun } from "./jobs.ts";

/** What one column of the table of figures is made of. */
interface Column extends BatchFigures {
  readonly knowsHosts: boolean;
  readonly requeuedAttempts: number;
  readonly logWaitSeconds: Statistics | null;
}

type Figure = readonly [
  label: string,
  of: (it: Column) => number | null | undefined,
  format: (it: number) => string,
];

/** A figure that no run has gets no row. */
const FIGURES: readonly Figure[] = [
  ["Hosts", (it) => it.knowsHosts ? it.computeHosts : null, formatNumber],
  ["CPUs", (it) => it.computeCores, formatNumber],
  ["Jobs", ({ jobs }) => jobs.total, formatNumber],
  ["Jobs that failed", ({ jobs }) => jobs.failed, formatNumber],
  ["Jobs that reached the walltime", ({ jobs }) => jobs.reachedWalltime, formatNumber],
  ["Jobs that were killed", ({ jobs }) => jobs.killed, formatNumber],
  ["Jobs that were rejected", ({ jobs }) => jobs.rejected, formatNumber],
  ["Times that a job was requeued", (it) => it.requeuedAttempts, formatNumber],
  ["Makespan", (it) => it.makespanSeconds, formatExactDuration],
  ["Utilisation", (it) => it.utilisation, percent],
  ["Mean wait", (it) => it.waitSeconds?.mean, formatExactDuration],
  ["Mean wait in the log", (it) => it.logWaitSeconds?.mean, formatExactDuration],
  ["Median wait", (it) => it.waitSeconds?.median, formatExactDuration],
  ["Median wait in the log", (it) => it.logWaitSeconds?.median, formatExactDuration],
  ["95th percentile of waits", (it) => it.waitSeconds?.p95, formatExactDuration],
  ["95th percentile of waits in the log", (it) => it.logWaitSeconds?.p95, formatExactDuration],
  ["Longest wait", (it) => it.waitSeconds?.max, formatExactDuration],
  ["Mean bounded slowdown", (it) => it.boundedSlowdown?.mean, formatSlowdown],
  ["Median bounded slowdown", (it) => it.boundedSlowdown?.median, formatSlowdown],
  ["95th percentile of bounded slowdowns", (it) => it.boundedSlowdown?.p95, formatSlowdown],
  ["Energy, first submission to last finish", (it) => it.consumedJoules, formatEnergy],
];

export function figuresTable(runs: readonly KeyedRun[]): HTMLElement {
  const columns = runs.map(({ figures, knowsHosts, jobs }): Column => {
    const logWaitSeconds = statisticsOf(jobs.logWaitSeconds.filter((wait) => wait >= 0));
    const requeuedAttempts = jobs.outcomes.filter((outcome) => outcome === REQUEUED).length;
    return { ...figures, knowsHosts, requeuedAttempts, logWaitSeconds };
  });
  const rows = FIGURES.flatMap(([label, of, format]) => {
    const values = columns.map((column) => of(column) ?? null);
    if (values.every((value) => value === null || (value === 0 && /^(Jobs|Times) /.test(label)))) {
      return [];
    }
    return [[label, ...values.map((value) => value === null ? "–" : format(value))]];
  });
  return table("figures", ["", ...runs.map(({ key }) => keyElement(key))], rows);
}

/** The headline figures of batch runs, and the distributions behind them. */

import {
  type BatchFigures,
  boundedSlowdown,
  formatFixed,
  percent,
  type Statistics,
  statisticsOf,
} from "../../base/mod.ts";
import type { BatchRun } from "../model.ts";
import { element, panel, table } from "./dom.ts";
import { formatDuration, formatEnergy, formatExactDuration, formatNumber } from "./format.ts";
import { addLineChart, type ChartLine, keyOf, legendOf } from "./line_chart.ts";
import { listedTicks, SHARE_TICKS } from "./plot.ts";
import { countUpTo } from "./search.ts";

const POINTS = 300;
const POWERS_OF_TEN = Array.from({ length: 9 }, (_, power) => 10 ** power);
const WAIT_TICKS = [1e-3, 0.01, 0.1, 1, 10, 60, 600, 3600, 21600, 86400, 604800, 2592000, 31536000];

/** A run with its line, and its jobs' values in ascending order. */
interface Studied {
  readonly run: BatchRun;
  readonly line: ChartLine;
  readonly waits: Float64Array;
  readonly logWaits: Float64Array;
  readonly slowdowns: Float64Array;
}

export function waitOf({ jobs }: BatchRun, job: number): number {
  return jobs.startDates[job]! - jobs.submitDates[job]!;
}

export function slowdownOf({ jobs }: BatchRun, job: number): number {
  const finish = jobs.finishDates[job]!;
  return boundedSlowdown(finish - jobs.submitDates[job]!, finish - jobs.startDates[job]!);
}

export function study(run: BatchRun, line: ChartLine): Studied {
  const { startDates, logWaitSeconds } = run.jobs;
  return {
    run,
    line,
    waits: startDates.map((_, job) => waitOf(run, job)).sort(),
    logWaits: logWaitSeconds.filter((wait) => wait >= 0).sort(),
    slowdowns: startDates.map((_, job) => slowdownOf(run, job)).sort(),
  };
}

/** What one column of the table of figures is made of. */
interface Column extends BatchFigures {
  readonly knowsHosts: boolean;
  readonly logWaitSeconds: Statistics | null;
}

type Figure = readonly [
  label: string,
  of: (it: Column) => number | null | undefined,
  format: (it: number) => string,
];

export function formatSlowdown(slowdown: number): string {
  return formatFixed(slowdown, 2);
}

/** A figure that no run has gets no row. */
const FIGURES: readonly Figure[] = [
  ["Hosts", (it) => it.knowsHosts ? it.computeHosts : null, formatNumber],
  ["Jobs", ({ jobs }) => jobs.total, formatNumber],
  ["Jobs that failed", ({ jobs }) => jobs.failed, formatNumber],
  ["Jobs that reached the walltime", ({ jobs }) => jobs.reachedWalltime, formatNumber],
  ["Jobs that were killed", ({ jobs }) => jobs.killed, formatNumber],
  ["Jobs that were rejected", ({ jobs }) => jobs.rejected, formatNumber],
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

export function figuresTable(runs: readonly Studied[]): HTMLElement {
  const columns = runs.map(({ run: { figures, knowsHosts }, logWaits }): Column => (
    { ...figures, knowsHosts, logWaitSeconds: statisticsOf(logWaits.slice()) }
  ));
  const rows = FIGURES.flatMap(([label, of, format]) => {
    const values = columns.map((column) => of(column) ?? null);
    if (values.every((value) => value === null || (value === 0 && /^Jobs /.test(label)))) return [];
    return [[label, ...values.map((value) => value === null ? "–" : format(value))]];
  });
  return table("figures", ["", ...runs.map(({ line }) => keyOf(line))], rows);
}

interface Sample extends ChartLine {
  readonly sorted: Float64Array;
}

export function addDistributions(section: HTMLElement, runs: readonly Studied[]): void {
  const grid = section.appendChild(element("div", "grid"));
  const waits: Sample[] = runs.map(({ line, waits }) => ({ ...line, sorted: waits }));
  const logged = runs.filter(({ logWaits }, at) =>
    logWaits.length > 0 &&
    !runs.slice(0, at).some((earlier) => areEqual(earlier.logWaits, logWaits))
  );
  for (const { line, logWaits: sorted } of logged) {
    const isOnly = logged.length === 1;
    const name = isOnly ? "real, from the log" : `log of ${line.name}`;
    waits.push({ name, colour: isOnly ? "#8a8f98" : line.colour, dash: [4, 3], sorted });
  }
  const slowdowns = runs.map(({ line, slowdowns }) => ({ ...line, sorted: slowdowns }));
  const waitPanel = panel(grid, "Wait: share of jobs up to each value", legendOf(waits));
  const slowdownPanel = panel(
    grid,
    "Bounded slowdown: share up to each value",
    legendOf(slowdowns),
  );
  const least = largestOf(waits) > 10 ? 1 : 1e-3;
  addDistribution(waitPanel, waits, least, WAIT_TICKS, formatWait);
  const ticks = largestOf(slowdowns) < 100 ? [1, 1.5, 2, 3, 5, 10, 20, 50] : POWERS_OF_TEN;
  addDistribution(slowdownPanel, slowdowns, 1, ticks, formatNumber);
}

function formatWait(seconds: number): string {
  return formatDuration(Number(seconds.toPrecision(9)))
    .replace(/^60 s$/, "1 min").replace(/^60 min$/, "1 h").replace(/^24 h$/, "1 d");
}

function areEqual(one: Float64Array, other: Float64Array): boolean {
  return one.length === other.length && one.every((value, at) => value === other[at]);
}

function largestOf(samples: readonly Sample[]): number {
  return Math.max(...samples.map(({ sorted }) => sorted.at(-1) ?? 0));
}

/** The share of each sample up to a value, on a logarithmic axis that starts at `least`. */
function addDistribution(
  box: HTMLElement,
  samples: readonly Sample[],
  least: number,
  ticks: readonly number[],
  format: (value: number) => string,
): void {
  const from = Math.log10(least), to = Math.log10(Math.max(2 * least, 1.1 * largestOf(samples)));
  const powers = Array.from({ length: POINTS + 1 }, (_, at) => from + (to - from) * at / POINTS);
  const shares = samples.map(({ sorted }) =>
    powers.map((power) => sorted.length ? countUpTo(sorted, 10 ** power) / sorted.length : null)
  );
  addLineChart(box, {
    heightPixels: 240,
    lines: samples,
    xTicks: listedTicks(ticks.map(Math.log10), (power) => format(10 ** power), 44),
    yTicks: SHARE_TICKS,
    xRange: [from, to],
    yRange: [0, 1.02],
    data: () => [powers, ...shares],
    heading: (power) => ["At most", format(10 ** power)],
    format: percent,
  });
}

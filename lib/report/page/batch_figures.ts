/** The headline figures of batch runs, and the distributions behind them. */

import { formatFixed } from "../../base/printf.ts";
import { boundedSlowdown } from "../../base/slowdown.ts";
import { percent } from "../../base/wording.ts";
import { type BatchRun, OUTCOMES } from "../model.ts";
import { element, panel, table } from "./dom.ts";
import { formatDuration, formatEnergy, formatExactDuration, formatNumber } from "./format.ts";
import { addLineChart, keyOf, legendOf, type Line, meanBetween } from "./line_chart.ts";
import { listedTicks, SHARE_TICKS } from "./plot.ts";
import { countUpTo } from "./search.ts";

const POINTS = 300;
const POWERS_OF_TEN = Array.from({ length: 9 }, (_, power) => 10 ** power);
const WAIT_TICKS = [1e-3, 0.01, 0.1, 1, 10, 60, 600, 3600, 21600, 86400, 604800, 2592000, 31536000];

/** A run with its line, and its jobs' figures in ascending order. */
interface Studied {
  readonly run: BatchRun;
  readonly line: Line;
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

export function study(run: BatchRun, line: Line): Studied {
  const { startDates, logWaitSeconds } = run.jobs;
  return {
    run,
    line,
    waits: startDates.map((_, job) => waitOf(run, job)).sort(),
    logWaits: logWaitSeconds.filter((wait) => wait >= 0).sort(),
    slowdowns: startDates.map((_, job) => slowdownOf(run, job)).sort(),
  };
}

function mean(values: Float64Array): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** The least value that `share` of the values do not exceed. */
function quantile(sorted: Float64Array, share: number): number {
  return sorted[Math.ceil(share * sorted.length) - 1] ?? NaN;
}

type Figure = readonly [label: string, of: (it: Studied) => number, format: (it: number) => string];

/** A figure that is NaN for every run has no row. */
const FIGURES: readonly Figure[] = [
  ["Hosts", ({ run }) => run.hostCount, formatNumber],
  ["Jobs", ({ run }) => run.jobs.names.length + run.rejectedJobs, formatNumber],
  ...OUTCOMES.map((name, outcome): Figure => [
    `Jobs that ${name === "killed" ? "were killed" : name}`,
    ({ run }) => run.jobs.outcomes.filter((it) => it === outcome).length,
    formatNumber,
  ]).slice(1),
  ["Jobs that were rejected", ({ run }) => run.rejectedJobs, formatNumber],
  ["Makespan", ({ run }) => run.makespanSeconds, formatExactDuration],
  [
    "Utilisation",
    ({ run }) => meanBetween(run.busyHosts, run.firstSubmitDate, Infinity) / run.hostCount,
    percent,
  ],
  ["Mean wait", ({ waits }) => mean(waits), formatExactDuration],
  ["Mean wait in the log", ({ logWaits }) => mean(logWaits), formatExactDuration],
  ["Median wait", ({ waits }) => quantile(waits, 0.5), formatExactDuration],
  ["Median wait in the log", ({ logWaits }) => quantile(logWaits, 0.5), formatExactDuration],
  ["Longest wait", ({ waits }) => quantile(waits, 1), formatExactDuration],
  ["Mean bounded slowdown", ({ slowdowns }) => mean(slowdowns), (value) => formatFixed(value, 2)],
  ["Energy, first submission to last finish", ({ run }) => run.joules ?? NaN, formatEnergy],
];

export function figuresTable(runs: readonly Studied[]): HTMLElement {
  const rows = FIGURES.flatMap(([label, of, format]) => {
    const values = runs.map(of);
    const isMoot = (value: number) => Number.isNaN(value) || (value === 0 && /^Jobs /.test(label));
    if (values.every(isMoot)) return [];
    return [[label, ...values.map((value) => Number.isNaN(value) ? "–" : format(value))]];
  });
  return table("figures", ["", ...runs.map(({ line }) => keyOf(line))], rows);
}

interface Sample extends Line {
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

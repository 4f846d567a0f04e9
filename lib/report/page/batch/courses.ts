/** Quantities over time: waits, the use of the machine, the queue and power. */

import { lastAtMost } from "../../../base/mod.ts";
import { numbersAt, orderOf } from "../../blocks.ts";
import type { Steps } from "../../model.ts";
import { linearAxis } from "../chart/axes.ts";
import { addChart } from "../chart/chart.ts";
import { type Line, lineLayer, lineRows } from "../chart/lines.ts";
import { bisectLeft, max, range } from "../d3.ts";
import { COUNT, DURATION, POWER, type Quantity, SHARE } from "../quantities.ts";
import type { TimeBar } from "../time_bar.ts";
import { countedJobs, firstSubmitDateOf, type KeyedRun, realSeries, waitOf } from "./jobs.ts";

const SLICES = 400;
/** A mean needs several jobs to be more than noise. */
const SLICES_OF_JOBS = 60;

/** A stretch of time, and the mean over it or NaN. */
type Slice = readonly [from: number, to: number];
type Mean = (slice: Slice) => number;

interface Course {
  readonly title: string;
  readonly unit: string;
  readonly quantity: Quantity;
  readonly sliceCount: number;
  lines(slices: readonly Slice[]): Line[];
}

export function addCourses(parent: HTMLElement, runs: readonly KeyedRun[], time: TimeBar): void {
  const addSteps = (
    title: string,
    unit: string,
    quantity: Quantity,
    stepsOf: (run: KeyedRun) => Steps | undefined,
    wholeOf = (_: KeyedRun) => 1,
  ) => {
    const having = runs.filter(stepsOf);
    const lines = (slices: readonly Slice[]) =>
      having.map((run) => ({
        key: run.key,
        values: slices.map((it) => meanOf(stepsOf(run)!, it) / wholeOf(run)),
      }));
    if (having.length > 0) {
      addCourse(parent, time, { title, unit, quantity, sliceCount: SLICES, lines });
    }
  };
  addCourse(parent, time, waitCourse(runs));
  if (runs.every(({ knowsHosts }) => knowsHosts)) {
    const wholeOf = ({ figures }: KeyedRun) => (figures.computeCores ?? figures.computeHosts) || 1;
    const units = new Set(runs.map((run) => run.busyCores ? "CPUs" : "hosts"));
    const unit = `share of ${[...units].join(" or ")}`;
    addSteps("Utilisation", unit, SHARE, (run) => run.busyCores ?? run.busyHosts, wholeOf);
  } else addSteps("Busy hosts", "hosts", COUNT, (run) => run.busyHosts);
  addSteps("Hosts out of service", "hosts", COUNT, (run) => run.outages?.downHosts);
  addSteps("Jobs in the queue", "jobs", COUNT, (run) => run.waitingJobs);
  addSteps("Power", "power", POWER, (run) => run.watts);
}

function waitCourse(runs: readonly KeyedRun[]): Course {
  const simulated = new Map(
    runs.map((run) => [run, meanBySubmission(run, (it) => waitOf(run, it))]),
  );
  const real = new Map(
    runs.map((run) => [run, meanBySubmission(run, (job) => run.jobs.logWaitSeconds[job]!)]),
  );
  return {
    title: "Mean wait, by date of submission",
    unit: "wait",
    quantity: DURATION,
    sliceCount: SLICES_OF_JOBS,
    lines: (slices) => [
      ...runs.map((run) => ({ key: run.key, values: slices.map(simulated.get(run)!) })),
      ...realSeries(runs, (run) => slices.map(real.get(run)!)),
    ],
  };
}

/** Over the jobs that were submitted in a slice, and whose value is known. */
function meanBySubmission(run: KeyedRun, valueOf: (job: number) => number): Mean {
  const jobs = countedJobs(run, (job) => valueOf(job) >= 0);
  const unordered = numbersAt(jobs, (job) => firstSubmitDateOf(run, job)),
    order = orderOf(unordered);
  let sum = 0;
  const dates = numbersAt(order, (at) => unordered[at]!);
  const sums = numbersAt(order, (at) => sum += valueOf(jobs[at]!));
  const sumBefore = (at: number) => sums[at - 1] ?? 0;
  return ([from, to]) => {
    const first = bisectLeft(dates, from), end = bisectLeft(dates, to);
    return (sumBefore(end) - sumBefore(first)) / (end - first);
  };
}

/** Over the part of a slice in which the quantity is known. */
function meanOf({ dates, values }: Steps, [from, to]: Slice): number {
  let sum = 0, seconds = 0;
  for (let at = lastAtMost(dates, from); at + 1 < dates.length && dates[at]! < to; at++) {
    const held = Math.min(to, dates[at + 1]!) - Math.max(from, dates[at]!);
    sum += held * values[at]!;
    seconds += held;
  }
  return sum / seconds;
}

/** Draws the mean in each slice of the time in view. */
function addCourse(parent: HTMLElement, time: TimeBar, course: Course): void {
  const { title, unit, quantity, sliceCount } = course, { zoom } = time;
  const scene = () => {
    const step = zoom.span / sliceCount, edgeAt = (slice: number) => zoom.min + slice * step;
    const lines = course.lines(range(sliceCount).map((at) => [edgeAt(at), edgeAt(at + 1)]));
    const positions = range(sliceCount).map((at) => edgeAt(at + 0.5));
    const most = quantity === SHARE ? 1 : max(lines, ({ values }) => max(values)) || 1;
    const heading = (date: number) => ["Around", time.dates.format(date, step)] as const;
    return {
      x: time.axis,
      y: linearAxis(quantity, -0.02 * most, 1.04 * most, unit),
      heightPixels: 125,
      keys: lines.map(({ key }) => key),
      layers: [lineLayer({ positions, lines, heading, format: quantity.format })],
      rows: () => time.withCalendar(lineRows("time", positions, lines), 0),
    };
  };
  addChart(parent, { title, xZoom: zoom, follows: [time], scene });
}

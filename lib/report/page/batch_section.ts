/** Batch runs side by side, on shared axes. */

import { percent } from "../../base/mod.ts";
import { rowsCovered } from "../blocks.ts";
import { type BatchRun, OUTCOMES } from "../model.ts";
import {
  addDistributions,
  figuresTable,
  formatSlowdown,
  slowdownOf,
  study,
  waitOf,
} from "./batch_figures.ts";
import { addBlockChart, type Colouring, heightForRows } from "./block_chart.ts";
import { CATEGORIES, lineStyle, RAMP } from "./colours.ts";
import { chooser, type Details, element, keyed, notesOf, panel, titleOf } from "./dom.ts";
import { formatDate, formatExactDuration, formatNumber, formatWithPrefix } from "./format.ts";
import { addTimeChart, type ChartLine, type Course, legendOf } from "./line_chart.ts";
import { cellTicks, numberTicks, SHARE_TICKS, TIME_TICKS } from "./plot.ts";
import { Zoom, zoomBar } from "./zoom.ts";

const MOST_RANGES_SHOWN = 8;
const WAIT_LIMITS_SECONDS = [10, 60, 600, 3600, 21600, 86400];

interface Scheme {
  readonly name: string;
  readonly colours: readonly string[];
  readonly labels: readonly string[];
  classes(run: BatchRun): Int32Array;
}

const SCHEMES: readonly Scheme[] = [
  {
    name: "wait",
    colours: RAMP,
    labels: [...WAIT_LIMITS_SECONDS.map((limit) => `< ${formatDate(limit, 1)}`), "1 d or more"],
    classes: (run) =>
      run.jobs.outcomes.map((_, job) =>
        WAIT_LIMITS_SECONDS.findLastIndex((limit) => waitOf(run, job) >= limit) + 1
      ),
  },
  { name: "outcome", colours: CATEGORIES, labels: OUTCOMES, classes: ({ jobs }) => jobs.outcomes },
  {
    name: "job",
    colours: CATEGORIES,
    labels: [],
    classes: ({ jobs }) => jobs.outcomes.map((_, job) => job % CATEGORIES.length),
  },
];

export function addBatchSection(section: HTMLElement, runs: readonly BatchRun[]): void {
  const studied = runs.map((run, at) => study(run, { name: titleOf(run), ...lineStyle(at) }));
  const begun = runs.filter(({ jobs }) => jobs.names.length > 0);
  section.append(element("h2", "", "Batch"), ...notesOf(runs), figuresTable(studied));
  if (begun.length === 0) return section.append(element("p", "note", "No job ran."));
  const time = new Zoom(
    Math.min(...begun.map((run) => run.firstSubmitDate)),
    Math.max(...begun.map((run) => run.figures.makespanSeconds)),
  );
  // Storage hosts come after the compute hosts.
  const rowCounts = runs.flatMap((run) => [run.figures.computeHosts, rowsCovered(run.blocks)]);
  const hosts = new Zoom(0, Math.max(...rowCounts), 1);
  const timed = section.appendChild(element("div", "", zoomBar(time, hosts)));
  addGanttCharts(timed, runs, time, hosts);
  addCourses(timed, runs, studied.map(({ line }) => line), time);
  addDistributions(section, studied);
}

function addGanttCharts(parent: HTMLElement, runs: readonly BatchRun[], time: Zoom, hosts: Zoom) {
  const legend = element("span", "legend");
  let colourings: Colouring[] = [];
  const useScheme = (position: number) => {
    const { colours, labels, classes } = SCHEMES[position]!;
    legend.replaceChildren(...labels.map((label, at) => keyed(colours[at]!, label)));
    colourings = runs.map(classes).map((byJob) => ({ colours, classOf: (job) => byJob[job]! }));
  };
  useScheme(0);
  const choice = chooser("Colour by", SCHEMES.map(({ name }) => name), 0, (position) => {
    useScheme(position);
    for (const redraw of redraws) redraw();
  });
  parent.append(element("div", "bar", choice, legend));
  const redraws = runs.map((run, at) =>
    addBlockChart(panel(parent, `Jobs on hosts: ${titleOf(run)}`), {
      heightPixels: heightForRows(hosts.span, runs.length > 1 ? 260 : 420),
      blocks: run.blocks,
      xZoom: time,
      yZoom: hosts,
      xTicks: TIME_TICKS,
      yTicks: cellTicks((host) => `host ${host}`, 24),
      colouring: () => colourings[at]!,
      label: (job) => run.jobs.names[job]!,
      details: (block) => jobDetails(run, block),
    })
  );
}

function jobDetails(run: BatchRun, block: number): Details {
  const { jobs, blocks: { items, rows, rowCounts } } = run, job = items[block]!;
  const ranges = [];
  let hostCount = 0;
  // A job's blocks lie next to each other.
  while (items[block - 1] === job) block--;
  for (; items[block] === job; block++) {
    const first = rows[block]!, count = rowCounts[block]!;
    ranges.push(count === 1 ? `${first}` : `${first}-${first + count - 1}`);
    hostCount += count;
  }
  if (ranges.length > MOST_RANGES_SHOWN) ranges.splice(MOST_RANGES_SHOWN, Infinity, "…");
  const start = jobs.startDates[job]!, finish = jobs.finishDates[job]!;
  const ifKnown = (label: string, seconds: number): Details =>
    Number.isNaN(seconds) ? [] : [[label, formatExactDuration(seconds)]];
  return [
    ["Job", jobs.names[job]!],
    ["Outcome", OUTCOMES[jobs.outcomes[job]!]!],
    ["Hosts", `${formatNumber(hostCount)}: ${ranges.join(" ")}`],
    ["Submitted", formatDate(jobs.submitDates[job]!, 1e-3)],
    ["Started", formatDate(start, 1e-3)],
    ["Finished", formatDate(finish, 1e-3)],
    ["Waited", formatExactDuration(waitOf(run, job))],
    ...ifKnown("Waited in the log", jobs.logWaitSeconds[job]!),
    ["Ran", formatExactDuration(finish - start)],
    ...ifKnown("Walltime", jobs.limitSeconds[job]!),
    ["Bounded slowdown", formatSlowdown(slowdownOf(run, job))],
  ];
}

function addCourses(
  parent: HTMLElement,
  runs: readonly BatchRun[],
  lines: ChartLine[],
  time: Zoom,
) {
  const add = (
    title: string,
    courseOf: (run: BatchRun) => Partial<Course>,
    options: Parameters<typeof addTimeChart>[3],
  ) => {
    const courses = runs.flatMap((run, at) => {
      const { steps, factor = 1 } = courseOf(run);
      return steps === undefined ? [] : [{ ...lines[at]!, steps, factor }];
    });
    if (courses.length === 0) return;
    addTimeChart(panel(parent, title, legendOf(courses)), courses, time, options);
  };
  const counted = { format: formatNumber, yTicks: numberTicks(formatNumber, 1) };
  if (runs.every(({ knowsHosts }) => knowsHosts)) {
    add(
      "Utilisation",
      ({ busyHosts, figures }) => ({ steps: busyHosts, factor: 1 / (figures.computeHosts || 1) }),
      { format: percent, yTicks: SHARE_TICKS, yRange: [0, 1.02] },
    );
  } else add("Busy hosts", (run) => ({ steps: run.busyHosts }), counted);
  add("Jobs in the queue", (run) => ({ steps: run.waitingJobs }), counted);
  const format = (watts: number) => formatWithPrefix(watts, "W");
  add("Power", (run) => ({ steps: run.watts }), { format, yTicks: numberTicks(format) });
}

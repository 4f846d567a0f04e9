/** Batch runs side by side, on shared axes. */

import { rowsCovered, thinnestPart } from "../../blocks.ts";
import type { BatchRun, Calendar } from "../../model.ts";
import { heightForRows } from "../chart/blocks.ts";
import { lineKey } from "../chart/lines.ts";
import { least } from "../d3.ts";
import { element, notesOf, titleOf } from "../dom.ts";
import { TimeBar } from "../time_bar.ts";
import { Zoom } from "../zoom.ts";
import { JobColours } from "./colourings.ts";
import { addCourses } from "./courses.ts";
import { addDistributions } from "./distributions.ts";
import { figuresTable } from "./figures.ts";
import { JobFinder } from "./finder.ts";
import { Gantt } from "./gantt.ts";
import { addGroups } from "./groups.ts";
import { addJobTable } from "./job_table.ts";

export function addBatchSection(section: HTMLElement, sources: readonly BatchRun[]): void {
  const runs = sources.map((run, at) => ({ ...run, key: lineKey(titleOf(run), at) }));
  const begun = runs.filter(({ jobs }) => jobs.names.length > 0);
  section.append(element("h2", "", "Batch"), ...notesOf(runs), figuresTable(runs));
  if (begun.length === 0) return section.append(element("p", "note", "No job ran."));
  const time = new TimeBar(
    "batch",
    Math.min(...begun.map((run) => run.firstSubmitDate)),
    Math.max(...begun.map((run) => run.figures.makespanSeconds)),
    sharedCalendar(begun),
  );
  // Storage hosts come after the compute hosts.
  const rowCounts = runs.flatMap((run) => [run.figures.computeHosts, rowsCovered(run.blocks)]);
  const hosts = new Zoom("batch.hosts", 0, Math.max(...rowCounts), 1);
  const colours = new JobColours(runs), finder = new JobFinder(runs, time.zoom, hosts);
  const thinnest = Math.min(...begun.map(({ blocks }) => thinnestPart(blocks)));
  const heightPixels = heightForRows(hosts.last / thinnest, runs.length > 1 ? 225 : 385);
  const settings = { time, hosts, colours, finder, heightPixels };
  const timed = section.appendChild(element("div"));
  time.addTo(timed, hosts);
  timed.append(element("div", "bar screen", colours.choice.element, finder.element));
  const gantts = runs.map((run) => new Gantt(timed, run, settings));
  addCourses(timed, runs, time);
  addJobTable(timed, gantts, settings);
  addDistributions(section, runs);
  addGroups(section, runs);
}

/** Runs that begin at different dates share an axis only of the time since their start. */
function sharedCalendar(runs: readonly BatchRun[]): Calendar | undefined {
  const origins = runs.map(({ calendar }) =>
    calendar && calendar.clockSeconds[0]! - calendar.dates[0]!
  );
  if (origins.some((origin) => origin !== origins[0])) return undefined;
  return least(runs, ({ calendar }) => -(calendar?.dates.length ?? 0))?.calendar;
}

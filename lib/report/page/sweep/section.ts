/** A sweep: the runs that need a look, its figures against its parameters, and all its runs. */

import { nameByParameters, PENDING, type Sweep, type SweepRun } from "../../model.ts";
import { element, notesOf, panel } from "../dom.ts";
import { formatCount, formatNumber } from "../format.ts";
import { numberColumn, SortableTable } from "../table.ts";
import { addCharts } from "./charts.ts";
import { REJECTED, Study } from "./study.ts";

/** `key` begins the names of its settings in the address. */
export function addSweepSection(section: HTMLElement, sweep: Sweep, key: string): void {
  const { runs, figureNames } = sweep, rejectedAt = figureNames.indexOf(REJECTED);
  const failed = runs.filter(({ status }) => status !== "ok" && status !== PENDING);
  const rejecting = runs.filter(({ figures }) => (figures[rejectedAt] ?? 0) > 0);
  const tally = `${formatCount(runs.length, "run")}, ${formatNumber(failed.length)} failed.`;
  section.append(
    element("h2", "", `Sweep: ${sweep.name}`),
    element("p", "", tally),
    ...notesOf([sweep]),
  );
  if (failed.length > 0) {
    panel(section, "Failed runs").append(runsTable(sweep, key, "failed", failed, []));
  }
  addCharts(section, new Study(sweep), key);
  if (rejecting.length > 0) {
    const counts = figureNames.filter((name) => name === REJECTED || name === "nb_jobs");
    panel(section, "Runs that rejected jobs").append(
      runsTable(sweep, key, "rejecting", rejecting, counts),
    );
  }
  const all = runsTable(sweep, key, "runs", runs, figureNames);
  section.append(
    element("details", "", element("summary", "", "All runs, with exact values"), all),
  );
}

function runsTable(
  { parameterNames, figureNames }: Sweep,
  key: string,
  className: string,
  runs: readonly SweepRun[],
  figures: readonly string[],
): HTMLElement {
  const nameOf = ({ name, parameters }: SweepRun) =>
    nameByParameters(parameterNames.map((it, at) => [it, parameters[at]!])) || name;
  const figureColumn = (name: string) =>
    numberColumn(name, (row) => runs[row]!.figures[figureNames.indexOf(name)] ?? NaN, String);
  return new SortableTable(`${key}.${className}`, className, {
    noun: "run",
    rowCount: runs.length,
    columns: [
      { name: "run", value: (row) => nameOf(runs[row]!) },
      { name: "status", value: (row) => runs[row]!.status },
      ...figures.map(figureColumn),
      { name: "folder", value: (row) => runs[row]!.name },
    ],
  }).element;
}

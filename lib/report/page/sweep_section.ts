/** A sweep's figures against its parameters, and its failed runs. */

import { PENDING, type Sweep, type SweepRun } from "../model.ts";
import { lineStyle } from "./colours.ts";
import { chooser, element, notesOf, panel, table } from "./dom.ts";
import { formatCount, formatDuration, formatEnergy, formatNumber } from "./format.ts";
import { addLineChart, legendOf } from "./line_chart.ts";
import { listedTicks, numberTicks, TIME_TICKS } from "./plot.ts";

const MOST_LINES = 24, MOST_LINES_AT_FIRST = 8, MOST_ROWS = 1000;

/** What to do with a parameter that is not on the axis. Its values follow these in the list. */
const TREATMENTS = ["a line for each", "mean over all"];
const A_LINE_EACH = 0;

interface Parameter {
  readonly name: string;
  readonly column: number;
  readonly values: string[];
  readonly isNumeric: boolean;
}

function parametersOf({ parameterNames, runs }: Sweep): Parameter[] {
  return parameterNames.map((name, column) => {
    const values = [...new Set(runs.map((run) => run.parameters[column]!))];
    const isNumeric = values.every((value) => value !== "" && Number.isFinite(Number(value))) &&
      new Set(values.map(Number)).size === values.length;
    if (isNumeric) values.sort((one, other) => Number(one) - Number(other));
    return { name, column, values, isNumeric };
  });
}

function formatterOf(figure: string): (value: number) => string {
  if (/_joules$/.test(figure)) return formatEnergy;
  return /_seconds$|_time$|^makespan$/.test(figure) ? formatDuration : formatNumber;
}

export function addSweepSection(section: HTMLElement, sweep: Sweep): void {
  const failed = sweep.runs.filter(({ status }) => status !== "ok" && status !== PENDING);
  const tally = `${formatCount(sweep.runs.length, "run")}, ${formatNumber(failed.length)} failed.`;
  section.append(element("h2", "", `Sweep: ${sweep.name}`), element("p", "", tally));
  section.append(...notesOf([sweep]));
  if (failed.length > 0) {
    panel(section, "Failed runs: a point that needs one is left out").append(
      runsTable("failed", sweep, failed, []),
    );
  }
  const parameters = parametersOf(sweep), varied = parameters.filter((it) => it.values.length > 1);
  const axes = varied.length > 0 ? varied : parameters;
  if (axes.length > 0 && sweep.figureNames.length > 0) addExplorer(section, sweep, axes);
  const all = runsTable("runs", sweep, sweep.runs, sweep.figureNames);
  section.append(element("details", "", element("summary", "", "All runs"), all));
}

function runsTable(
  className: string,
  { parameterNames }: Sweep,
  runs: readonly SweepRun[],
  figureNames: readonly string[],
): HTMLElement {
  const rows = runs.slice(0, MOST_ROWS).map(({ name, parameters, status, figures }) => [
    name,
    ...parameters,
    status,
    ...figureNames.map((_, at) => String(figures[at] ?? "")),
  ]);
  if (runs.length > MOST_ROWS) rows.push([`and ${runs.length - MOST_ROWS} more in results.csv`]);
  return table(className, ["run", ...parameterNames, "status", ...figureNames], rows);
}

function addExplorer(section: HTMLElement, sweep: Sweep, parameters: Parameter[]): void {
  const controls = element("span", "bar"), charts = element("div");
  const useAxis = (position: number) => {
    const axis = parameters[position]!, treatments = new Map<Parameter, number>();
    const draw = () => drawCharts(charts, sweep, axis, treatments);
    let lineCount = 1;
    controls.replaceChildren();
    for (const parameter of parameters.filter((it) => it !== axis)) {
      const { name, values } = parameter, fits = lineCount * values.length <= MOST_LINES_AT_FIRST;
      if (fits) lineCount *= values.length;
      treatments.set(parameter, fits ? A_LINE_EACH : TREATMENTS.length);
      controls.append(
        chooser(name, [...TREATMENTS, ...values], treatments.get(parameter)!, (to) => {
          treatments.set(parameter, to);
          draw();
        }),
      );
    }
    draw();
  };
  const first = Math.max(0, parameters.findIndex(({ isNumeric }) => isNumeric));
  const choice = chooser("Against", parameters.map(({ name }) => name), first, useAxis);
  section.append(element("div", "bar sticky", choice, controls), charts);
  useAxis(first);
}

/** The runs of each line, by the line's name. */
function groupRuns(sweep: Sweep, treatments: Map<Parameter, number>): Map<string, SweepRun[]> {
  const chosen = sweep.runs.filter(({ parameters }) =>
    [...treatments].every(([{ values, column }, treatment]) =>
      treatment < TREATMENTS.length || parameters[column] === values[treatment - TREATMENTS.length]
    )
  );
  const split = [...treatments.keys()].filter((it) => treatments.get(it) === A_LINE_EACH);
  return Map.groupBy(
    chosen,
    ({ parameters }) =>
      split.map(({ name, column }) => `${name} ${parameters[column]}`).join(", ") || "runs",
  );
}

/** A figure's mean, or null if a run lacks it: leaving out runs that timed out would flatter. */
function meanOf(runs: readonly SweepRun[], figure: number): number | null {
  const known = runs.flatMap(({ status, figures }) => status === "ok" ? figures[figure] ?? [] : []);
  if (known.length === 0 || known.length < runs.length) return null;
  return known.reduce((sum, it) => sum + it) / known.length;
}

/** Numbers lie at their value, or at its logarithm when they range widely. Words are evenly apart. */
function placesOf({ values, isNumeric }: Parameter): { places: number[]; isLogarithmic: boolean } {
  const places = values.map((value, at) => isNumeric ? Number(value) : at);
  const isLogarithmic = isNumeric && places[0]! > 0 && places.at(-1)! / places[0]! >= 50;
  return { places: isLogarithmic ? places.map(Math.log10) : places, isLogarithmic };
}

function drawCharts(
  parent: HTMLElement,
  sweep: Sweep,
  axis: Parameter,
  treatments: Map<Parameter, number>,
): void {
  const groups = [...groupRuns(sweep, treatments)], hidden = groups.splice(MOST_LINES);
  const lines = groups.map(([name], at) => ({ name, ...lineStyle(at) }));
  const runsByValue = groups.map(([, runs]) =>
    Map.groupBy(runs, (it) => it.parameters[axis.column])
  );
  const grid = element("div", "grid");
  parent.replaceChildren(legendOf(lines), grid);
  if (hidden.length > 0) {
    grid.before(
      element("p", "note", `${formatCount(hidden.length, "more line")}: choose a value.`),
    );
  }
  const { places, isLogarithmic } = placesOf(axis);
  const margin = (places.at(-1)! - places[0]!) * (axis.isNumeric ? 0.05 : 0.25) || 1;
  const longest = axis.values.reduce((most, value) => Math.max(most, value.length), 0);
  const label = (place: number) => axis.values[places.indexOf(place)]!;
  const boxes = sweep.figureNames.map((name) => panel(grid, name));
  sweep.figureNames.forEach((name, figure) => {
    const format = formatterOf(name);
    const means = runsByValue.map((byValue) =>
      axis.values.map((value) => meanOf(byValue.get(value) ?? [], figure))
    );
    addLineChart(boxes[figure]!, {
      heightPixels: 240,
      lines,
      look: { width: axis.isNumeric ? 2 : 0, points: { show: true, size: 8, width: 1 } },
      xTitle: isLogarithmic ? `${axis.name} (logarithmic)` : axis.name,
      xTicks: listedTicks(places, label, 12 + 7 * longest),
      yTicks: format === formatDuration ? { ...TIME_TICKS, spacePixels: 30 } : numberTicks(format),
      xRange: [places[0]! - margin, places.at(-1)! + margin],
      data: () => [places, ...means],
      heading: (place) => [axis.name, label(place)],
      format,
    });
  });
}

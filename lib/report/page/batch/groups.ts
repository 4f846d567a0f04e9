/** Figures by partition, QOS, account and job size, the runs and the real machine side by side. */

import type { JobGroup } from "../../model.ts";
import { addChart } from "../chart/chart.ts";
import type { Point } from "../chart/point_layer.ts";
import { pointScene } from "../chart/points.ts";
import type { Key, Scene } from "../chart/scene.ts";
import { Choice } from "../controls.ts";
import { range } from "../d3.ts";
import { element } from "../dom.ts";
import { formatCount } from "../format.ts";
import { quantityOf } from "../quantities.ts";
import { numberColumn, SortableTable } from "../table.ts";
import { type KeyedRun, realSeries } from "./jobs.ts";

const REAL_PREFIX = "log_";
/** A site may have thousands of accounts. The chart shows those with the most jobs. */
const MOST_CHARTED = 15;
const KIND_NAMES = new Map([["qos", "QOS"], ["size", "job size"]]);

export function addGroups(section: HTMLElement, runs: readonly KeyedRun[]): void {
  const groups = runs.flatMap(({ groups = [] }) => groups), all = figuresOf(groups);
  const figures = all.filter((name) => !name.startsWith(REAL_PREFIX));
  if (figures.length === 0) return;
  const usual = Math.max(0, figures.indexOf("mean_waiting_time"));
  const choice = new Choice("batch.figure", "Figure by group", figures, usual);
  const grid = element("div", "grid");
  section.append(element("div", "bar screen", choice.element), grid);
  for (const [kind, members] of Map.groupBy(groups, ({ kind }) => kind)) {
    const scene = () => sceneOf(runs, kind, members, choice.value);
    addChart(grid, { title: `By ${KIND_NAMES.get(kind) ?? kind}`, follows: [choice], scene });
  }
  const owners = runs.flatMap(({ groups = [], key }) => groups.map(() => key.name));
  const table = new SortableTable("batch.groups", "groups", {
    noun: "row",
    rowCount: groups.length,
    columns: [
      { name: "group", value: (row) => `${groups[row]!.kind} ${groups[row]!.name}` },
      { name: "run", value: (row) => owners[row]! },
      ...all.map((name) =>
        numberColumn(name, (row) => figureOf(groups[row], name), quantityOf(name).format)
      ),
    ],
  });
  section.append(element("details", "", element("summary", "", "All groups"), table.element));
}

function figuresOf(groups: readonly JobGroup[]): string[] {
  return [...new Set(groups.flatMap(({ figures }) => figures.map(([name]) => name)))];
}

function figureOf(group: JobGroup | undefined, figure: string): number {
  return group?.figures.find(([name]) => name === figure)?.[1] ?? NaN;
}

/** `members` are the groups of this kind, of all runs. */
function sceneOf(
  runs: readonly KeyedRun[],
  kind: string,
  members: JobGroup[],
  figure: string,
): Scene {
  const names = [...new Set(members.map(({ name }) => name))], quantity = quantityOf(figure);
  const bySize = members.toSorted((one, other) =>
    figureOf(other, "nb_jobs") - figureOf(one, "nb_jobs")
  );
  const largest = [...new Set(bySize.map(({ name }) => name))].slice(0, MOST_CHARTED);
  const valuesOf = (column: string) => ({ groups = [] }: KeyedRun) => {
    const byName = new Map(groups.filter((it) => it.kind === kind).map((it) => [it.name, it]));
    return names.map((name) => figureOf(byName.get(name), column));
  };
  const series = [
    ...runs.map((run) => ({ key: run.key, values: valuesOf(figure)(run) })),
    ...realSeries(runs, valuesOf(REAL_PREFIX + figure)),
  ];
  const keys = series.map(({ key }, symbol): Key => ({ ...key, symbol, dash: undefined }));
  const charted = range(names.length).filter((at) => largest.includes(names[at]!));
  const points = charted.flatMap((at, place) =>
    series.map(({ values }, position): Point => ({
      series: position,
      place,
      value: values[at]!,
      low: NaN,
      high: NaN,
      details: () => [[kind, names[at]!], [keys[position]!, quantity.exact(values[at]!)]],
    })).filter(({ value }) => !Number.isNaN(value))
  );
  const leftOut = formatCount(names.length - charted.length, "smaller group");
  return {
    ...pointScene({
      parameter: { name: "", values: charted.map((at) => names[at]!), isNumeric: false },
      keys,
      points,
      quantity,
      valueTitle: figure,
      isLogarithmic: false,
      remarks: charted.length < names.length ? [`Only in the table and the CSV: ${leftOut}.`] : [],
    }),
    rows: () => [
      [kind, ...keys.map(({ name }) => `${figure} of ${name}`)],
      ...names.map((name, at) => [name, ...series.map(({ values }) => values[at]!)]),
    ],
  };
}

/** A chart for each figure of a sweep. */

import { nameByParameters, type SweepRun } from "../../model.ts";
import { addChart } from "../chart/chart.ts";
import type { Point } from "../chart/point_layer.ts";
import { pointScene, seriesKey } from "../chart/points.ts";
import type { Details, Key, Scene } from "../chart/scene.ts";
import { element } from "../dom.ts";
import { formatCount, formatNumber } from "../format.ts";
import { type Quantity, quantityOf } from "../quantities.ts";
import { Explorer } from "./explorer.ts";
import { type Estimate, REJECTED, type Selection, type Study } from "./study.ts";

const MOST_SERIES = 24;
const REJECTION_MARK = "†";
const COLUMNS = ["low", "high", "runs", "replications", "rejected_jobs"];

/** The runs that the reader has chosen: of each series, at each value of the axis. */
interface Chosen extends Selection {
  readonly keys: readonly Key[];
  readonly runs: readonly (readonly SweepRun[][])[];
  /** What holds for every chart. */
  readonly remarks: readonly string[];
}

type EstimatedPoint = Point & Estimate;

/** `key` begins the names of their settings in the address. */
export function addCharts(section: HTMLElement, study: Study, key: string): void {
  const explored = section.appendChild(element("div"));
  const explorer = new Explorer(explored, study, key);
  const grid = explored.appendChild(element("div", "grid"));
  let chosen = choose(study, explorer.selection);
  explorer.onChange(() => chosen = choose(study, explorer.selection));
  study.sweep.figureNames.forEach((title, figure) => {
    const scene = () => sceneOf(study, chosen, figure, explorer.isLogarithmic);
    addChart(grid, { title, follows: [explorer], scene });
  });
}

function choose(study: Study, selection: Selection): Chosen {
  const { axis, split, held, baseline } = selection;
  const series = [...study.select(selection)], hidden = series.splice(MOST_SERIES);
  const averaged = study.parameters.filter((it) =>
    it !== axis && !split.includes(it) && !held.some(([other]) => other === it)
  );
  const what = baseline ? "differences, paired by seed" : "runs";
  const remarks = [
    held.length > 0 && `With ${nameByParameters(held.map(([{ name }, value]) => [name, value]))}.`,
    averaged.length > 0 && `Mean over ${averaged.map(({ name }) => name).join(", ")}.`,
    study.seedCount > 1 && `Mean and 95% confidence interval of ${study.seedCount} ${what}.`,
    hidden.length > 0 && `${formatCount(hidden.length, "more line")} not drawn: choose a value.`,
  ];
  return {
    ...selection,
    keys: series.map(([name], at) => seriesKey(name, at)),
    runs: series.map(([, runs]) => runs),
    remarks: remarks.filter((remark) => remark !== false),
  };
}

function sceneOf(study: Study, chosen: Chosen, figure: number, isLogarithmic: boolean): Scene {
  const { axis, keys, baseline } = chosen, name = study.sweep.figureNames[figure]!;
  const estimates = estimatesOf(study, chosen, figure), quantity = quantityOf(name);
  const points = estimates.filter(({ count }) => count > 0);
  const remarks = [...chosen.remarks, ...remarksOn(points, estimates.length - points.length)];
  const valueTitle = baseline ? `minus ${baseline[0].name} ${baseline[1]}` : name;
  const rowOf = (it: EstimatedPoint) => {
    const numbers = [it.mean, it.low, it.high, it.count, it.plannedCount, it.rejectedJobs];
    return [keys[it.series]!.name, axis.values[it.place]!, ...numbers];
  };
  const header = ["series", axis.name, baseline ? `${name} ${valueTitle}` : name, ...COLUMNS];
  return {
    ...pointScene({ parameter: axis, keys, points, quantity, valueTitle, isLogarithmic, remarks }),
    rows: () => [header, ...estimates.map(rowOf)],
  };
}

/** One for each point that has runs, even if none of them gave the figure. */
function estimatesOf(study: Study, chosen: Chosen, figure: number): EstimatedPoint[] {
  const { axis, keys, baseline } = chosen, name = study.sweep.figureNames[figure]!;
  return axis.values.flatMap((value, place) =>
    keys.flatMap((key, series) => {
      const runs = chosen.runs[series]![place]!;
      if (runs.length === 0) return [];
      const estimate = study.estimate(runs, figure, baseline);
      const isHollow = estimate.count < estimate.plannedCount;
      const mark = name !== REJECTED && estimate.rejectedJobs > 0 ? REJECTION_MARK : "";
      const tag = `${isHollow ? `n=${estimate.count}` : ""} ${mark}`.trim();
      const heading: Details = [[key, ""], [axis.name, value]];
      const details = () => [...heading, ...detailsOf(estimate, quantityOf(name), chosen)];
      return [{ ...estimate, series, place, value: estimate.mean, isHollow, tag, details }];
    })
  );
}

function remarksOn(points: readonly EstimatedPoint[], lackCount: number): string[] {
  const hasHollow = points.some(({ isHollow }) => isHollow);
  const hasMark = points.some(({ tag }) => tag?.includes(REJECTION_MARK));
  const hasUnvaried = points.some(({ count, low }) => count > 1 && Number.isNaN(low));
  const lacking = formatCount(lackCount, "point");
  return [
    hasHollow && "A hollow point rests on fewer, and gives their number n.",
    hasUnvaried && "A point has no interval where every seed gave the same value.",
    hasMark && `${REJECTION_MARK} Runs rejected jobs, which count in no time or slowdown.`,
    lackCount > 0 && `${lacking} left out: runs failed or lack this figure.`,
  ].filter((remark) => remark !== false);
}

function detailsOf(estimate: Estimate, { exact }: Quantity, { baseline }: Selection): Details {
  const { mean, low, high, count, plannedCount, rejectedJobs } = estimate;
  const hasSeeds = plannedCount > 1;
  const rows: (Details[number] | false)[] = [
    [baseline ? "Difference" : hasSeeds ? "Mean" : "Value", exact(mean)],
    low < high && ["95% from", exact(low)],
    low < high && ["to", exact(high)],
    hasSeeds && [baseline ? "Pairs" : "Runs", `${count} of ${plannedCount}`],
    rejectedJobs > 0 && ["Rejected jobs", formatNumber(rejectedJobs)],
  ];
  return rows.filter((row) => row !== false);
}

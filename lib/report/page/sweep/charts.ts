/** A chart for each figure of a sweep. */

import { nameByParameters, type SweepRun } from "../../model.ts";
import { addChart } from "../chart/chart.ts";
import { type Point, pointScene, seriesKey } from "../chart/points.ts";
import type { Details, Key, Scene } from "../chart/scene.ts";
import { element } from "../dom.ts";
import { formatCount, formatNumber } from "../format.ts";
import { type Quantity, quantityOf } from "../quantities.ts";
import { Explorer } from "./explorer.ts";
import { type Estimate, REJECTED, type Selection, type Study } from "./study.ts";

const MOST_SERIES = 24;
const REJECTION_MARK = "†";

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
  const quantity = quantityOf(name), marksRejections = name !== REJECTED;
  const estimates = axis.values.flatMap((value, place) =>
    keys.flatMap((key, series): EstimatedPoint[] => {
      const runs = chosen.runs[series]![place]!, estimate = study.estimate(runs, figure, baseline);
      const { mean, count, plannedCount, rejectedJobs } = estimate, isHollow = count < plannedCount;
      const tags = [
        isHollow ? `n=${count}` : "",
        marksRejections && rejectedJobs > 0 ? REJECTION_MARK : "",
      ];
      const details =
        (): Details => [[key, ""], [axis.name, value], ...detailsOf(estimate, quantity, chosen)];
      const point = {
        ...estimate,
        series,
        place,
        value: mean,
        isHollow,
        tag: tags.join(" ").trim(),
        details,
      };
      return runs.length > 0 ? [point] : [];
    })
  );
  const points = estimates.filter(({ count }) => count > 0),
    lackCount = estimates.length - points.length;
  const remarks = [
    ...chosen.remarks,
    points.some(({ isHollow }) => isHollow) &&
    "A hollow point rests on only n.",
    points.some(({ tag }) => tag?.includes(REJECTION_MARK)) &&
    `${REJECTION_MARK} Runs rejected jobs, which count in no time or slowdown.`,
    lackCount > 0 &&
    `${formatCount(lackCount, "point")} left out: runs failed or lack this figure.`,
  ].filter((remark) => remark !== false);
  const valueTitle = baseline ? `minus ${baseline[0].name} ${baseline[1]}` : name;
  return {
    ...pointScene({ parameter: axis, keys, points, quantity, valueTitle, isLogarithmic, remarks }),
    rows: () => [
      [
        "series",
        axis.name,
        baseline ? `${name} ${valueTitle}` : name,
        "low",
        "high",
        "runs",
        "replications",
        "rejected_jobs",
      ],
      ...estimates.map((it) => [
        keys[it.series]!.name,
        axis.values[it.place]!,
        ...[it.mean, it.low, it.high, it.count, it.plannedCount, it.rejectedJobs],
      ]),
    ],
  };
}

function detailsOf(estimate: Estimate, { exact }: Quantity, { baseline }: Selection): Details {
  const { mean, low, high, count, plannedCount, rejectedJobs } = estimate,
    hasSeeds = plannedCount > 1;
  const rows: (Details[number] | false)[] = [
    [baseline ? "Difference" : hasSeeds ? "Mean" : "Value", exact(mean)],
    count > 1 && ["95% from", exact(low)],
    count > 1 && ["to", exact(high)],
    hasSeeds && [baseline ? "Pairs" : "Runs", `${count} of ${plannedCount}`],
    rejectedJobs > 0 && ["Rejected jobs", formatNumber(rejectedJobs)],
  ];
  return rows.filter((row) => row !== false);
}

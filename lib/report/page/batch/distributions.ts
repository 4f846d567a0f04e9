/** The share of jobs up to each wait and each slowdown. */

import { numbersAt } from "../../blocks.ts";
import { linearAxis, logarithmicAxis } from "../chart/axes.ts";
import { addChart } from "../chart/chart.ts";
import { type Line, lineLayer, lineRows } from "../chart/lines.ts";
import type { Key } from "../chart/scene.ts";
import { bisectRight, range } from "../d3.ts";
import { element } from "../dom.ts";
import { DURATION, NUMBER, type Quantity, SHARE } from "../quantities.ts";
import { countedJobs, type KeyedRun, realSeries, slowdownOf, waitOf } from "./jobs.ts";

const STEPS = 300;

interface Sample {
  readonly key: Key;
  /** In ascending order. */
  readonly values: Float64Array;
}

export function addDistributions(section: HTMLElement, runs: readonly KeyedRun[]): void {
  const grid = section.appendChild(element("div", "grid"));
  const samplesOf = (of: typeof waitOf) =>
    runs.map((run) => ({
      key: run.key,
      values: numbersAt(countedJobs(run), (it) => of(run, it)).sort(),
    }));
  const waits = [
    ...samplesOf(waitOf),
    ...realSeries(runs, ({ jobs }) => jobs.logWaitSeconds.filter((wait) => wait >= 0).sort()),
  ];
  addDistribution(grid, "Wait", waits, DURATION, largestOf(waits) > 10 ? 1 : 1e-3);
  addDistribution(grid, "Bounded slowdown", samplesOf(slowdownOf), NUMBER, 1);
}

function largestOf(samples: readonly Sample[]): number {
  return Math.max(...samples.map(({ values }) => values.at(-1) ?? 0));
}

/** The axis is logarithmic, and starts at `least`. */
function addDistribution(
  grid: HTMLElement,
  name: string,
  samples: readonly Sample[],
  quantity: Quantity,
  least: number,
): void {
  const most = Math.max(2 * least, 1.1 * largestOf(samples)), noun = name.toLowerCase();
  const positions = range(STEPS + 1).map((at) => least * (most / least) ** (at / STEPS));
  const lines = samples.map(({ key, values }): Line => {
    return { key, values: positions.map((limit) => bisectRight(values, limit) / values.length) };
  });
  const heading = (limit: number) => ["At most", quantity.format(limit)] as const;
  addChart(grid, {
    title: `${name}: share of jobs up to each value`,
    scene: () => ({
      x: logarithmicAxis(quantity, least, most, noun),
      y: linearAxis(SHARE, 0, 1.02, "share of jobs"),
      heightPixels: 200,
      keys: lines.map(({ key }) => key),
      layers: [lineLayer({ positions, lines, heading, format: SHARE.format })],
      rows: () => lineRows(noun, positions, lines),
    }),
  });
}

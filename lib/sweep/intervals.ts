/** The tables of a sweep with replications: each figure's mean, and the differences within pairs. */

import { roundFixed } from "../base/mod.ts";
import { intervalOf, resolutionOf } from "../report/mod.ts";
import type { Figures, Plan } from "./model.ts";

const ESTIMATE = ["figure", "runs", "replications", "mean", "low", "high"];
const COMPARISON = ["compared", "baseline"];
/** The columns that follow the parameters. */
export const INTERVAL_COLUMNS: readonly string[] = [...COMPARISON, ...ESTIMATE];

const TIME = /^makespan$|_time$/;

/** The values of a parameter that has more are compared with its first only. */
const MOST_VALUES_IN_PAIRS = 8;

/** One combination of the parameters, with the figures of each seed whose run is `ok`. */
interface Sample {
  readonly parameters: readonly string[];
  readonly bySeed: readonly (Figures | undefined)[];
}

type Table = string[][];

/** `figures` has an item for each run of the plan, which must have replications. */
export function intervalTables(
  plan: Plan,
  figureNames: readonly string[],
  figures: readonly (Figures | undefined)[],
): { intervals: Table; differences: Table } {
  const names = plan.parameterNames.slice(0, -1), samples = samplesOf(plan, figures);
  const known = figureNames.filter((name) => figures.some((run) => run?.[name] !== undefined));
  const rows = (head: readonly string[], sample: Sample, baseline?: Sample) =>
    known.map((name) => {
      const { count, mean, low, high } = estimate(name, sample, baseline);
      return [...head, name, `${count}`, `${plan.replications}`, ...[mean, low, high].map(cell)];
    });
  return {
    intervals: [[...names, ...ESTIMATE], ...samples.flatMap((it) => rows(it.parameters, it))],
    differences: [
      [...names, ...INTERVAL_COLUMNS],
      ...names.flatMap((name, at) =>
        pairsAlong(at, samples).flatMap(([sample, baseline]) =>
          rows([...sample.parameters, name, baseline.parameters[at]!], sample, baseline)
        )
      ),
    ],
  };
}

/** The parameters of the combinations in which no time depends on the seed. */
export function unvariedCombinations(
  plan: Plan,
  figures: readonly (Figures | undefined)[],
): (readonly string[])[] {
  return samplesOf(plan, figures).filter((sample) => {
    const times = Object.keys(sample.bySeed.find(Boolean) ?? {}).filter((name) => TIME.test(name));
    const estimates = times.map((name) => estimate(name, sample));
    return times.length > 0 && estimates.every(({ count, low }) => count > 1 && Number.isNaN(low));
  }).map(({ parameters }) => parameters);
}

function samplesOf({ replications, runs }: Plan, figures: Sample["bySeed"]): Sample[] {
  const count = replications!;
  return Array.from({ length: runs.length / count }, (_, at) => ({
    parameters: runs[at * count]!.parameters.slice(0, -1),
    bySeed: figures.slice(at * count, (at + 1) * count),
  }));
}

function estimate(name: string, { bySeed }: Sample, baseline?: Sample) {
  const less = (seed: number) => baseline ? baseline.bySeed[seed]?.[name] ?? NaN : 0;
  const values = bySeed.map((run, seed) => (run?.[name] ?? NaN) - less(seed));
  const first = bySeed[values.findIndex(Number.isFinite)] ?? {};
  const resolution = resolutionOf(Object.keys(first), first[name] ?? 0);
  return intervalOf(values.filter(Number.isFinite), resolution);
}

/** The samples that differ in the parameter at `position` alone. The earlier of two is the baseline. */
function pairsAlong(position: number, samples: readonly Sample[]): [Sample, Sample][] {
  const lines = Map.groupBy(samples, (it) => JSON.stringify(it.parameters.toSpliced(position, 1)));
  return [...lines.values()].flatMap((line) =>
    line.flatMap((sample, at) =>
      line.slice(0, line.length > MOST_VALUES_IN_PAIRS ? Math.min(at, 1) : at)
        .map((baseline): [Sample, Sample] => [sample, baseline])
    )
  );
}

/** Nine decimals, since the figures of a replay have them. */
function cell(value: number): string {
  return Number.isNaN(value) ? "" : `${roundFixed(value, 9)}`;
}

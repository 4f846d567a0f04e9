/** Turns a sweep's runs into the points of its charts, as the reader has chosen to see them. */

import { type Interval, intervalOf, resolutionOf } from "../../interval.ts";
import { nameByParameters, type Sweep, type SweepRun } from "../../model.ts";
import type { Parameter } from "../chart/point_layer.ts";
import { range, sum } from "../d3.ts";

/** The parameter that tells the replications of one combination apart. */
const SEED = "seed";
export const REJECTED = "nb_jobs_rejected";

export interface SweepParameter extends Parameter {
  /** Its position in a run's parameters. */
  readonly column: number;
}

/** One value of one parameter. */
export type Setting = readonly [parameter: SweepParameter, value: string];

export interface Selection {
  readonly axis: SweepParameter;
  /** Each combination of their values is a series. */
  readonly split: readonly SweepParameter[];
  /** The parameters that are neither here nor above are averaged over. */
  readonly held: readonly Setting[];
  /** If given, a point is its runs minus those that have this setting instead. */
  readonly baseline?: Setting;
}

export interface Estimate extends Interval {
  /** How many values it would rest on if every run had given one. */
  readonly plannedCount: number;
  /** The mean number of jobs that its runs rejected. */
  readonly rejectedJobs: number;
}

export class Study {
  /** All but the seed. */
  readonly parameters: readonly SweepParameter[];
  readonly seedCount: number;
  readonly #seedColumn: number;
  readonly #runsByParameters: ReadonlyMap<string, SweepRun>;

  constructor(readonly sweep: Sweep) {
    const all = sweep.parameterNames.map((name, column) => parameterOf(sweep, name, column));
    const seed = all.find(({ name }) => name === SEED);
    this.#seedColumn = seed?.column ?? -1;
    this.seedCount = seed?.values.length ?? 1;
    const others = all.filter((it) => it !== seed);
    const varied = others.filter((it) => it.values.length > 1);
    const none = { name: "", values: ["all runs"], isNumeric: false, column: -1 };
    this.parameters = varied.length > 0 ? varied : [others[0] ?? none];
    this.#runsByParameters = new Map(
      sweep.runs.map((run) => [JSON.stringify(run.parameters), run]),
    );
  }

  /** By the name of each series, its runs at each value of the axis. */
  select({ axis, split, held, baseline }: Selection): Map<string, SweepRun[][]> {
    const has = (run: SweepRun) => ([{ column }, value]: Setting) =>
      run.parameters[column] === value;
    const chosen = this.sweep.runs.filter((run) =>
      held.every(has(run)) && !(baseline && has(run)(baseline))
    );
    const nameOf = ({ parameters }: SweepRun) =>
      nameByParameters(split.map(({ name, column }) => [name, parameters[column]!])) || "runs";
    return new Map(Array.from(Map.groupBy(chosen, nameOf), ([name, runs]) => {
      const byValue = Map.groupBy(runs, (run) => run.parameters[axis.column] ?? axis.values[0]);
      return [name, axis.values.map((value) => byValue.get(value) ?? [])];
    }));
  }

  /**
   * Each seed gives one value: the mean of its runs, or none if one of them lacks the figure. A
   * mean without the runs that timed out would be over other cases than its neighbours'.
   */
  estimate(runs: readonly SweepRun[], figure: number, baseline?: Setting): Estimate {
    const valueOf = (run: SweepRun) =>
      figureOf(run, figure) - (baseline ? figureOf(this.#twinOf(run, baseline), figure) : 0);
    const bySeed = [...Map.groupBy(runs, (run) => run.parameters[this.#seedColumn]).values()];
    const values = bySeed.map((some) =>
      some.reduce((total, run) => total + valueOf(run), 0) / some.length
    );
    const counted = range(values.length).filter((seed) => !Number.isNaN(values[seed]));
    const used = counted.flatMap((seed) => bySeed[seed]!);
    const rejected = this.sweep.figureNames.indexOf(REJECTED);
    const rejectedBy = (run: SweepRun) =>
      Math.max(
        figureOf(run, rejected),
        baseline ? figureOf(this.#twinOf(run, baseline), rejected) : 0,
      );
    const resolution = resolutionOf(this.sweep.figureNames, figureOf(used[0], figure));
    return {
      ...intervalOf(counted.map((seed) => values[seed]!), resolution),
      plannedCount: this.seedCount,
      rejectedJobs: sum(used, rejectedBy) / used.length || 0,
    };
  }

  /** The run that differs only in having this setting, and so has the same seed. */
  #twinOf(run: SweepRun, [{ column }, value]: Setting): SweepRun | undefined {
    return this.#runsByParameters.get(JSON.stringify(run.parameters.with(column, value)));
  }
}

function figureOf(run: SweepRun | undefined, figure: number): number {
  return run?.status === "ok" ? run.figures[figure] ?? NaN : NaN;
}

function parameterOf({ runs }: Sweep, name: string, column: number): SweepParameter {
  const values = [...new Set(runs.map((run) => run.parameters[column]!))];
  const isNumeric = values.every((value) => value !== "" && Number.isFinite(Number(value))) &&
    new Set(values.map(Number)).size === values.length;
  if (isNumeric) values.sort((one, other) => Number(one) - Number(other));
  return { name, column, values, isNumeric };
}

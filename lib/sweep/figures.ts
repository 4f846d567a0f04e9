/** The headline figures of a run, which it writes itself with `--figures`. */

import { BATCH_COLUMNS } from "../base/mod.ts";
import { readRecord } from "./files.ts";
import type { Figures, RunWords, SweepCommand } from "./model.ts";

export const FIGURES_FILE = "figures.json";

export const FIGURE_NAMES: Readonly<Record<SweepCommand, readonly string[]>> = {
  batch: BATCH_COLUMNS,
  replay: ["makespan", "ranks", "mean_computing_time", "mean_waiting_time"],
  run: ["makespan", "actors", "actors_killed"],
};

/** All that a run writes. The figures of a batch run are no part of its words, nor so of its id. */
export function outputsOf(command: SweepCommand, { outputs }: RunWords): RunWords["outputs"] {
  const lacksFigures = command === "batch" && !outputs.some(([flag]) => flag === "--figures");
  return lacksFigures ? [...outputs, ["--figures", FIGURES_FILE]] : outputs;
}

/** Nothing if the run has not written them, as when its own code ends the process. */
export function readFigures(
  command: SweepCommand,
  run: RunWords,
  folder: string,
): Figures | undefined {
  const name = outputsOf(command, run).find(([flag]) => flag === "--figures")?.[1];
  return name === undefined ? {} : readRecord<Figures>(`${folder}/${name}`) as Figures | undefined;
}

/** `--figures`: a run's result in a few numbers, which a sweep collects. */

import { type BatchFigures, columnsOf } from "../base/batch_figures.ts";
import { writeWholeFile } from "../base/io/whole_file.ts";
import type { Diagnostics } from "../diagnostics/diagnostics.ts";
import type { ReplayResult } from "../mpi/replay.ts";
import type { SimulationResult } from "../programs/api.ts";
import type { Arguments, Option } from "./command.ts";
import { refuseOverwriting } from "./overwriting.ts";

export const FIGURES_OPTION: Option = {
  name: "figures",
  value: "FILE",
  output: {},
  help: "also write the headline figures, as JSON",
};

/** The path to write, if any. It is settled before the run, which may be long. */
export function claimFigures(
  args: Arguments,
  diagnostics: Diagnostics,
  inputs: readonly (string | undefined)[],
): string | undefined {
  const pattern = args.value("figures");
  if (pattern === undefined) return undefined;
  const path = diagnostics.claimOutput(pattern);
  refuseOverwriting(inputs, [path], "--figures");
  return path;
}

type Result = BatchFigures | ReplayResult | SimulationResult;

export function writeFigures(path: string, result: Result): void {
  writeWholeFile(path, "figures", [`${JSON.stringify(figuresOf(result))}\n`]);
}

function figuresOf(result: Result): Record<string, number> {
  if ("jobs" in result) return columnsOf(result);
  return "actors" in result ? programFigures(result) : replayFigures(result);
}

function replayFigures({ makespan, ranks }: ReplayResult) {
  const meanOf = (part: "computing" | "waiting") =>
    ranks.reduce((sum, rank) => sum + rank[part], 0) / ranks.length;
  return {
    makespan,
    ranks: ranks.length,
    mean_computing_time: meanOf("computing"),
    mean_waiting_time: meanOf("waiting"),
  };
}

function programFigures({ makespan, actors }: SimulationResult) {
  const killed = actors.filter(({ killed }) => killed);
  return { makespan, actors: actors.length, actors_killed: killed.length };
}

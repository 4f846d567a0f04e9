/** `results.csv`: one row for each run of the plan. */

// @ts-types="@types/d3-dsv"
import { csvFormatRows } from "d3-dsv";
import { inertCell } from "../base/text/inert.ts";
import { writeWholeFile } from "../base/io/whole_file.ts";
import { FIGURE_NAMES } from "./figures.ts";
import { RESULTS, type SweepFolder } from "./folder.ts";
import { type Outcome, PENDING } from "./model.ts";

/** Needs the lock. */
export function writeResults(folder: SweepFolder, outcomes: ReadonlyMap<string, Outcome>): void {
  const { command, parameterNames, runs } = folder.plan, figureNames = FIGURE_NAMES[command];
  const header = ["run", ...parameterNames, "status", "wall_seconds", ...figureNames];
  const rows = runs.map((run) => {
    const outcome: Outcome = outcomes.get(run.id) ?? { status: PENDING };
    const figures = folder.figuresOf(run, outcome);
    const numbers = [outcome.wallSeconds, ...figureNames.map((name) => figures?.[name])];
    return [run.id, ...run.parameters, outcome.status, ...numbers.map((it) => `${it ?? ""}`)];
  });
  const table = csvFormatRows([header, ...rows].map((row) => row.map(inertCell)));
  writeWholeFile(`${folder.path}/${RESULTS}`, "results", [table, "\n"]);
}

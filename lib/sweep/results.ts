/** `results.csv`: one row for each run of the plan. */

// @ts-types="@types/d3-dsv"
import { csvFormatRows } from "d3-dsv";
import { inertCell } from "../base/inert.ts";
import { writeWholeFile } from "../base/whole_file.ts";
import { FIGURE_NAMES } from "./figures.ts";
import { RESULTS, type SweepFolder } from "./folder.ts";
import { type Outcome, PENDING } from "./model.ts";

export function writeResults(folder: SweepFolder, outcomes: ReadonlyMap<string, Outcome>): void {
  const { command, parameterNames, runs } = folder.plan, figureNames = FIGURE_NAMES[command];
  const header = ["run", ...parameterNames, "status", "wall_seconds", ...figureNames];
  const rows = runs.map(({ id, parameters }) => {
    const { status, wallSeconds, figures }: Outcome = outcomes.get(id) ?? { status: PENDING };
    const numbers = [wallSeconds, ...figureNames.map((name) => figures?.[name])];
    return [id, ...parameters.map(inertCell), status, ...numbers.map((it) => `${it ?? ""}`)];
  });
  writeWholeFile(`${folder.path}/${RESULTS}`, "results", [csvFormatRows([header, ...rows]), "\n"]);
}

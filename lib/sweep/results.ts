/** One row for each run of the plan: in `results.csv`, and for the caller of `sweep`. */

// @ts-types="@types/d3-dsv"
import { csvFormatRows } from "d3-dsv";
import { inertCell } from "../base/mod.ts";
import { writeWholeFile } from "../base/io/mod.ts";
import type { SweepResult, SweepRun } from "./api.ts";
import { FIGURE_NAMES } from "./figures.ts";
import { intervalTables } from "./intervals.ts";
import { DIFFERENCES, INTERVALS, RESULTS, type SweepFolder } from "./folder.ts";
import { type Outcome, type Outcomes, PENDING, type Plan } from "./model.ts";
import { commandWords } from "./plan.ts";

/** Needs the lock. */
export function writeResults(folder: SweepFolder, outcomes: Outcomes): void {
  const { command, parameterNames, runs } = folder.plan;
  const isApproximate = runs.some((run) => run.flags.includes("--approximate"));
  const figureNames = [...FIGURE_NAMES[command], ...isApproximate ? ["approximate"] : []];
  const header = ["run", ...parameterNames, "status", "wall_seconds", ...figureNames];
  const ends = runs.map(({ id }): Outcome => outcomes.get(id) ?? { status: PENDING });
  const figures = runs.map((run, at) => folder.figuresOf(run, ends[at]!));
  const rows = runs.map((run, at) => {
    const outcome = ends[at]!;
    const numbers = [outcome.wallSeconds, ...figureNames.map((name) => figures[at]?.[name])];
    return [run.id, ...run.parameters, outcome.status, ...numbers.map((it) => `${it ?? ""}`)];
  });
  writeTable(`${folder.path}/${RESULTS}`, [header, ...rows]);
  if (folder.plan.replications === undefined) return;
  const { intervals, differences } = intervalTables(folder.plan, FIGURE_NAMES[command], figures);
  writeTable(`${folder.path}/${INTERVALS}`, intervals);
  writeTable(`${folder.path}/${DIFFERENCES}`, differences);
}

function writeTable(path: string, rows: readonly string[][]): void {
  writeWholeFile(path, "results", [csvFormatRows(rows.map((row) => row.map(inertCell))), "\n"]);
}

/** The runs have their figures only with `lockedFolder`, since older ones must be corrected. */
export function listRuns(plan: Plan, outcomes: Outcomes, lockedFolder?: SweepFolder): SweepRun[] {
  return plan.runs.map((run) => {
    const outcome: Outcome = outcomes.get(run.id) ?? { status: PENDING };
    return {
      id: run.id,
      parameters: Object.fromEntries(
        plan.parameterNames.map((it, at) => [it, run.parameters[at]!]),
      ),
      command: commandWords(plan, { ...run, outputs: [] }, ""),
      status: outcome.status,
      reason: outcome.reason,
      figures: lockedFolder?.figuresOf(run, outcome),
    };
  });
}

/** The result of a sweep that holds the lock. `complaint` completes "2 of 6" if runs are not ok. */
export function concluded(
  folder: SweepFolder,
  outcomes: Outcomes,
  summary: string,
  complaint: string,
): SweepResult {
  const runs = listRuns(folder.plan, outcomes, folder), { length } = folder.runsToDo(outcomes);
  return {
    runs,
    summary,
    ...length > 0 && { failure: `${length} of ${runs.length} ${complaint}` },
  };
}

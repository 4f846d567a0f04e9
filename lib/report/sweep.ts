/** Reads a sweep's table: `run`, the parameters, `status`, then the figures. */

import { basename, dirname, join, resolve } from "@std/path";
import { BATCH_COLUMNS, InputError } from "../base/mod.ts";
import { statusOf } from "../base/io/mod.ts";
import { readTable, type Row } from "../base/formats/mod.ts";
import { nameByParameters, PENDING, type Sweep, type SweepRun } from "./model.ts";
import { areBatsimFigures, correctedFigures } from "./stored_figures.ts";

export const SWEEP_TABLE = "results.csv";
const TABLE_KIND = "results of the sweep";
const COLUMNS = ["run", "status", "wall_seconds"];

export function readSweep(name: string, path: string): Sweep {
  const wordFaults = new Map<string, InputError>();
  let runs: SweepRun[] = [], parameterNames: string[] = [], columns: string[] = [];
  readTable(path, TABLE_KIND, COLUMNS, (row) => {
    if (runs.length === 0) [parameterNames, columns] = splitColumns(row.columns, path);
    const status = row.text("status");
    if (status === "") throw row.fault('"status" has no value: write "ok", or how the run failed');
    runs.push({
      name: row.text("run"),
      status: status.toLowerCase() === "ok" ? "ok" : status,
      parameters: parameterNames.map((column) => row.text(column)),
      figures: columns.map((column) => figureIn(row, column, wordFaults)),
    });
  });
  if (areBatsimFigures(columns)) [columns, runs] = corrected(columns, runs, dirname(path));
  // Words are a fault among numbers. A column of nothing else is someone's remarks.
  const hasNumbers = columns.map((_, at) => runs.some(({ figures }) => figures[at] !== null));
  for (const [column, fault] of wordFaults) if (hasNumbers[columns.indexOf(column)]) throw fault;
  const notes = [...wordFaults.keys()].map((it) =>
    `The column "${it}" holds no numbers: left out.`
  );
  const pending = runs.filter(({ status }) => status === PENDING).length;
  if (pending > 0) notes.unshift(`Partial sweep: ${pending} of ${runs.length} runs are pending.`);
  const rejectedAt = columns.indexOf("nb_jobs_rejected");
  const rejecting = runs.filter(({ figures }) => (figures[rejectedAt] ?? 0) > 0).length;
  if (rejecting > 0) {
    notes.push(
      `${rejecting} of ${runs.length} runs rejected jobs, which count in no time or slowdown: ` +
        "see nb_jobs_rejected before you compare them.",
    );
  }
  return {
    name,
    isPartial: pending > 0,
    notes,
    parameterNames,
    figureNames: columns.filter((_, at) => hasNumbers[at]),
    runs: runs.map((run) => ({ ...run, figures: run.figures.filter((_, at) => hasNumbers[at]) })),
  };
}

/** Names a file in `SWEEP/runs/ID/` by the sweep and that run's parameters. */
export function titleInSweep(path: string): string | undefined {
  const [, folder, id] = /^(.*)\/runs\/([^/]+)\//.exec(resolve(path)) ?? [];
  if (folder === undefined || !statusOf(join(folder, SWEEP_TABLE))?.isFile) return undefined;
  let name = "";
  try {
    readTable(join(folder, SWEEP_TABLE), TABLE_KIND, COLUMNS, (row) => {
      if (row.text("run") !== id) return;
      const [parameters] = splitColumns(row.columns, row.file);
      name = nameByParameters(parameters.map((column) => [column, row.text(column)]));
    });
  } catch (error) {
    // The table is another program's, and the file keeps its own name.
    if (!(error instanceof InputError)) throw error;
  }
  return name === "" ? undefined : `${basename(folder)}: ${name}`;
}

/** The columns and runs of a table that has Batsim's figures, with ours in their place. */
function corrected(columns: string[], runs: SweepRun[], folder: string): [string[], SweepRun[]] {
  const names = [...new Set([...BATCH_COLUMNS, ...columns])];
  const correct = (run: SweepRun): SweepRun => {
    const stored: Record<string, number> = Object.fromEntries(
      columns.flatMap((name, at) => run.figures[at] === null ? [] : [[name, run.figures[at]!]]),
    );
    const ours = "nb_jobs" in stored
      ? correctedFigures(stored, join(folder, "runs", run.name))
      : {};
    const figures = names.map((name) => (BATCH_COLUMNS.includes(name) ? ours : stored)[name]);
    return { ...run, figures: figures.map((figure) => figure ?? null) };
  };
  return [names, runs.map(correct)];
}

function splitColumns(all: readonly string[], file: string): [string[], string[]] {
  const columns = all.filter((column) => column !== "" && column !== "run");
  const statusAt = columns.indexOf("status");
  if (columns[statusAt + 1] === "wall_seconds") {
    return [columns.slice(0, statusAt), [...columns.slice(statusAt + 2), "wall_seconds"]];
  }
  throw new InputError(
    "Cannot tell parameters from figures: put the columns in the order run, " +
      "the parameters, status, wall_seconds, the figures",
    { file },
  );
}

/** Keeps in `wordFaults` the first cell of each column that begins with a letter. */
function figureIn(row: Row, column: string, wordFaults: Map<string, InputError>): number | null {
  try {
    const value = row.optionalNumber(column);
    return Number.isNaN(value) ? null : value;
  } catch (error) {
    if (!(error instanceof InputError) || !/^\p{L}/u.test(row.text(column))) throw error;
    if (!wordFaults.has(column)) wordFaults.set(column, error);
    return null;
  }
}

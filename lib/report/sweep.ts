/** Reads a sweep's table: `run`, the parameters, `status`, then the figures. */

import { InputError } from "../base/errors.ts";
import { readTable, type Row, unguarded } from "../base/table.ts";
import { PENDING, type Sweep, type SweepRun } from "./model.ts";

export function readSweep(name: string, path: string): Sweep {
  const runs: SweepRun[] = [], wordFaults = new Map<string, InputError>();
  let parameterNames: string[] = [], columns: string[] = [];
  readTable(path, "results of the sweep", ["run", "status", "wall_seconds"], (row) => {
    if (runs.length === 0) [parameterNames, columns] = splitColumns(row.columns, path);
    const status = row.text("status");
    if (status === "") throw row.fault('"status" has no value: write "ok", or how the run failed');
    runs.push({
      name: row.text("run"),
      status: status.toLowerCase() === "ok" ? "ok" : status,
      parameters: parameterNames.map((column) => unguarded(row.text(column))),
      figures: columns.map((column) => figureIn(row, column, wordFaults)),
    });
  });
  // Words are a fault among numbers. A column of nothing else is someone's remarks.
  const hasNumbers = columns.map((_, at) => runs.some(({ figures }) => figures[at] !== null));
  for (const [column, fault] of wordFaults) if (hasNumbers[columns.indexOf(column)]) throw fault;
  const notes = [...wordFaults.keys()].map((it) =>
    `The column "${it}" holds no numbers: left out.`
  );
  const pending = runs.filter(({ status }) => status === PENDING).length;
  if (pending > 0) notes.unshift(`Partial sweep: ${pending} of ${runs.length} runs are pending.`);
  return {
    name,
    isPartial: pending > 0,
    notes,
    parameterNames,
    figureNames: columns.filter((_, at) => hasNumbers[at]),
    runs: runs.map((run) => ({ ...run, figures: run.figures.filter((_, at) => hasNumbers[at]) })),
  };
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

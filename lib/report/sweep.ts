/** Reads a sweep's table: `run`, the parameters, `status`, then the figures. */

import { InputError } from "../base/errors.ts";
import { readTable, unguarded } from "../base/table.ts";
import type { Sweep, SweepRun } from "./model.ts";

export function readSweep(name: string, path: string): Sweep {
  const runs: SweepRun[] = [];
  let parameterNames: string[] = [], figureNames: string[] = [];
  readTable(path, "results of the sweep", ["run", "status", "wall_seconds"], (row) => {
    if (runs.length === 0) {
      const columns = row.columns.filter((column) => column !== "" && column !== "run");
      const statusAt = columns.indexOf("status");
      if (columns[statusAt + 1] !== "wall_seconds") {
        throw new InputError(
          "Cannot tell parameters from figures: put the columns in the order run, " +
            "the parameters, status, wall_seconds, the figures",
          { file: path },
        );
      }
      parameterNames = columns.slice(0, statusAt);
      figureNames = [...columns.slice(statusAt + 2), "wall_seconds"];
    }
    const status = row.text("status");
    if (status === "") throw row.fault('"status" has no value: write "ok", or how the run failed');
    runs.push({
      name: row.text("run"),
      status: status.toLowerCase() === "ok" ? "ok" : status,
      parameters: parameterNames.map((column) => unguarded(row.text(column))),
      figures: figureNames.map((column) => row.optionalNumber(column))
        .map((value) => Number.isNaN(value) ? null : value),
    });
  });
  return { name, isPartial: false, notes: [], parameterNames, figureNames, runs };
}

/** Reads a batch run's totals: `schedule.csv` of Batsim 4, or `schedule.json` of Batsim 5. */

import { InputError, type Place, stopAtFault } from "../base/mod.ts";
import { readInputText } from "../base/io/mod.ts";
import { isObject, JsonText, readTable } from "../base/formats/mod.ts";

const HOSTS = "nb_computing_machines", JOBS = "nb_jobs", JOULES = "consumed_joules";

interface Totals {
  readonly hostCount: number;
  readonly jobCount: number;
  /** NaN if unknown. */
  readonly joules: number;
}

/** Nothing if the table has no row, as after a crash. */
export function readTotals(path: string): Totals | undefined {
  let totals: Totals | undefined;
  readTable(path, "totals", [HOSTS, JOBS], (row) => {
    if (totals !== undefined) throw row.fault("The totals have one row: remove the others");
    const count = (name: string) =>
      wholeNumber(row.number(name), name, { file: path, line: row.line });
    totals = { hostCount: count(HOSTS), jobCount: count(JOBS), joules: row.optionalNumber(JOULES) };
  });
  return totals;
}

export function readTotalsInJson(path: string): Totals {
  const text = new JsonText(readInputText(path, "totals"), path), json = text.parse(stopAtFault);
  const fields = isObject(json) ? json : {};
  const count = (name: string) => wholeNumber(fields[name], name, text.placeOf([name]));
  return { hostCount: count(HOSTS), jobCount: count(JOBS), joules: Number(fields[JOULES]) };
}

function wholeNumber(value: unknown, name: string, place: Place): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= 0) return value;
  const given = JSON.stringify(value) ?? "nothing";
  throw new InputError(`Cannot use ${given} as "${name}": give a whole number`, place);
}

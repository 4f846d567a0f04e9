/** The grammar of settings' values. */

import { InputError, numberIn, suggestion, TIME } from "../../base/mod.ts";
import { constantFactor, type FactorTable } from "../flow/network_model.ts";
import type { Setting } from "../../platform/mod.ts";

export function badValue({ key, value, place }: Setting, causeAndFix: string): InputError {
  return new InputError(`Cannot set ${key} to "${value}": ${causeAndFix}`, place);
}

/** NaN for anything but a finite decimal number. */
function decimal(text: string): number {
  return numberIn(text.trim());
}

/** The numbers in a table may carry a unit of time. Calibrated slopes can be negative. */
function tableCell(text: string): number {
  const unit = /[a-z]*$/.exec(text)![0];
  const worth = unit === "" ? 1 : TIME.units.get(unit) ?? NaN;
  return decimal(text.slice(0, text.length - unit.length)) * worth;
}

export function nonNegative(setting: Setting): number {
  const number = decimal(setting.value);
  if (number >= 0) return number;
  throw badValue(setting, "write a number that is 0 or more, with no unit");
}

export function positive(setting: Setting): number {
  const number = decimal(setting.value);
  if (number > 0) return number;
  throw badValue(setting, "write a number above 0, with no unit");
}

export function yesOrNo(setting: Setting): boolean {
  const word = setting.value.toLowerCase();
  if (["yes", "on", "true", "1"].includes(word)) return true;
  if (["no", "off", "false", "0"].includes(word)) return false;
  throw badValue(setting, "write yes or no");
}

export function oneOf<Name extends string>(setting: Setting, names: readonly Name[]): Name {
  const name = names.find((candidate) => candidate === setting.value);
  if (name !== undefined) return name;
  const hint = suggestion(setting.value, names);
  throw badValue(setting, `prony models only ${names.join(", ")}${hint || "; choose one of them"}`);
}

/** The rows of `BOUNDARY:VALUE...;...` by ascending boundary, each in the given shape. */
export function tableRows(setting: Setting, shape: string): number[][] {
  const rows = setting.value.split(";").filter((row) => row.trim() !== "").map((row) => {
    const cells = row.split(":").filter((cell) => cell.trim() !== "").map(tableCell);
    if (cells.length === shape.split(":").length && cells[0]! >= 0 && !cells.includes(NaN)) {
      return cells;
    }
    throw badValue(setting, `"${row}" is not ${shape}, write such rows with ";" between them`);
  });
  return rows.sort((left, right) => left[0]! - right[0]!);
}

/** One number or a table. A latency factor may be 0, but with such a bandwidth nothing would end. */
export function factorTable(setting: Setting, mayBeZero: boolean): FactorTable {
  if (!setting.value.includes(":")) {
    return constantFactor(mayBeZero ? nonNegative(setting) : positive(setting));
  }
  const rows = tableRows(setting, "BYTES:FACTOR");
  const factors = rows.map((row) => row[1]!);
  if (factors.some((factor) => factor < 0 || (factor === 0 && !mayBeZero))) {
    throw badValue(setting, `make every factor ${mayBeZero ? "0 or more" : "larger than 0"}`);
  }
  return { boundariesBytes: rows.map((row) => row[0]!), factors };
}

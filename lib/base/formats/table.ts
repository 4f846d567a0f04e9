/** The one reader of users' CSV tables, as programs write them and as spreadsheets save them. */

// @ts-types="@types/d3-dsv"
import { dsvFormat } from "d3-dsv";
import { InputError, numberIn, unguarded } from "../mod.ts";
import { readInputText } from "../io/mod.ts";

const SEPARATORS = [",", ";", "\t", "|"];
const MOST_LINES_ABOVE_HEADER = 30;
const NO_VALUE = /^(|na|n\/a|nan|null)$/i;

/** The row being read. A column's name, unless it is a flag, is in lower case with `_` for spaces. */
export class Row {
  cells: readonly string[] = [];
  readonly #positions: ReadonlyMap<string, number>;

  /** `columns` are the names of the columns, in the file's order. */
  constructor(readonly file: string, readonly columns: readonly string[], public line: number) {
    this.#positions = new Map(columns.map((name, position) => [name, position]));
  }

  /** A cell's text, without outer blanks or the guard of `inertCell`. Empty for an absent column. */
  text(column: string): string {
    const position = this.#positions.get(column);
    return position === undefined ? "" : unguarded(this.cells[position]?.trim() ?? "");
  }

  number(column: string): number {
    const value = this.optionalNumber(column);
    if (Number.isNaN(value)) throw this.fault(`"${column}" has no value: give it a number`);
    return value;
  }

  /** A cell's number, or NaN if the cell has no value. */
  optionalNumber(column: string): number {
    const text = this.text(column), value = numberIn(text);
    if (!Number.isNaN(value) || NO_VALUE.test(text)) return value;
    const cause = /^[+-]?[\d.,'\s]*\d,\d[\d.,]*(e[+-]?\d+)?$/i.test(text)
      ? "its comma may be a decimal comma or may group thousands. Save the table with " +
        "decimal points and no grouping"
      : "write a plain number, such as 1234.5";
    throw this.fault(`Cannot use "${text}" as "${column}": ${cause}`);
  }

  fault(causeAndFix: string): InputError {
    return new InputError(causeAndFix, { file: this.file, line: this.line });
  }
}

/** Shows `visit` each row under the header that has the `required` columns. */
export function readTable(
  path: string,
  kind: string,
  required: readonly string[],
  visit: (row: Row) => void,
): void {
  const text = readInputText(path, kind);
  const { separator, columns, line, bodyStart } = findHeader(text, required, path, kind);
  const row = new Row(path, columns, line);
  let nextLine = line + 1;
  dsvFormat(separator).parseRows(text.slice(bodyStart), (cells) => {
    row.cells = cells;
    row.line = nextLine++;
    for (const cell of cells) if (cell.includes("\n")) nextLine += cell.split("\n").length - 1;
    if (cells.slice(columns.length).some(isFilled)) {
      throw row.fault(
        `This row has ${cells.length} cells under ${columns.length} columns: write numbers ` +
          `with a decimal point, and put quotes around text that holds "${separator}"`,
      );
    }
    if (cells.some(isFilled)) visit(row);
    return null;
  });
  if (row.cells.at(-1)?.includes("\n") && !text.trimEnd().endsWith('"')) {
    throw row.fault("A quote opens in this row and never closes: close it");
  }
  if (row.cells.length < columns.length && row.cells.some(isFilled) && !/[\r\n]\s*$/.test(text)) {
    throw row.fault("The file ends in the middle of this row: copy it again, or remove the row");
  }
}

function isFilled(cell: string): boolean {
  return cell.trim() !== "";
}

function columnName(cell: string): string {
  const name = unguarded(cell.trim());
  return name.startsWith("-") ? name : name.replaceAll(/\s+/g, "_").toLowerCase();
}

function findHeader(text: string, required: readonly string[], file: string, kind: string) {
  let nearest = { missing: required, line: 1 }, line = 0;
  for (const { 0: whole, 1: content, index } of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    if (++line > MOST_LINES_ABOVE_HEADER + 1) break;
    for (const separator of SEPARATORS) {
      const columns = (dsvFormat(separator).parseRows(content!)[0] ?? []).map(columnName);
      const missing = required.filter((name) => !columns.includes(name));
      if (missing.length < nearest.missing.length) nearest = { missing, line };
      if (missing.length > 0) continue;
      while (columns.at(-1) === "") columns.pop();
      const twice = columns.find((name, at) => name !== "" && columns.indexOf(name) < at);
      if (twice === undefined) return { separator, columns, line, bodyStart: index + whole.length };
      throw new InputError(`Two columns are named "${twice}": remove one`, { file, line });
    }
  }
  const cause = text.slice(0, 1000).includes("\0")
    ? "it is not UTF-8 text, so save it as CSV in UTF-8"
    : text.trim() === ""
    ? "it is empty"
    : `it needs a header with ${nearest.missing.map((name) => `"${name}"`).join(", ")}`;
  throw new InputError(`Cannot read the ${kind}: ${cause}`, { file, line: nearest.line });
}

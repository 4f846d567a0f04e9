/** A CSV file, written cell by cell. */

import { edgesOf, type IdSet } from "../../base/id_set.ts";
import { inertCell } from "../../base/inert.ts";
import { createOutput, type OutputFile } from "../../base/output.ts";

const DECIMALS = 6;
const COMMA = 44, DASH = 45, SPACE = 32, QUOTE = 34, NEWLINE = 10, RETURN = 13;
const NO_TEXT = encodeCells('""');

export function encodeCells(...cells: string[]): Uint8Array {
  return new TextEncoder().encode(cells.join(","));
}

export class Table {
  readonly #file: OutputFile;
  #isRowStarted = false;

  /** The header is on disk at once, so that the file reads however the run ends. */
  constructor(path: string, header: string) {
    this.#file = createOutput(path, "results");
    this.#file.text(header);
    this.endRow();
    this.flush();
  }

  integer(value: number): void {
    this.#startCell().integer(value);
  }

  real(value: number): void {
    // Two dates of one instant may differ in their last bits, which must not show as -0.000000.
    this.#startCell().fixed(value < 0 && value > -5e-7 ? 0 : value, DECIMALS);
  }

  /** Text of our own, which needs no quotes. */
  word(value: string): void {
    this.#startCell().text(value);
  }

  /** Cells that many rows share, as `encodeCells` gave them. */
  cells(bytes: Uint8Array): void {
    this.#startCell().word(bytes);
  }

  /** A user's text, as every CSV reader will give it back. */
  text(value: string): void {
    if (needsQuotes(value)) this.quoted(value);
    else this.word(value);
  }

  quoted(value: string): void {
    if (value === "") this.cells(NO_TEXT);
    else this.word(`"${value.replaceAll('"', '""')}"`);
  }

  /** A user's text, behind an apostrophe if a spreadsheet would run it. */
  inertText(value: string): void {
    this.text(inertCell(value));
  }

  ids(set: IdSet): void {
    const file = this.#startCell(), edges = edgesOf(set);
    for (let edge = 0; edge < edges.length; edge += 2) {
      const first = edges[edge]!, last = edges[edge + 1]! - 1;
      if (edge > 0) file.byte(SPACE);
      file.integer(first);
      if (last === first) continue;
      file.byte(DASH);
      file.integer(last);
    }
  }

  endRow(): void {
    this.#isRowStarted = false;
    this.#file.endRecord();
  }

  flush(): void {
    this.#file.flush();
  }

  close(): void {
    this.#file.close();
  }

  #startCell(): OutputFile {
    if (this.#isRowStarted) this.#file.byte(COMMA);
    this.#isRowStarted = true;
    return this.#file;
  }
}

function needsQuotes(text: string): boolean {
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === COMMA || code === QUOTE || code === NEWLINE || code === RETURN) return true;
  }
  return false;
}

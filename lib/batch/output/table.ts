/** A CSV file, written cell by cell. */

import { edgesOf, type IdSet, inertCell } from "../../base/mod.ts";
import { createOutput, type OutputFile, Phrase } from "../../base/io/mod.ts";

const DECIMALS = 6;
const COMMA = 44, DASH = 45, SPACE = 32, ZERO = 48, EQUALS = 61, AT = 64, TILDE = 126;
const NEEDS_QUOTES = /[",\n]/;
const NO_TEXT = new Phrase('""');

/** Each cell is written with a comma behind it, and the end of the row takes back the last. */
export class Table {
  private readonly file: OutputFile;

  /** The header is on disk at once, so that the file reads however the run ends. */
  constructor(path: string, header: string) {
    this.file = createOutput(path, "results");
    this.word(header);
    this.endRow();
    this.flush();
  }

  integer(value: number): void {
    this.file.integer(value);
    this.file.byte(COMMA);
  }

  real(value: number): void {
    // Two dates of one instant may differ in their last bits, which must not show as -0.000000.
    this.file.fixed(value < 0 && value > -5e-7 ? 0 : value, DECIMALS);
    this.file.byte(COMMA);
  }

  /** Text of our own, which needs no quotes. */
  word(value: string): void {
    this.file.text(value);
    this.file.byte(COMMA);
  }

  /** Cells that many rows share, with commas between them. */
  cells(phrase: Phrase): void {
    this.file.phrase(phrase);
    this.file.byte(COMMA);
  }

  /** A user's text, which neither a spreadsheet nor a terminal will obey. */
  text(value: string): void {
    if (isPlain(value)) return this.word(value);
    const cell = inertCell(value);
    this.word(NEEDS_QUOTES.test(cell) ? inQuotes(cell) : cell);
  }

  /** As `text`, and always in quotes. */
  quoted(value: string): void {
    if (value === "") this.cells(NO_TEXT);
    else this.word(inQuotes(inertCell(value)));
  }

  ids(set: IdSet): void {
    const { file } = this, edges = edgesOf(set);
    for (let edge = 0; edge < edges.length; edge += 2) {
      const first = edges[edge]!, last = edges[edge + 1]! - 1;
      if (edge > 0) file.byte(SPACE);
      file.integer(first);
      if (last === first) continue;
      file.byte(DASH);
      file.integer(last);
    }
    file.byte(COMMA);
  }

  endRow(): void {
    this.file.dropByte();
    this.file.endRecord();
  }

  flush(): void {
    this.file.flush();
  }

  close(): void {
    this.file.close();
  }
}

/** A quick test for the usual names, which need neither quotes nor a guard. */
function isPlain(text: string): boolean {
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code < (index === 0 ? ZERO : DASH) || code === EQUALS || code === AT || code > TILDE) {
      return false;
    }
  }
  return true;
}

function inQuotes(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

/** Cuts `sacct` output into records, although nothing in it is quoted. */

import { columnName, type Layout, RULER, splitCells } from "./sacct_layout.ts";

/** Whether a cell could belong to its column. */
type Check = (cell: string) => boolean;

type SacctRecord =
  & { readonly line: number }
  & ({ readonly cells: readonly string[] } | { readonly fault: string });

export interface CheckedColumn {
  readonly name: string;
  readonly check: Check;
}

/** The columns in which users write what they like, separators and line breaks included. */
const FREE_TEXT =
  /^(jobname|constraints|submitline|workdir|(admin|system)?comment|extra|std(in|out|err)|wckey|licenses|container)$/;
const LISTS = /tres|gres|^(nodelist|partition|flags)$/;
const MOST_LINES = 200, MOST_SURPLUS = 200;
const AMBIGUOUS = "a text holds the separator, and the row can be read in several ways";

export class Records {
  readonly #isFree: readonly boolean[];
  /** The first column that may hold a separator, or else their count. */
  readonly #firstFree: number;
  readonly #quotedCell: RegExp;

  /** `checked` has an entry for each column that is read. */
  constructor(
    private readonly lines: readonly string[],
    private readonly layout: Layout,
    private readonly checked: readonly (CheckedColumn | undefined)[],
  ) {
    const { columns, separator } = layout;
    this.#isFree = columns.map((name) =>
      separator !== "" && (FREE_TEXT.test(name) || (separator === "," && LISTS.test(name)))
    );
    this.#firstFree = [...this.#isFree, true].indexOf(true);
    const mark = RegExp.escape(separator);
    this.#quotedCell = new RegExp(`(?: *"((?:[^"]|"")*)" *|(?!")([^]*?))(${mark}|$)`, "y");
  }

  *[Symbol.iterator](): Generator<SacctRecord> {
    const { lines, layout } = this;
    let isTextOpen = false;
    for (let at = layout.firstLine; at < lines.length; at++) {
      const text = lines[at]!, line = at + 1;
      let readings = this.#readingsOf(text);
      if (readings.length === 0) {
        if (this.#isDecoration(text)) continue;
        const beginsWell = this.#beginsWell(text);
        if (beginsWell) [readings, at] = this.#joinedFrom(at);
        // What follows a line break in the last column is no row.
        if (readings.length === 0 && isTextOpen && this.#isScrap(text, beginsWell)) continue;
      }
      isTextOpen = this.#isFree.at(-1)!;
      if (readings.length === 1) yield { line, cells: readings[0]! };
      else yield { line, fault: readings.length > 1 ? AMBIGUOUS : this.#faultOf(text) };
    }
  }

  /** The readings of a record that line breaks have cut, and the index of its last line. */
  #joinedFrom(first: number): [readings: string[][], last: number] {
    const { lines, layout } = this, end = Math.min(lines.length, first + MOST_LINES);
    let text = lines[first]!;
    if (splitCells(text, layout).length <= this.#firstFree) return [[], first];
    for (let last = first + 1; last < end && !this.#isWhole(lines[last]!); last++) {
      const readings = this.#readingsOf(text += `\n${lines[last]}`);
      if (readings.length > 0) return [readings, last];
    }
    return [[], first];
  }

  /** Whether a line is a row of its own, which a row that was cut short must not swallow. */
  #isWhole(text: string): boolean {
    return splitCells(text, this.layout).length >= this.#isFree.length && this.#beginsWell(text);
  }

  #beginsWell(text: string): boolean {
    const cells = this.#unquoted(text) ?? splitCells(text.replaceAll('"', ""), this.layout);
    return cells.slice(0, this.#firstFree).every((cell, column) => this.#fits(cell, column));
  }

  #isScrap(text: string, beginsWell: boolean): boolean {
    const { length } = splitCells(text, this.layout);
    return length === 1 || (!beginsWell && length < this.#isFree.length);
  }

  /** An empty row, or the header again, as in files that were joined. */
  #isDecoration(text: string): boolean {
    const cells = splitCells(text, this.layout).map(columnName);
    return RULER.test(text) || cells.every((cell) => cell === "") ||
      this.layout.columns.every((name, column) => name === cells[column]);
  }

  /** The ways to read a record that differ in a column that matters. Two stand for more. */
  #readingsOf(text: string): string[][] {
    const { length } = this.#isFree, unquoted = this.#unquoted(text);
    if (unquoted?.length === length && this.#allFit(unquoted)) return [unquoted];
    const cells = splitCells(text, this.layout);
    if (cells.length === length) return this.#allFit(cells) ? [cells] : [];
    return cells.length < length || cells.length > length + MOST_SURPLUS
      ? []
      : this.#distributions(cells);
  }

  /** Tries every way to give the cells too many to the columns of free text. */
  #distributions(cells: readonly string[]): string[][] {
    const { length } = this.#isFree, surplus = cells.length - length;
    // For each number of spare cells that the columns so far have taken, their readings.
    let readingsByTaken: string[][][] = [[[]]];
    for (let column = 0; column < length; column++) {
      const next: string[][][] = [], isRead = this.checked[column] !== undefined;
      readingsByTaken.forEach((readings, taken) => {
        for (let total = taken; total <= (this.#isFree[column] ? surplus : taken); total++) {
          const cell = isRead
            ? cells.slice(column + taken, column + total + 1).join(this.layout.separator)
            : "";
          if (!this.#fits(cell, column)) continue;
          for (const reading of readings) addDistinct(next[total] ??= [], [...reading, cell]);
        }
      });
      readingsByTaken = next;
    }
    return readingsByTaken[surplus] ?? [];
  }

  /** The cells of a record that a spreadsheet has quoted, if that is what it is. */
  #unquoted(text: string): string[] | undefined {
    if (!text.includes('"') || this.layout.separator === "") return undefined;
    const cells: string[] = [], pattern = this.#quotedCell;
    pattern.lastIndex = 0;
    for (let match; (match = pattern.exec(text)) !== null;) {
      cells.push(match[1]?.replaceAll('""', '"') ?? match[2]!);
      if (match[3] === "") return cells;
    }
  }

  #allFit(cells: readonly string[]): boolean {
    return cells.every((cell, column) => this.#fits(cell, column));
  }

  #fits(cell: string, column: number): boolean {
    return this.checked[column]?.check(cell.trim()) ?? true;
  }

  #faultOf(text: string): string {
    const { length } = this.#isFree, cells = this.#unquoted(text) ?? splitCells(text, this.layout);
    if (cells.length !== length) return `too ${cells.length < length ? "few" : "many"} columns`;
    const column = cells.findIndex((cell, column) => !this.#fits(cell, column));
    return `unreadable ${this.checked[column]?.name ?? "quotes"}`;
  }
}

function addDistinct(readings: string[][], reading: string[]): void {
  const [first] = readings;
  if (
    first === undefined || (readings.length < 2 && first.some((cell, at) => cell !== reading[at]))
  ) {
    readings.push(reading);
  }
}

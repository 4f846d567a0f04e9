/** Cuts `sacct` output into records, although nothing in it is quoted. */

import type { Columns } from "./sacct_columns.ts";
import { columnName, type Layout, quotedCells, RULER, splitCells } from "./sacct_layout.ts";

type SacctRecord =
  & { readonly line: number }
  & ({ readonly cells: readonly string[] } | { readonly fault: string });

/** The columns in which users write what they like, separators and line breaks included. */
const FREE_TEXT =
  /^(jobname|constraints|submitline|workdir|(admin|system)?comment|extra|std(in|out|err)|wckey|licenses|container)$/;
const LISTS = /tres|gres|^(nodelist|partition|flags)$/;
/** From a column's name to what `sacct` writes there. It only settles a doubt between readings. */
const SHAPES: readonly (readonly [name: RegExp, cell: RegExp])[] = [
  [/^(suspended|cputime|(system|total|user)cpu)$/, /^[\d-]+:[\d:.]+$/],
  [/^(planned|reserved|(ave|min)cpu)$/, /^([\d-]+:[\d:.]+|INVALID|)$/],
  [/^timelimit$/, /^([\d-]+:\d\d:00|\d\d:00|[a-z_]*)$/i],
  [/^(derived)?exitcode$/, /^(\d+:\d+|)$/],
  [/^([ug]id|priority|ntasks|associd|dbindex|(cputime|qos)raw)$/, /^\d*$/],
  [/^(user|group|account|partition|qos|reservation|nodelist)$/, /^(\S*|None assigned)$/],
  [/^(cluster|state|submit|start|end|elapsed)$/, /./],
  [/^(n|alloc|req)(cpus|nodes)$/, /^\d[\d.]*[KM]?$/],
  [/^workdir$/, /^(\/|$)/],
  [/tres$/, /^(\S+=\S+|)$/],
];
const MOST_LINES = 200, MOST_SURPLUS = 200, MOST_READINGS = 8;
export const AMBIGUOUS = "a text holds the separator, and the row can be read in several ways";

export class Records {
  readonly #isFree: readonly boolean[];
  /** The first column that may hold a separator, or else their count. */
  readonly #firstFree: number;
  readonly #shapes: readonly (RegExp | undefined)[];

  /** `lines` are those between the header and the next one. */
  constructor(
    private readonly lines: readonly string[],
    private readonly layout: Layout,
    private readonly columns: Columns,
  ) {
    const { columns: names, separator } = layout;
    this.#isFree = names.map((name) =>
      separator !== "" && (FREE_TEXT.test(name) || (separator === "," && LISTS.test(name)))
    );
    this.#firstFree = [...this.#isFree, true].indexOf(true);
    this.#shapes = names.map((name) => SHAPES.find(([pattern]) => pattern.test(name))?.[1]);
  }

  *[Symbol.iterator](): Generator<SacctRecord> {
    const { lines, layout } = this;
    let isTextOpen = false;
    for (let at = 0; at < lines.length; at++) {
      const text = lines[at]!, line = layout.firstLine + at + 1;
      if (this.#isDecoration(text)) continue;
      let readings = this.#readingsOf(text);
      if (readings.length === 0) {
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
    let mayBreak = splitCells(text, layout).length > this.#firstFree;
    for (let last = first + 1; last < end && (mayBreak || text.includes('"')); last++) {
      text += `\n${lines[last]}`;
      mayBreak &&= !this.#isWhole(lines[last]!);
      const readings = mayBreak ? this.#readingsOf(text) : this.#quotedReading(text);
      if (readings.length > 0) return [readings, last];
    }
    return [[], first];
  }

  /** Whether a line is a row of its own, which a row that was cut short must not swallow. */
  #isWhole(text: string): boolean {
    return splitCells(text, this.layout).length >= this.#isFree.length && this.#beginsWell(text);
  }

  #beginsWell(text: string): boolean {
    const cells = this.#cellsOf(text);
    return cells.slice(0, this.#firstFree).every((cell, column) => this.#fits(cell, column));
  }

  #isScrap(text: string, beginsWell: boolean): boolean {
    const { length } = splitCells(text, this.layout);
    return length === 1 || (!beginsWell && length < this.#isFree.length);
  }

  /** An empty row or a ruler. */
  #isDecoration(text: string): boolean {
    return !/\d/.test(text) &&
      (RULER.test(text) || splitCells(text, this.layout).every((cell) => columnName(cell) === ""));
  }

  /** The ways to read a record that differ in a column that matters. */
  #readingsOf(text: string): string[][] {
    const { length } = this.#isFree, quoted = this.#quotedReading(text);
    if (quoted.length > 0) return quoted;
    const cells = splitCells(text, this.layout);
    if (cells.length === length) return this.#allFit(cells) ? [cells] : [];
    if (cells.length < length || cells.length > length + MOST_SURPLUS) return [];
    const readings = this.#distributions(cells, []);
    // A step is skipped however it is read.
    if (readings.length < 2 || readings.every((reading) => this.columns.isStep(reading))) {
      return readings.slice(0, 1);
    }
    const shaped = this.#distributions(cells, this.#shapes);
    const likely = shaped.filter((reading) => this.columns.isConsistent(reading));
    return likely.length === 1 && shaped.length < MOST_READINGS ? likely : readings;
  }

  #quotedReading(text: string): string[][] {
    const cells = quotedCells(text, this.layout.separator);
    return cells?.length === this.#isFree.length && this.#allFit(cells) ? [cells] : [];
  }

  /** Tries every way to give the cells too many to the columns of free text. */
  #distributions(cells: readonly string[], shapes: readonly (RegExp | undefined)[]): string[][] {
    const { length } = this.#isFree, surplus = cells.length - length;
    // For each number of spare cells that the columns so far have taken, their readings.
    let readingsByTaken: string[][][] = [[[]]];
    for (let column = 0; column < length; column++) {
      const next: string[][][] = [];
      readingsByTaken.forEach((readings, taken) => {
        for (let total = taken; total <= (this.#isFree[column] ? surplus : taken); total++) {
          const cell = cells.slice(column + taken, column + total + 1).join(this.layout.separator);
          if (!this.#fits(cell, column) || shapes[column]?.test(cell) === false) continue;
          for (const reading of readings) this.#addDistinct(next[total] ??= [], [...reading, cell]);
        }
      });
      readingsByTaken = next;
    }
    return readingsByTaken[surplus] ?? [];
  }

  #addDistinct(readings: string[][], reading: string[]): void {
    const differs = (other: readonly string[]) =>
      other.some((cell, column) => this.columns.checked[column] && cell !== reading[column]);
    if (readings.length < MOST_READINGS && readings.every(differs)) readings.push(reading);
  }

  #cellsOf(text: string): string[] {
    return quotedCells(text, this.layout.separator) ?? splitCells(text, this.layout);
  }

  #allFit(cells: readonly string[]): boolean {
    return cells.every((cell, column) => this.#fits(cell, column));
  }

  #fits(cell: string, column: number): boolean {
    return this.columns.checked[column]?.check(cell.trim()) ?? true;
  }

  #faultOf(text: string): string {
    const { length } = this.#isFree, cells = this.#cellsOf(text);
    if (cells.length !== length) return `too ${cells.length < length ? "few" : "many"} columns`;
    const column = cells.findIndex((cell, column) => !this.#fits(cell, column));
    return `unreadable ${this.columns.checked[column]?.name ?? "quotes"}`;
  }
}

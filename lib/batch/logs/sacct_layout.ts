/** Finds how a `sacct` file is laid out: its header, its columns and what separates them. */

// @ts-types="@types/d3-dsv"
import { dsvFormat } from "d3-dsv";
import { InputError, type Place } from "../../base/mod.ts";

export interface Layout {
  /** In lower case. The separator that `sacct -p` puts last makes one more, with no name. */
  readonly columns: readonly string[];
  /** Empty for the aligned columns that `sacct` prints without `-p` or `-P`. */
  readonly separator: string;
  /** Where each aligned column lies: the dashes under its name. */
  readonly spans?: readonly Span[];
  /** The index of the header's line. */
  readonly headerLine: number;
  /** The index of the first line after the header. */
  readonly firstLine: number;
}

interface Span {
  readonly start: number;
  readonly end: number;
}

const USUAL_SEPARATORS = ["|", "\t", ";", ","];
/** Those whose names the aligned output may cut, at a cost. */
const READ_COLUMNS = ("jobid jobidraw cluster state submit eligible start end elapsed elapsedraw " +
  "timelimit timelimitraw ncpus alloccpus alloctres reqcpus reqtres nnodes allocnodes reqnodes " +
  "nodelist partition").split(" ");
const TELLING_COLUMNS =
  /^(jobid(raw)?|jobname|submit|start|end|elapsed(raw)?|state|timelimit(raw)?|n(cpus|nodes)|alloccpus)$/;
export const RULER = /^\s*-+( +-+)+\s*$/;

/** `JobName%30` and `"Job Name"` are `jobname`. */
export function columnName(written: string): string {
  return written.toLowerCase().replace(/%-?\d+\s*$|[\s"_+-]/g, "");
}

export function splitCells(line: string, { separator, spans }: Layout): string[] {
  return spans === undefined ? line.split(separator) : alignedCells(line, spans);
}

/** The cells of a record that a spreadsheet has quoted, if that is what it may be. */
export function quotedCells(text: string, separator: string): string[] | undefined {
  if (!text.includes('"') || !USUAL_SEPARATORS.includes(separator)) return undefined;
  const rows = dsvFormat(separator).parseRows(text);
  return rows.length === 1 ? rows[0] : undefined;
}

/** `sacct` pads by bytes, and a number that is too wide pushes the rest of its line along. */
function alignedCells(text: string, spans: readonly Span[]): string[] {
  const line = text.replace(
    /\P{ASCII}/gu,
    (letter) => "?".repeat(letter === "\ufffd" ? 1 : new TextEncoder().encode(letter).length),
  );
  let push = 0;
  return spans.map(({ start, end }) => {
    const from = start + push;
    while (end + push < line.length && line[end + push] !== " ") push++;
    return line.slice(from, end + push);
  });
}

/** The layout that a header among the first lines gives. A title may stand above it. */
export function layoutOfHeader(head: readonly string[], file: string): Layout | undefined {
  for (let at = 0; at < head.length; at++) {
    const layout = layoutAt(head, at, file);
    if (layout !== undefined) return layout;
  }
}

/** `first`, and the layout of each header below it. */
export function layoutsFrom(first: Layout, lines: readonly string[], file: string): Layout[] {
  const layouts = [first];
  for (let at = first.firstLine; at < lines.length; at++) {
    const layout = /jobid|submit|elapsed/i.test(lines[at]!) && layoutAt(lines, at, file);
    if (!layout) continue;
    // A line of a job's script may name columns too, but no row of that form follows it.
    const row = lines[layout.firstLine] ?? "", { separator, columns } = layout;
    const isHeader = separator === layouts.at(-1)!.separator ||
      splitCells(row, layout).length >= columns.length || row === "";
    if (isHeader) layouts.push(layout);
  }
  return layouts;
}

function layoutAt(lines: readonly string[], at: number, file: string): Layout | undefined {
  const line = lines[at]!.replace("\ufeff", ""), ruler = lines[at + 1] ?? "";
  // A comment of an SWF file may name the columns that it was made from.
  if (/^\s*; |^#|\d:\d\d/.test(line)) return undefined;
  const spans = RULER.test(ruler)
    ? [...ruler.matchAll(/-+/g)].map(({ 0: dashes, index }) => ({
      start: index,
      end: index + dashes.length,
    }))
    : undefined;
  const layouts = (spans ? [""] : separatorsOf(line)).map((separator) => {
    const firstLine = at + (spans ? 2 : 1);
    const layout = { columns: [], separator, spans, headerLine: at, firstLine };
    const columns = spans
      ? wholeNames(line, lines.slice(firstLine, firstLine + 100), spans, { file, line: at + 1 })
      : line.split(separator).map(columnName);
    return { ...layout, columns };
  });
  const layout = best(
    layouts,
    ({ columns }) => new Set(columns.filter((name) => TELLING_COLUMNS.test(name))).size - 1,
  );
  return layout?.columns.every((name) => /^\w*$/.test(name)) ? layout : undefined;
}

/** The aligned output cuts a name to its column with no mark, so `TimelimitRaw` is `TimelimitR`. */
function wholeNames(
  header: string,
  body: readonly string[],
  spans: readonly Span[],
  place: Place,
): string[] {
  return alignedCells(header, spans).map((cell, at) => {
    const name = columnName(cell);
    if (name === "" || cell.includes(" ")) return name;
    const [first = name, ...others] = READ_COLUMNS.filter((whole) => whole.startsWith(name));
    if (others.length === 0 || first === "jobid") return first;
    if (others.join() === `${first}raw`) {
      const isRaw = body.some((line) => /^\s*\d+\s*$/.test(alignedCells(line, spans)[at]!));
      return isRaw ? `${first}raw` : first;
    }
    throw new InputError(
      `sacct cut the name of the column "${cell}", which may be ${first} or ${others[0]}: ` +
        "export with --parsable2",
      place,
    );
  });
}

/** The layout of a file with no header, whose columns the user has named. */
export function layoutOfNames(
  head: readonly string[],
  names: readonly string[],
  file: string,
): Layout {
  const columns = names.map(columnName);
  const sampleAt = Math.max(0, head.findIndex((line) => /\d:\d\d|\d{9}/.test(line)));
  const sample = head[sampleAt] ?? "";
  // Commas and brackets also stand inside cells, where they could match the count by chance.
  const leastCount = sample.split("|").length;
  const separators = separatorsOf(sample).filter((mark) => sample.split(mark).length >= leastCount);
  const layouts = separators.flatMap((separator) =>
    [columns, [...columns, ""]].map((columns) => ({
      columns,
      separator,
      headerLine: 0,
      firstLine: 0,
    }))
  );
  const layout = best(layouts, ({ columns, separator }) =>
    head.filter((line) => {
      const cells = quotedCells(line, separator) ?? line.split(separator);
      return cells.length === columns.length && (columns.at(-1) !== "" || !cells.at(-1)!.trim());
    }).length);
  if (layout !== undefined) return layout;
  const found = Math.max(...USUAL_SEPARATORS.map((separator) => sample.split(separator).length));
  throw new InputError(
    `--columns names ${names.length} columns, but this line has ${found}: ` +
      "give the list that sacct --parsable2 had as --format",
    { file, line: sampleAt + 1 },
  );
}

/** The usual ones, and whatever follows a word of the line, since `--delimiter` takes any text. */
function separatorsOf(line: string): string[] {
  const runs = line.slice(0, 1000).match(/[^\w" ]+/g) ?? [];
  return [...new Set([...runs.filter((run) => run.length > 1), ...USUAL_SEPARATORS, ...runs])];
}

/** The first of those with the highest score above 0. */
function best(layouts: readonly Layout[], scoreOf: (layout: Layout) => number): Layout | undefined {
  const scores = layouts.map(scoreOf), highest = Math.max(...scores);
  return highest > 0 ? layouts[scores.indexOf(highest)] : undefined;
}

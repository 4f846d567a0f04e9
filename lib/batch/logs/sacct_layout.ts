/** Finds how a `sacct` file is laid out: its header, its columns and what separates them. */

import { InputError } from "../../base/errors.ts";

export interface Layout {
  /** In lower case. The separator that `sacct -p` puts last makes one more, with no name. */
  readonly columns: readonly string[];
  /** Empty for the aligned columns that `sacct` prints without `-p` or `-P`. */
  readonly separator: string;
  /** Where each aligned column starts. */
  readonly starts?: readonly number[];
  /** The index of the first line after the header. */
  readonly firstLine: number;
}

const USUAL_SEPARATORS = ["|", "\t", ";", ","];
const TELLING_COLUMNS =
  /^(jobid(raw)?|jobname|submit|start|end|elapsed(raw)?|state|timelimit(raw)?|n(cpus|nodes)|alloccpus)$/;
export const RULER = /^\s*-+( +-+)+\s*$/;

/** `JobName%30` and `"Job Name"` are `jobname`. */
export function columnName(written: string): string {
  return written.toLowerCase().replace(/%-?\d+\s*$|[\s"_-]/g, "");
}

export function splitCells(line: string, { separator, starts }: Layout): string[] {
  return starts?.map((start, at) => line.slice(start, starts[at + 1])) ?? line.split(separator);
}

/** The layout that a header among the first lines gives. A title may stand above it. */
export function layoutOfHeader(head: readonly string[]): Layout | undefined {
  for (const [at, line] of head.entries()) {
    // A comment of an SWF file may name the columns that it was made from.
    if (/^\s*; |^#/.test(line)) continue;
    const ruler = head[at + 1] ?? "";
    const candidates: Layout[] = RULER.test(ruler)
      ? [{
        columns: [],
        separator: "",
        starts: [...ruler.matchAll(/-+/g)].map(({ index }) => index),
        firstLine: at + 2,
      }]
      : separatorsOf(line).map((separator) => ({ columns: [], separator, firstLine: at + 1 }));
    const layouts = candidates
      .map((layout) => ({ ...layout, columns: splitCells(line, layout).map(columnName) }));
    const layout = best(
      layouts,
      ({ columns }) => new Set(columns.filter((name) => TELLING_COLUMNS.test(name))).size - 1,
    );
    if (layout?.columns.every((name) => /^\w*$/.test(name))) return layout;
  }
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
    [columns, [...columns, ""]].map((columns) => ({ columns, separator, firstLine: 0 }))
  );
  const layout = best(layouts, ({ columns, separator }) =>
    head.filter((line) => {
      const cells = line.replace(/"[^"]*"/g, "quoted").split(separator);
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

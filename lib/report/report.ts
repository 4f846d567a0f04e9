/** Draws results in one HTML file that opens offline. */

import manifest from "../../deno.json" with { type: "json" };
import { checkOptions, InputError, type OptionTypes, PATH, TEXTS } from "../base/mod.ts";
import { generatedText, refuseOverwriting, writeWholeFile } from "../base/io/mod.ts";
import type { Diagnostics } from "../diagnostics/mod.ts";
import { reportHtml } from "./html.ts";
import type { Report } from "./model.ts";
import { Sources } from "./sources.ts";

/** The results that `report` draws. */
export interface ReportOptions {
  /** Prefixes of batch runs, Paje files and folders of sweeps. */
  readonly sources: readonly string[];
  /** The file to write. Without it, nothing is written. */
  readonly output?: string;
}

export const REPORT_TYPES: OptionTypes<ReportOptions> = {
  sources: { ...TEXTS, isRequired: true },
  output: PATH,
};

/** The page that `report` made. */
export interface ReportResult {
  readonly html: string;
  /** The file that was written, if any. */
  readonly output?: string;
}

export function makeReport(
  options: ReportOptions,
  diagnostics: Pick<Diagnostics, "warn" | "claimOutput">,
): ReportResult {
  checkOptions(options, REPORT_TYPES);
  if (options.sources.length === 0) {
    throw new InputError(
      'Name the results to draw, as in "prony report easy fcfs -o compare.html"',
    );
  }
  const sources = new Sources();
  for (const name of options.sources) sources.add(name);
  const { runs, timelines, sweeps } = sources;
  for (const { name, notes } of [...runs, ...timelines, ...sweeps]) {
    for (const note of notes) diagnostics.warn(note, { file: name });
  }
  const html = pageOf({ runs, timelines, sweeps });
  if (options.output === undefined) return { html };
  const output = diagnostics.claimOutput(options.output);
  writePage(html, output, sources.paths, "-o");
  return { html, output };
}

export function pageOf(parts: Partial<Report>): string {
  const empty = { version: manifest.version, runs: [], timelines: [], sweeps: [], trees: [] };
  const script = generatedText("PRONY_INTERNAL_REPORT_PAGE", "report-page");
  return reportHtml({ ...empty, ...parts }, script);
}

/** `flag` is the one that named `path`, which must be none of the `inputs`. */
export function writePage(
  html: string,
  path: string,
  inputs: Iterable<string>,
  flag: string,
): void {
  refuseOverwriting(inputs, [path], flag);
  writeWholeFile(path, "report", [html]);
}

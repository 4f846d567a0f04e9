/** Tells a site's log from a Batsim workload by its content, and reads it. */

import { InputError } from "../../base/mod.ts";
import { describeEntry } from "./account.ts";
import { Ledger } from "./ledger.ts";
import type { LogOptions, Reading } from "./model.ts";
import { readSacct } from "./sacct.ts";
import type { SacctListener } from "./sacct_jobs.ts";
import { type Layout, layoutOfHeader, layoutOfNames } from "./sacct_layout.ts";
import { AMBIGUOUS } from "./sacct_records.ts";
import { SiteLog } from "./site_log.ts";
import { readSwf } from "./swf.ts";

const HEAD_BYTES = 1 << 18, HEAD_LINES = 100;
/** A log may be longer than the longest string. */
const PIECE_BYTES = 1 << 24;
const LINE_BREAK = /\r\n?|\n/;
const SWF_ROW = /^\s*(-?\d[\d.eE+]*\s+){5}/;
/** A date and a duration are cells of their own, which in a title they are not. */
const SACCT_ROW =
  /^(?=.*\d{4}[T\d /.-]* ?\d\d:\d\d)(?=.*[|;,\t]"?[\d-]+:\d\d(:\d\d)?"?([|;,\t]|$))/;
/** Past both, the damage is no accident, and the rows that are left are not the site's load. */
const MOST_DAMAGED_ROWS = 10, MOST_DAMAGED_SHARE = 0.05;

/** The log that `bytes` hold, or nothing if they are meant as JSON. */
export function readSiteLog(
  bytes: Uint8Array,
  file: string,
  options: LogOptions = {},
  earlierLogs: readonly SiteLog[] = [],
  listener?: SacctListener,
): SiteLog | undefined {
  const ledger = new Ledger(), reading = readLog(bytes, file, options, ledger, listener);
  return reading && new SiteLog(file, reading, ledger, options, earlierLogs);
}

/** As `readSiteLog`, with the rows as they stand in the file. */
export function readLog(
  bytes: Uint8Array,
  file: string,
  options: LogOptions,
  ledger: Ledger,
  listener?: SacctListener,
): Reading | undefined {
  const text = new TextDecoder().decode(bytes.subarray(0, HEAD_BYTES));
  if (isSacctDump(text)) {
    throw new InputError(
      "This is the output of sacct --json or --yaml: export the jobs with sacct --parsable2",
      { file },
    );
  }
  if (/^\s*[{[]/.test(text)) return undefined;
  const reading = readRows(bytes, text, file, options, ledger, listener);
  if (reading === undefined) {
    if (/\.json(\.gz)?$/i.test(file)) return undefined;
    throw new InputError(whyUnknown(bytes, text), { file });
  }
  refuseRemnant(reading, ledger, file, options);
  return reading;
}

/** Whether the start of a file is Slurm's JSON or YAML, and not a Batsim workload. */
export function isSacctDump(head: string): boolean {
  return /^\s*(\{|%YAML|---\s|jobs:|meta:)/.test(head) && /\bjobs"?\s*:/.test(head) &&
    /\b(job_id|plugins?)"?\s*:/.test(head) && !/"(nb_res|profiles?|subtime)"/.test(head);
}

/** Refuses a log that has no job left, or that has lost many to damage. */
function refuseRemnant(
  { format, rows }: Reading,
  ledger: Ledger,
  file: string,
  options: LogOptions,
): void {
  const [damage] = ledger.entries("unreadable"), count = ledger.count("unreadable");
  const isRiddled = count > Math.max(MOST_DAMAGED_ROWS, MOST_DAMAGED_SHARE * (count + rows.length));
  if (rows.length > 0 && !isRiddled) return;
  if (damage === undefined) {
    const reasons = ledger.entries("skipped").map(describeEntry).join(", ");
    const cause = reasons ? `every row is skipped, ${reasons}` : "it has a header and no rows";
    throw new InputError(
      `This ${format} log has no job to simulate: ${cause}. Export a period in which jobs ended`,
      { file },
    );
  }
  const fix = format === "SWF" ? "a job's line has 18 numbers" : sacctFix(damage.reason, options);
  const share = rows.length === 0 ? "any row" : `${count} rows`;
  throw new InputError(
    `Cannot use ${share} of this ${format} log: ${damage.reason}; ${fix}`,
    { file, line: damage.example.line },
  );
}

function sacctFix(reason: string, { columns }: LogOptions): string {
  if (reason === AMBIGUOUS) return "export with another --delimiter, or without the free texts";
  if (columns) return "check --columns against the list that sacct had as --format";
  if (/Submit|Eligible|Start|End/.test(reason)) return "write dates as YYYY-MM-DDTHH:MM:SS";
  if (/(Elapsed|Timelimit)$/.test(reason)) return "write durations as [D-]HH:MM:SS";
  return "give the file as sacct --parsable2 wrote it";
}

function readRows(
  bytes: Uint8Array,
  headText: string,
  file: string,
  options: LogOptions,
  ledger: Ledger,
  listener: SacctListener | undefined,
): Reading | undefined {
  if (headText.trim() === "" && bytes.length < HEAD_BYTES) return undefined;
  const lines = headText.split(LINE_BREAK), head = lines.slice(0, HEAD_LINES);
  const uncommented = lines.filter((line) => !/^\s*(;|$)/.test(line)).slice(0, HEAD_LINES);
  const layout = firstLayout(head, SWF_ROW.test(uncommented[0] ?? ""), file, options);
  if (layout !== undefined) {
    return readSacct(linesOf(bytes), layout, file, options, ledger, listener);
  }
  const isSwf = /^\s*; ?[^;\s\0]/.test(headText) || uncommented.length === 0 ||
    uncommented.some((line) => SWF_ROW.test(line));
  return isSwf ? readSwf(bytes, file, options, ledger) : undefined;
}

/** That of the header, or of `--columns` where rows come before any header. */
function firstLayout(
  head: readonly string[],
  isSwf: boolean,
  file: string,
  { columns }: LogOptions,
): Layout | undefined {
  const layout = layoutOfHeader(head, file);
  if (layout === undefined) {
    return columns && !isSwf ? layoutOfNames(head, columns, file) : undefined;
  }
  const above = head.slice(0, layout.headerLine);
  const rowAt = above.findIndex((line) => SACCT_ROW.test(line.slice(0, 5000)));
  if (rowAt < 0) return layout;
  if (columns) return layoutOfNames(above, columns, file);
  throw new InputError(
    `This row stands above the header of line ${layout.headerLine + 1}: ` +
      "move the header to the top, or name the columns of such rows with --columns",
    { file, line: rowAt + 1 },
  );
}

function whyUnknown(bytes: Uint8Array, text: string): string {
  if (text.trim() === "") return "The log is empty: see that the command that wrote it succeeded";
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) {
    return "This is gzipped: give it a name that ends in .gz, or unpack it with zcat";
  }
  if (text.includes("\0")) return "This is not plain text: unpack it, or save it as UTF-8";
  if (/\d:\d\d/.test(text)) {
    return "This looks like sacct output with no header: name its columns, as in " +
      "--columns JobID,Submit,Start,Elapsed,Timelimit,NCPUS,State";
  }
  return "This is no Batsim workload (JSON), SWF log or sacct output: name one of those, " +
    "and add --columns if it is sacct output with no header";
}

function linesOf(bytes: Uint8Array): string[] {
  const decoder = new TextDecoder(), lines: string[] = [];
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(10, start + PIECE_BYTES) + 1 || bytes.length;
    if (start > 0) lines.pop();
    for (const line of decoder.decode(bytes.subarray(start, end)).split(LINE_BREAK)) {
      lines.push(line);
    }
    start = end;
  }
  return lines;
}

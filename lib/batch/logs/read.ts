/** Tells a site's log from a Batsim workload by its content, and reads it. */

import { InputError } from "../../base/errors.ts";
import { Ledger } from "./ledger.ts";
import type { LogOptions, Reading } from "./model.ts";
import { readSacct } from "./sacct.ts";
import { layoutOfHeader, layoutOfNames } from "./sacct_layout.ts";
import { SiteLog } from "./site_log.ts";
import { readSwf } from "./swf.ts";

const HEAD_BYTES = 1 << 18, HEAD_LINES = 100;
/** A log may be longer than the longest string. */
const PIECE_BYTES = 1 << 24;
const LINE_BREAK = /\r\n?|\n/;
const SWF_ROW = /^\s*(-?\d[\d.eE+]*\s+){5}/;

/** The log that `bytes` hold, or nothing if they are meant as JSON. */
export function readSiteLog(
  bytes: Uint8Array,
  file: string,
  options: LogOptions = {},
): SiteLog | undefined {
  const text = new TextDecoder().decode(bytes.subarray(0, HEAD_BYTES));
  if (/^\s*([{[]|$)/.test(text)) return undefined;
  // To the tokenizer a zero byte is a blank, so UTF-16 would be read digit by digit.
  const ledger = new Ledger(), isText = !/^.{0,99}\0/s.test(text);
  const reading = isText ? readRows(bytes, text, file, options, ledger) : undefined;
  if (reading === undefined) {
    if (/\.json(\.gz)?$/i.test(file)) return undefined;
    throw new InputError(whyUnknown(bytes, text), { file });
  }
  const [commonest] = ledger.entries("unreadable");
  if (commonest !== undefined && reading.rows.length === 0) {
    const fix = reading.format === "SWF"
      ? "a job's line has 18 numbers"
      : `${
        options.columns ? "check --columns, and " : ""
      }write dates as YYYY-MM-DDTHH:MM:SS and durations as [D-]HH:MM:SS`;
    throw new InputError(
      `Cannot use any row of this ${reading.format} log: ${commonest.reason}; ${fix}`,
      { file, line: commonest.example.line },
    );
  }
  return new SiteLog(file, reading, ledger, options);
}

function readRows(
  bytes: Uint8Array,
  headText: string,
  file: string,
  options: LogOptions,
  ledger: Ledger,
): Reading | undefined {
  const lines = headText.split(LINE_BREAK), head = lines.slice(0, HEAD_LINES);
  const uncommented = lines.filter((line) => !/^\s*(;|$)/.test(line)).slice(0, HEAD_LINES);
  const layout = layoutOfHeader(head) ??
    (options.columns && !SWF_ROW.test(uncommented[0] ?? "")
      ? layoutOfNames(head, options.columns, file)
      : undefined);
  if (layout !== undefined) return readSacct(linesOf(bytes), layout, file, options, ledger);
  const isSwf = /^\s*; ?[^;\s]/.test(headText) || uncommented.length === 0 ||
    uncommented.some((line) => SWF_ROW.test(line));
  return isSwf ? readSwf(bytes, file, options, ledger) : undefined;
}

function whyUnknown(bytes: Uint8Array, text: string): string {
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

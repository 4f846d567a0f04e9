/** Reads the Standard Workload Format. */

import { InputError, type Place } from "../../base/mod.ts";
import { LARGEST_COUNT } from "../workload/fields.ts";
import type { Ledger } from "./ledger.ts";
import { largestJob, machineOfPeak } from "./machine.ts";
import {
  type LogOptions,
  LONGEST_SECONDS,
  type MachineSize,
  type Reading,
  type Row,
} from "./model.ts";
import { FIELD_COUNT, SwfLines } from "./swf_lines.ts";
import { SwfSubmissions } from "./swf_submissions.ts";

const JOB = 1, SUBMIT = 2, WAIT = 3, RUN = 4, GIVEN = 5, ASKED = 8, LIMIT = 9, STATUS = 11;
const TIMES = [SUBMIT, WAIT, RUN, LIMIT], COUNTS = [GIVEN, ASKED];
const FIELD_NAMES: Readonly<Record<number, string>> = {
  [JOB]: "field 1 (job number)",
  [SUBMIT]: "field 2 (submit time)",
  [WAIT]: "field 3 (wait)",
  [RUN]: "field 4 (run time)",
  [GIVEN]: "field 5 (processors given)",
  [ASKED]: "field 8 (processors asked)",
  [LIMIT]: "field 9 (time asked)",
};
const CONTINUED = 2, LAST_PART_FAILED = 4, CANCELLED = 5;
/** No log waits ten years for its first job, so such a date counts from 1970. */
const EARLIEST_CALENDAR_DATE = 3e8;

interface Header {
  processors?: number;
  nodes?: number;
  /** Whether it says that jobs are split in parts. */
  hasParts?: boolean;
  /** The date that its submit times count from. */
  origin?: number;
  timeZone?: string;
}

export function readSwf(
  bytes: Uint8Array,
  file: string,
  options: LogOptions,
  ledger: Ledger,
): Reading {
  const { hostUnit = "processor", jobSize = "asked" } = options;
  if (options.cluster !== undefined) {
    throw new InputError("An SWF log names no clusters: drop --cluster", { file });
  }
  const sizeField = jobSize === "asked" ? ASKED : GIVEN;
  const lines = new SwfLines(bytes), header: Header = {}, statusesOfParts = new Map<Row, number>();
  const reader = new RowReader(sizeField, ledger), allRows: Row[] = [];
  let processorsPerHost: number | undefined;
  while (lines.next()) {
    if (lines.comment !== undefined) readComment(lines.comment, header, { file, line: lines.line });
    if (lines.fieldCount === 0) continue;
    ledger.readCount++;
    processorsPerHost ??= hostUnit === "node" ? nodeSize(header, options, file) : 1;
    const row = reader.read(lines, processorsPerHost), status = lines.fields[STATUS]!;
    if (row === undefined) continue;
    allRows.push(row);
    if (status >= CONTINUED && status <= LAST_PART_FAILED) statusesOfParts.set(row, status);
  }
  const rows = withoutParts(allRows, statusesOfParts, header, ledger).filter((row) => {
    if (row.submitDate < 0) ledger.add("skipped", "no submit time", row);
    return row.submitDate >= 0;
  });
  const divided = hostUnit === "node" ? `, over ${processorsPerHost ?? 1} a node, rounded up` : "";
  return {
    format: "SWF",
    rows,
    hostUnit,
    sizeSource: `${FIELD_NAMES[sizeField]} where it is known${divided}`,
    hasCalendarDates: rows.every(({ submitDate }) => submitDate >= EARLIEST_CALENDAR_DATE),
    clockChanges: [],
    origin: header.origin,
    timeZone: header.timeZone,
    machineSize: (rows) => machineSize(header, options, rows),
  };
}

function readComment(comment: string, header: Header, place: Place): void {
  const [, key = "", value = ""] = /^[;\s]*(\w+)\s*:\s*([^\s(]+)/.exec(comment.toLowerCase()) ?? [];
  if (key === "preemption" && /^(no|yes|double)/.test(value)) header.hasParts ||= value[0] !== "n";
  if (key === "timezonestring") header.timeZone ??= value;
  const count = /^\d+$/.test(value) ? Number(value) : 0;
  if (count === 0) return;
  if (key === "unixstarttime" && (header.origin ??= count) !== count) {
    throw new InputError(
      "A second log begins here, whose times count from another UnixStartTime: split the file",
      place,
    );
  }
  if (key === "maxprocs") header.processors = Math.max(count, header.processors ?? 0);
  if (key === "maxnodes") header.nodes = Math.max(count, header.nodes ?? 0);
}

function nodeSize({ processors, nodes }: Header, options: LogOptions, file: string): number {
  if (options.nodeSize !== undefined) return options.nodeSize;
  if (processors && nodes && processors % nodes === 0) return processors / nodes;
  throw new InputError(
    "Cannot count nodes, since the header's MaxProcs and MaxNodes do not give the size of one: " +
      "add --node-size PROCESSORS",
    { file },
  );
}

function machineSize(
  { processors, nodes }: Header,
  { hostUnit, nodeSize }: LogOptions,
  rows: readonly Row[],
): MachineSize | undefined {
  if (processors && nodeSize) {
    const source = "the header's MaxProcs and --node-size";
    return { hostCount: Math.ceil(processors / nodeSize), source, isStated: true };
  }
  if (processors && hostUnit !== "node") {
    return { hostCount: processors, source: "the header's MaxProcs", isStated: true };
  }
  if (!nodes) return machineOfPeak(rows);
  const stated = { hostCount: nodes, source: "the header's MaxNodes", isStated: true };
  if (hostUnit === "node") return stated;
  // Only the jobs can tell that a node has several processors, and with no waits only their sizes.
  const hasWaits = rows.some(({ waitSeconds }) => waitSeconds > 0), peak = machineOfPeak(rows);
  if (nodes >= (hasWaits && peak ? peak.hostCount : largestJob(rows))) return stated;
  return peak && { ...peak, source: `${peak.source}, which is above the header's MaxNodes` };
}

class RowReader {
  readonly #submissions = new SwfSubmissions();
  readonly #otherField: number;
  readonly #otherSize: readonly string[];

  constructor(private readonly sizeField: number, private readonly ledger: Ledger) {
    this.#otherField = sizeField === ASKED ? GIVEN : ASKED;
    this.#otherSize = [`size unknown: taken from ${FIELD_NAMES[this.#otherField]}`];
  }

  read({ line, fields, fieldCount }: SwfLines, processorsPerHost: number): Row | undefined {
    const fault = fieldCount < FIELD_COUNT ? `fewer than ${FIELD_COUNT} fields` : faultOf(fields);
    if (fault !== undefined) return void this.ledger.add("unreadable", fault, { line });
    const id = fields[JOB]! < 0 ? `line${line}` : fields[JOB]!, runSeconds = fields[RUN]!;
    const hasSize = fields[this.sizeField]! > 0;
    const processors = fields[hasSize ? this.sizeField : this.#otherField]!;
    const lack = fields[STATUS] === CANCELLED && runSeconds <= 0 && fields[GIVEN]! <= 0
      ? "cancelled before it started"
      : runSeconds < 0
      ? "no run time"
      : processors <= 0
      ? "no size"
      : undefined;
    if (lack !== undefined) return void this.ledger.add("skipped", lack, { line, id });
    return {
      line,
      id,
      submitDate: fields[SUBMIT]!,
      waitSeconds: fields[WAIT]!,
      runSeconds,
      limitSeconds: fields[LIMIT]!,
      hostCount: Math.ceil(processors / processorsPerHost),
      submission: this.#submissions.read(fields),
      adjustments: hasSize ? undefined : this.#otherSize,
    };
  }
}

function faultOf(fields: Float64Array): string | undefined {
  if (!Number.isSafeInteger(fields[JOB])) return `${FIELD_NAMES[JOB]} is not a whole number`;
  for (const field of TIMES) {
    if (!(fields[field]! < LONGEST_SECONDS)) return `${FIELD_NAMES[field]} is not a time`;
  }
  for (const field of COUNTS) {
    const count = fields[field]!;
    if (!Number.isInteger(count) || count > LARGEST_COUNT) {
      return `${FIELD_NAMES[field]} is not a count`;
    }
  }
}

/** Leaves one row for a job that was preempted: its summary, or else its parts added up. */
function withoutParts(
  rows: Row[],
  statusesOfParts: ReadonlyMap<Row, number>,
  { hasParts }: Header,
  ledger: Ledger,
): Row[] {
  if (hasParts === false || statusesOfParts.size === 0) return rows;
  const summaries = new Set(rows.filter((row) => !statusesOfParts.has(row)).map(({ id }) => id));
  const dropped = new Set<Row>();
  for (const [id, parts] of Map.groupBy(statusesOfParts.keys(), ({ id }) => id)) {
    const first = parts[0]!, hasSummary = summaries.has(id);
    // With no word in the header, a status from 2 to 4 may as well be an exit code.
    if (!hasParts && (parts.length < 2 || statusesOfParts.get(first) !== CONTINUED)) continue;
    for (const part of hasSummary ? parts : parts.slice(1)) {
      dropped.add(part);
      if (!hasSummary) first.runSeconds += part.runSeconds;
      const fate = hasSummary ? "that has a summary line" : "added to its first part";
      ledger.add("skipped", `part of a preempted job, ${fate}`, part);
    }
  }
  return rows.filter((row) => !dropped.has(row));
}

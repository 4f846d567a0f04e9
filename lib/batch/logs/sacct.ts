/** Reads the output of Slurm's `sacct`. */

import { InputError } from "../../base/mod.ts";
import { findClockChanges, undoClockChanges } from "./clock_changes.ts";
import type { Ledger } from "./ledger.ts";
import { machineOfPeak } from "./machine.ts";
import { type LogOptions, type MachineSize, type Reading, type Row, UNKNOWN } from "./model.ts";
import { Columns } from "./sacct_columns.ts";
import { isNameOf, JobReader, type SacctJob, type SacctListener } from "./sacct_jobs.ts";
import { type Layout, layoutsFrom } from "./sacct_layout.ts";
import { Records } from "./sacct_records.ts";
import { type DayOrder, dayOrderIn, expandNodeList } from "./sacct_values.ts";

const MOST_CLUSTERS_LISTED = 10;

/** Exports may have been joined, so each header has its own columns. `layout` is the first. */
export function readSacct(
  lines: readonly string[],
  layout: Layout,
  file: string,
  options: LogOptions,
  ledger: Ledger,
  listener?: SacctListener,
): Reading {
  let order: DayOrder | undefined, { hostUnit } = options;
  const dayOrder = () => order ??= findDayOrder(lines, file);
  const clusters = new Set<string>(), sizeNames = new Set<string>();
  const layouts = layoutsFrom(layout, lines, file);
  const exports = layouts.map((layout, at) => {
    const place = layout.firstLine === 0 ? { file } : { file, line: layout.headerLine + 1 };
    const columns = new Columns(layout.columns, { ...options, hostUnit }, dayOrder, place);
    hostUnit = columns.hostUnit;
    sizeNames.add(columns.sizes[0]!.name);
    const reader = new JobReader(columns, file, options, ledger, clusters, listener);
    const body = lines.slice(layout.firstLine, layouts[at + 1]?.headerLine);
    for (const record of new Records(body, layout, columns)) {
      ledger.readCount++;
      if ("fault" in record) ledger.add("unreadable", record.fault, record);
      else reader.add(record.cells, record.line);
    }
    return reader.finish();
  });
  const jobs = ([] as SacctJob[]).concat(...exports);
  checkClusters([...clusters], options.cluster, file);
  const clockChanges = findClockChanges(jobs), { nodeSize } = options;
  if (clockChanges.length > 0) undoClockChanges(jobs, clockChanges);
  const countsNodes = hostUnit === "node" && !nodeSize;
  const nodeLists = new Set(countsNodes ? jobs.map(({ nodeList }) => nodeList) : []);
  const divided = nodeSize ? `, over ${nodeSize} a node, rounded up` : "";
  const notesHolds = !listener?.wantsUnfinished;
  return {
    format: "sacct",
    rows: jobs.map((job) => rowOf(job, options, notesHolds, ledger)).filter((row) =>
      row !== undefined
    ),
    hostUnit: hostUnit!,
    sizeSource: [...sizeNames].join(" and ") + divided,
    hasCalendarDates: true,
    clockChanges,
    machineSize: (rows) => withinNamedNodes(machineOfPeak(rows), nodeLists),
  };
}

function findDayOrder(lines: readonly string[], file: string): DayOrder {
  for (const line of lines) {
    const order = dayOrderIn(line);
    if (order !== undefined) return order;
  }
  throw new InputError(
    "Cannot tell the day from the month in these dates: write them as YYYY-MM-DDTHH:MM:SS",
    { file, line: lines.findIndex((line) => /\d[/-]\d\d?[/-]\d{4}/.test(line)) + 1 },
  );
}

/** The jobs of several clusters never competed for one machine. */
function checkClusters(names: readonly string[], wanted: string | undefined, file: string): void {
  const isSettled = wanted === undefined
    ? names.length <= 1
    : names.length === 0 || names.some((name) => isNameOf(name, wanted));
  if (isSettled) return;
  const quoted = names.slice(0, MOST_CLUSTERS_LISTED).map((name) => JSON.stringify(name));
  const cause = wanted === undefined
    ? `The log holds the jobs of ${names.length} clusters, ${quoted.join(", ")}`
    : `The log has no cluster "${wanted}", only ${quoted.join(", ")}`;
  throw new InputError(`${cause}: choose one with --cluster NAME`, { file });
}

function rowOf(
  job: SacctJob,
  options: LogOptions,
  notesHolds: boolean,
  ledger: Ledger,
): Row | undefined {
  const { line, id, submit, eligible, end, elapsed } = job, adjustments = [];
  const isStartImplied = job.start < 0 && end >= 0 && elapsed >= 0 && job.progress !== "unstarted";
  const start = isStartImplied ? end - elapsed : job.start;
  const runSeconds = elapsed >= 0 ? elapsed : end - start;
  if (runSeconds < 0) return void ledger.add("unreadable", "End is before Start", job);
  if (job.otherSizeColumn) adjustments.push(`size unknown: taken from ${job.otherSizeColumn}`);
  if (elapsed < 0) adjustments.push("no Elapsed: End minus Start, which a clock change distorts");
  const submitDate = options.fromEligible ? Math.max(submit, eligible) : submit;
  const note = (reason: string) => ledger.add("noted", reason, job);
  if (notesHolds && eligible > submitDate) {
    note("eligible later than submitted, see --from-eligible");
  }
  if (start >= 0 && start < submitDate) note("started before it arrived: no real wait");
  if (typeof id === "string" && /\+./.test(id)) {
    note("part of a heterogeneous job: scheduled on its own");
  }
  return {
    line,
    id,
    twin: job.twin,
    submitDate,
    waitSeconds: start >= submitDate ? start - submitDate : UNKNOWN,
    runSeconds,
    limitSeconds: job.limitSeconds,
    hostCount: Math.ceil(job.size / (options.nodeSize ?? 1)),
    submission: job.submission,
    adjustments: adjustments.length > 0 ? adjustments : undefined,
  };
}

/** Where jobs share nodes, the sum of their nodes is more than the machine has. */
function withinNamedNodes(
  peak: MachineSize | undefined,
  nodeLists: ReadonlySet<string>,
): MachineSize | undefined {
  const names = new Set<string>();
  for (const list of nodeLists) {
    const listed = expandNodeList(list);
    // A list that is cut or missing may hide any number of nodes.
    if (listed.length === 0) return peak;
    for (const name of listed) names.add(name);
  }
  if (names.size === 0 || names.size >= (peak?.hostCount ?? Infinity)) return peak;
  const shared = peak && `; its jobs shared them, and would need ${peak.hostCount} of their own`;
  return { hostCount: names.size, source: `the nodes that the log names${shared ?? ""}` };
}

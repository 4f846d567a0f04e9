/** Reads the output of Slurm's `sacct`. */

import { InputError } from "../../base/errors.ts";
import type { Ledger } from "./ledger.ts";
import type { LogOptions, MachineSize, Reading, Row } from "./model.ts";
import { Columns } from "./sacct_columns.ts";
import type { Layout } from "./sacct_layout.ts";
import { Records } from "./sacct_records.ts";
import {
  type DayOrder,
  dayOrderIn,
  expandNodeList,
  hasNoNodes,
  JOB_ID,
  UNKNOWN,
} from "./sacct_values.ts";

const UNFINISHED = /^(running|suspend|configur|r$|s$|cf$)/i;
const WAITING = /^(pending|pd$)/i;
const STEP = "a step of a job";

export function readSacct(
  lines: readonly string[],
  layout: Layout,
  file: string,
  options: LogOptions,
  ledger: Ledger,
): Reading {
  let order: DayOrder | undefined;
  const place = layout.firstLine === 0 ? { file } : { file, line: layout.firstLine };
  const dayOrder = () => order ??= findDayOrder(lines, file);
  const columns = new Columns(layout.columns, options, dayOrder, place);
  const reader = new RowReader(columns, options, ledger), rows: Row[] = [];
  for (const record of new Records(lines, layout, columns.checked)) {
    ledger.readCount++;
    if ("fault" in record) ledger.add("unreadable", record.fault, record);
    else {
      const row = reader.read(record.cells, record.line);
      if (row !== undefined) rows.push(row);
    }
  }
  const { hostUnit, sizes } = columns, { processorsPerNode } = options;
  const divided = processorsPerNode ? `, over ${processorsPerNode} a node, rounded up` : "";
  return {
    format: "sacct",
    rows,
    hostUnit,
    sizeSource: sizes[0]!.name + divided,
    hasCalendarDates: true,
    machineSize: (peakUse) => withinNamedNodes(peakUse(), reader.nodeLists),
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

/** Where jobs share nodes, the sum of their nodes is more than the machine has. */
function withinNamedNodes(peakUse: MachineSize, nodeLists: ReadonlySet<string>): MachineSize {
  const names = new Set<string>();
  for (const list of nodeLists) for (const name of expandNodeList(list)) names.add(name);
  if (names.size === 0 || names.size >= peakUse.hostCount) return peakUse;
  const source = `the nodes that the log names; its jobs shared them, and would need ` +
    `${peakUse.hostCount} of their own`;
  return { hostCount: names.size, source };
}

class RowReader {
  /** Of the jobs that are used, if a host is one of the log's nodes. */
  readonly nodeLists = new Set<string>();
  /** The id of the last row that cannot have been a step. */
  #lastJobId: string | undefined;

  constructor(
    private readonly columns: Columns,
    private readonly options: LogOptions,
    private readonly ledger: Ledger,
  ) {}

  read(cells: readonly string[], line: number): Row | undefined {
    const { columns, options, ledger } = this;
    const written = columns.id?.of(cells) ?? `line${line}`;
    const [, group, step] = JOB_ID.exec(written) ?? [];
    // The name of a step is its user's choice.
    const job = step === undefined ? written : written.slice(0, -step.length);
    const id = /^[1-9]\d{0,14}$/.test(job) ? Number(job) : job;
    const skip = (reason: string) => void ledger.add("skipped", reason, { line, id });
    if (step !== undefined || this.#isBareStep(cells, job)) return skip(STEP);
    if (group !== undefined) return skip("a group of array tasks that had not started");

    const submit = columns.submit.of(cells), eligible = columns.eligible?.of(cells) ?? UNKNOWN;
    const start = columns.start?.of(cells) ?? UNKNOWN, end = columns.end?.of(cells) ?? UNKNOWN;
    const elapsed = columns.elapsed?.of(cells) ?? UNKNOWN;
    const runSeconds = elapsed >= 0 ? elapsed : start >= 0 && end >= 0 ? end - start : UNKNOWN;
    const size = columns.sizes.find((column) => column.of(cells) > 0);
    const lack = this.#whyNotRun(cells, start, end, runSeconds);
    if (lack !== undefined) return skip(lack);
    if (submit < 0) return skip("no submit time");
    if (runSeconds < 0) return skip("no run time");
    if (size === undefined) return skip("no size");

    const adjustments = [];
    if (size !== columns.sizes[0]) adjustments.push(`size unknown: taken from ${size.name}`);
    if (elapsed < 0) adjustments.push("no Elapsed: End minus Start, which a clock change distorts");
    const submitDate = options.arrivesWhenEligible ? Math.max(submit, eligible) : submit;
    const note = (reason: string) => ledger.add("noted", reason, { line, id });
    if (eligible > submitDate) note("eligible later than submitted, see --from-eligible");
    if (start >= 0 && start < submitDate) note("started before it arrived: no real wait");
    if (job.includes("+")) note("part of a heterogeneous job: scheduled on its own");
    if (columns.nodeList && columns.hostUnit === "node" && !options.processorsPerNode) {
      this.nodeLists.add(columns.nodeList.of(cells));
    }
    return {
      line,
      id,
      submitDate,
      waitSeconds: start >= submitDate ? start - submitDate : UNKNOWN,
      runSeconds,
      limitSeconds: columns.limit?.of(cells) ?? UNKNOWN,
      hostCount: Math.ceil(size.of(cells) / (options.processorsPerNode ?? 1)),
      adjustments: adjustments.length > 0 ? adjustments : undefined,
    };
  }

  /** A spreadsheet turns step 123.0 into 123, and a file may have no ids at all. */
  #isBareStep(cells: readonly string[], job: string): boolean {
    const { id, ofJobsOnly } = this.columns;
    if (ofJobsOnly === undefined) return false;
    if (ofJobsOnly.of(cells) === "") return id ? job === this.#lastJobId : !!this.#lastJobId;
    this.#lastJobId = job;
    return false;
  }

  #whyNotRun(
    cells: readonly string[],
    start: number,
    end: number,
    runSeconds: number,
  ): string | undefined {
    const { columns } = this, state = columns.state?.of(cells) ?? "";
    const hasNoStart = (columns.start !== undefined && start < 0) || /^(cancel|ca$)/i.test(state) &&
        columns.nodeList === undefined;
    const isUnplaced = hasNoStart || hasNoNodes(columns.nodeList?.of(cells) ?? "");
    if (WAITING.test(state) || (isUnplaced && runSeconds <= 0)) return "never started";
    const isOpen = state === "" ? columns.end !== undefined && end < 0 : UNFINISHED.test(state);
    return isOpen ? "still running when the log was written" : undefined;
  }
}

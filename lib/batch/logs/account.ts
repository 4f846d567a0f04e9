/** Says what was read from a log, and what was done to it. */

import { labelledLines, plural, type Warn } from "../../base/mod.ts";
import { describeDate } from "./calendar.ts";
import type { Entry, Example, Treatment } from "./ledger.ts";
import type { SiteLog } from "./site_log.ts";

export type CountedRows = Pick<SiteLog, "file" | "ledger" | "rows" | "adjustedCount">;

const NO_MACHINE = "unknown: a run needs --hosts N or a platform";

/** Lines of text, in the two columns of a run's summary. */
export function describeLog(log: SiteLog, machine = log.knownMachine): string {
  return labelledLines([["log", `${log.file} (${log.format})`], ...accountOf(log, machine)], 18);
}

/** What became of a log's rows, as labels and their texts. */
export function accountOf(log: SiteLog, machine = log.knownMachine): string[][] {
  const { rows, hostUnit } = log, hostCount = machine?.hostCount ?? Infinity;
  const tooLarge = rows.filter((row) => row.hostCount > hostCount);
  const lines = [
    ...accountOfRows(log),
    ["machine", machine ? `${plural(hostCount, "host")}, from ${machine.source}` : NO_MACHINE],
    ["a host is", hostUnit === "node" ? "a node, which jobs do not share" : "a processor"],
    ["job sizes", `from ${log.sizeSource}`],
  ];
  const { size } = log.partitions;
  if (size > 1) lines.push(["  noted", `its ${size} partitions are one pool of equal hosts`]);
  if (tooLarge.length > 0) {
    const reason = "larger than the machine: left for the scheduler to reject";
    lines.push([
      "  noted",
      describeEntry({ count: tooLarge.length, reason, example: tooLarge[0]! }),
    ]);
  }
  if (log.calendarStart !== undefined) {
    const zone = log.format === "SWF" ? " UTC" : "";
    lines.push(["first submission", describeDate(log.calendarStart) + zone]);
  }
  for (const { date, shiftSeconds } of log.clockChanges) {
    const shift = `${Math.abs(shiftSeconds) / 60} min ${shiftSeconds > 0 ? "forward" : "back"}`;
    lines.push(["clock change", `${shift} at ${describeDate(date)}, taken out of the dates`]);
  }
  return lines;
}

/** How many rows were used, and each reason to skip, adjust or note some. */
export function accountOfRows(log: CountedRows): string[][] {
  const listed = (...treatments: Treatment[]) =>
    log.ledger.entries(...treatments).map((it) => [`  ${it.treatment}`, describeEntry(it)]);
  return [
    ["rows", describeCounts(log)],
    ...listed("skipped", "unreadable").map(([, text]) => ["  skipped", text!]),
    ...listed("adjusted"),
    ...listed("noted"),
  ];
}

/** Damaged rows are always worth a warning, and any change is when no account is printed. */
export function warnAboutLog(log: CountedRows, isQuiet: boolean, warn: Warn): void {
  const { file, ledger } = log;
  for (const { count, reason, example: { line } } of ledger.entries("unreadable")) {
    const rows = count === 1 ? "this row" : `${count} rows like this`;
    warn(`Skipped ${rows}: ${reason}`, { file, line });
  }
  if (isQuiet && log.adjustedCount + ledger.count("skipped") > 0) {
    warn(`Rows: ${describeCounts(log)}. "prony check" lists the reasons`, { file });
  }
}

function describeCounts({ ledger, rows, adjustedCount }: CountedRows): string {
  return `${ledger.readCount} read: ${rows.length} used (${adjustedCount} adjusted), ` +
    `${ledger.count("skipped", "unreadable")} skipped`;
}

export function describeEntry({ count, reason, example }: Omit<Entry, "treatment">): string {
  return `${count} ${reason} (${count > 1 ? "such as " : ""}${describeExample(example)})`;
}

function describeExample({ line, id }: Example): string {
  return id === undefined ? `line ${line}` : `line ${line}, job ${id}`;
}

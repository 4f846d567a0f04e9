/** A log that has been read: its jobs, and the account of all its rows. */

import { InputError, invariant } from "../../base/mod.ts";
import type { Workload } from "../workload/model.ts";
import { Calendar } from "./calendar.ts";
import { shiftBefore } from "./clock_changes.ts";
import type { Ledger } from "./ledger.ts";
import type { ClockChange, HostUnit, LogOptions, MachineSize, Reading, Row } from "./model.ts";
import { adjust, withDistinctIds, withoutJobsOf } from "./rules.ts";
import { workloadOfRows } from "./workload.ts";

export class SiteLog {
  readonly format: Reading["format"];
  readonly hostUnit: HostUnit;
  readonly sizeSource: string;
  /** The jobs that are used, by submit time and then as in the file. */
  readonly rows: readonly Row[];
  /** How many of them were adjusted, for one reason or more. */
  readonly adjustedCount: number = 0;
  /** The first submission, if dates count from 1970. */
  readonly calendarStart: number | undefined;
  readonly clockChanges: readonly ClockChange[];
  readonly #origin: number | undefined;
  readonly #timeZone: string | undefined;
  readonly #findMachine: () => MachineSize | undefined;
  #machine: MachineSize | undefined;

  /** `earlierLogs` are those of the same run, which this one may overlap. */
  constructor(
    readonly file: string,
    reading: Reading,
    readonly ledger: Ledger,
    { allowOverrun = false }: LogOptions,
    earlierLogs: readonly SiteLog[],
  ) {
    const ownRows = withDistinctIds(reading.rows, ledger);
    let rows = ownRows;
    // One file that is named twice is meant to double the load.
    const isNew = earlierLogs.every((other) => other.file !== file);
    for (const other of isNew && reading.format === "sacct" ? earlierLogs : []) {
      const [change] = [...other.clockChanges, ...reading.clockChanges];
      rows = withoutJobsOf(other.rows, rows, Math.abs(change?.shiftSeconds ?? 0), ledger);
    }
    for (const row of rows) if (adjust(row, allowOverrun, ledger)) this.adjustedCount++;
    this.rows = rows.sort((one, other) => one.submitDate - other.submitDate);
    invariant(
      ledger.readCount === rows.length + ledger.count("skipped", "unreadable"),
      "every row of a log is used or skipped",
    );
    this.format = reading.format;
    this.hostUnit = reading.hostUnit;
    this.sizeSource = reading.sizeSource;
    this.calendarStart = reading.hasCalendarDates ? rows[0]?.submitDate : undefined;
    this.clockChanges = reading.clockChanges;
    this.#origin = reading.origin;
    this.#timeZone = reading.timeZone;
    // The jobs that another log has too still held this one's hosts.
    this.#findMachine = () => reading.machineSize(ownRows);
  }

  /** From the header, or else from the peak use, if the log shows that. */
  get knownMachine(): MachineSize | undefined {
    return this.#machine ??= this.#findMachine();
  }

  /** The names of those that its jobs ran in. */
  get partitions(): Set<string> {
    const names = new Set<string>();
    for (const { submission } of this.rows) {
      if (submission?.partition) names.add(submission.partition);
    }
    return names;
  }

  /** For a use that has no other machine. */
  get machine(): MachineSize {
    if (this.knownMachine !== undefined) return this.knownMachine;
    throw new InputError(
      "Cannot tell the machine's size, since the log neither states it nor says when its jobs " +
        "started: add --hosts N",
      { file: this.file },
    );
  }

  /** The date on this log's clock of the first submission of all the `logs` of a run. */
  startAmong(logs: readonly SiteLog[]): number {
    const first = Math.min(...logs.map((log) => log.calendarStart ?? Infinity));
    return first + shiftBefore(this.calendarStart ?? 0, clockChangesOf(logs));
  }

  /** That of a run of these `logs`, if they have dates. */
  static calendarOf(logs: readonly SiteLog[]): Calendar | undefined {
    const [first] = logs.toSorted((a, b) =>
      (a.calendarStart ?? Infinity) - (b.calendarStart ?? Infinity)
    );
    const start = first && (first.calendarStart ?? first.#origin);
    if (start === undefined) return undefined;
    const { rows } = first!, spanSeconds = rows.at(-1)!.submitDate - (first!.calendarStart ?? 0);
    return Calendar.inZone(first!.#timeZone, start, spanSeconds) ??
      new Calendar(start, clockChangesOf(logs));
  }

  /** `calendarStart` becomes date 0, if the log has such dates. */
  toWorkload(name: string, hostCount: number, calendarStart = this.calendarStart): Workload {
    const origin = this.calendarStart === undefined ? 0 : calendarStart!;
    return workloadOfRows(this.rows, origin, { name, file: this.file, hostCount });
  }
}

/** Two logs that span one change may give it different hours. */
function clockChangesOf(logs: readonly SiteLog[]): ClockChange[] {
  const byDay = new Map(
    logs.flatMap((log) => log.clockChanges).map((it) => [Math.round(it.date / 86_400), it]),
  );
  return [...byDay.values()].sort((one, other) => one.date - other.date);
}

/** A log that has been read: its jobs, and the account of all its rows. */

import { invariant } from "../../base/errors.ts";
import type { Workload } from "../workload/model.ts";
import type { Ledger } from "./ledger.ts";
import type { HostUnit, LogOptions, MachineSize, Reading, Row } from "./model.ts";
import { adjust, peakUse, withDistinctIds } from "./rules.ts";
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
  readonly #findMachine: Reading["machineSize"];
  #machine: MachineSize | undefined;

  constructor(
    readonly file: string,
    reading: Reading,
    readonly ledger: Ledger,
    { allowsOverrun = false }: LogOptions,
  ) {
    const rows = withDistinctIds(reading.rows, ledger);
    for (const row of rows) if (adjust(row, allowsOverrun, ledger)) this.adjustedCount++;
    this.rows = rows.sort((one, other) => one.submitDate - other.submitDate);
    invariant(
      ledger.readCount === rows.length + ledger.count("skipped", "unreadable"),
      "every row of a log is used or skipped",
    );
    this.format = reading.format;
    this.hostUnit = reading.hostUnit;
    this.sizeSource = reading.sizeSource;
    this.calendarStart = reading.hasCalendarDates ? rows[0]?.submitDate : undefined;
    this.#findMachine = reading.machineSize;
  }

  /** From the header, or else from the peak use. */
  get machine(): MachineSize {
    let peak: MachineSize | undefined;
    return this.#machine ??= this.#findMachine(() =>
      peak ??= { hostCount: peakUse(this.rows), source: "the log's peak use" }
    );
  }

  /** `calendarStart` becomes date 0, if the log has such dates. */
  toWorkload(name: string, hostCount: number, calendarStart = this.calendarStart): Workload {
    const origin = this.calendarStart === undefined ? 0 : calendarStart!;
    return workloadOfRows(this.rows, { name, file: this.file, hostCount, origin });
  }
}

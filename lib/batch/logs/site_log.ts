/** A log that has been read: its jobs, and the account of all its rows. */

import { resolve } from "@std/path";
import { invariant } from "../../base/errors.ts";
import { buildWorkload } from "../workload/build.ts";
import type { Workload } from "../workload/model.ts";
import type { Ledger } from "./ledger.ts";
import type { HostUnit, LogOptions, MachineSize, Reading, Row } from "./model.ts";
import { adjust, peakUse, roundedToMicroseconds, withDistinctIds } from "./rules.ts";

/** A workload in Batsim's layout. */
export interface Description {
  readonly nb_res: number;
  readonly keep_order: true;
  readonly jobs: readonly { readonly id: number | string; readonly subtime: number }[];
  readonly profiles: Readonly<Record<string, object>>;
}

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
  describe(hostCount: number, calendarStart = this.calendarStart): Description {
    const origin = this.calendarStart === undefined ? 0 : calendarStart!;
    const profiles: Record<string, object> = {}, namesBySeconds = new Map<number, string>();
    const jobs = this.rows.map(({ id, submitDate, hostCount, limitSeconds, runSeconds }) => {
      let profile = namesBySeconds.get(runSeconds);
      if (profile === undefined) {
        const delay = roundedToMicroseconds(runSeconds);
        namesBySeconds.set(runSeconds, profile = `delay_${delay}`);
        profiles[profile] = { type: "delay", delay };
      }
      const subtime = roundedToMicroseconds(submitDate - origin);
      return { id, subtime, res: hostCount, walltime: limitSeconds, profile };
    });
    return { nb_res: hostCount, keep_order: true, jobs, profiles };
  }

  /** It goes the way of a JSON file, so that a converted log cannot give other results. */
  toWorkload(name: string, hostCount: number, calendarStart?: number): Workload {
    const { file, rows } = this, lines = new Uint32Array(rows.length);
    for (let at = 0; at < rows.length; at++) lines[at] = rows[at]!.line;
    const refuse = (fault: string) => invariant(false, `a log gives a sound workload: ${fault}`);
    return buildWorkload(this.describe(hostCount, calendarStart), {
      name,
      file: resolve(file),
      placeOfJob: jobFinder(file, lines),
      report: refuse,
      warn: refuse,
    });
  }
}

/** Apart from the class, so that the workload does not keep the rows alive. */
function jobFinder(file: string, lines: Uint32Array): Workload["placeOfJob"] {
  return (job) => ({ file, line: lines[job.workload.jobs.indexOf(job)] });
}

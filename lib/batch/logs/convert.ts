/** Writes a site's log as a Batsim workload. */

import {
  checkOptions,
  countFrom,
  INPUT,
  InputError,
  type OptionTypes,
  PATH,
} from "../../base/mod.ts";
import { readInputBytes, refuseOverwriting, writeWholeFile } from "../../base/io/mod.ts";
import type { Diagnostics } from "../../diagnostics/mod.ts";
import type { Workload } from "../workload/model.ts";
import { describeLog, warnAboutLog } from "./account.ts";
import { LOG_TYPES, type LogOptions, withHostUnit } from "./model.ts";
import { readSiteLog } from "./read.ts";

/** The log that `convert` reads, and the workload that it writes. */
export interface ConvertOptions extends LogOptions {
  /** An SWF log, or the output of `sacct`. */
  readonly log: string;
  /** The workload to write. */
  readonly output: string;
  /** The workload's `nb_res`. By default, the size of the log's machine. */
  readonly hosts?: number;
}

export const CONVERT_TYPES: OptionTypes<ConvertOptions> = {
  ...LOG_TYPES,
  log: { ...INPUT, isRequired: true },
  output: { ...PATH, isRequired: true },
  hosts: countFrom(1),
};

/** What `convert` wrote, and what became of the log's rows. */
export interface ConvertResult {
  readonly output: string;
  readonly hosts: number;
  /** Each row that was used is one job. The adjusted rows are among those. */
  readonly rows: { read: number; used: number; adjusted: number; skipped: number };
  /** Why rows were skipped or adjusted, as `prony convert` prints it. */
  readonly account: string;
}

/** `isQuiet` says that nobody will see the account, so that changes deserve a warning. */
export function convertLog(
  options: ConvertOptions,
  diagnostics: Pick<Diagnostics, "warn" | "claimOutput">,
  isQuiet = false,
): ConvertResult {
  checkOptions(options, CONVERT_TYPES);
  const { log: file, hosts: hostCount } = options;
  const log = readSiteLog(readInputBytes(file, "log"), file, withHostUnit(options));
  if (log === undefined) {
    throw new InputError("This is JSON, or named as JSON: name an SWF log or sacct's output", {
      file,
    });
  }
  const machine = hostCount === undefined ? log.machine : { hostCount, source: "--hosts" };
  const output = diagnostics.claimOutput(options.output);
  refuseOverwriting([file], [output], "--output");
  writeWholeFile(output, "workload", piecesOf(log.toWorkload("w0", machine.hostCount)));
  warnAboutLog(log, isQuiet, diagnostics.warn);
  const read = log.ledger.readCount, used = log.rows.length;
  const rows = { read, used, adjusted: log.adjustedCount, skipped: read - used };
  return { output, hosts: machine.hostCount, rows, account: describeLog(log, machine) };
}

/** JSON with a line for each job and profile. */
function* piecesOf({ hostCount, jobs, profiles }: Workload): Generator<string> {
  yield `{\n"nb_res": ${hostCount},\n"keep_order": true,\n"jobs": [`;
  for (const [at, job] of jobs.entries()) yield `${at > 0 ? "," : ""}\n${JSON.stringify(job.json)}`;
  yield '\n],\n"profiles": {';
  for (const [at, { name, json }] of [...profiles.values()].entries()) {
    yield `${at > 0 ? "," : ""}\n"${name}": ${JSON.stringify({ ...json, busy: true })}`;
  }
  yield "\n}\n}\n";
}

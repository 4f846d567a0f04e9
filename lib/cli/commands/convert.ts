/** `prony convert` */

import { InputError } from "../../base/errors.ts";
import { readInputBytes } from "../../base/io/input.ts";
import { writeWholeFile } from "../../base/io/whole_file.ts";
import { describeLog, warnAboutLog } from "../../batch/logs/account.ts";
import { readSiteLog } from "../../batch/logs/read.ts";
import type { Workload } from "../../batch/workload/model.ts";
import type { Command } from "../command.ts";
import { LOG_OPTIONS, readLogOptions } from "../options/logs.ts";
import { writeStdout } from "../format/output.ts";
import { refuseOverwriting } from "../../base/io/overwriting.ts";
import { onlyOperand, requiredValue, wholeNumber } from "../options/values.ts";

export const command: Command = {
  usage: "LOG -o WORKLOAD.json [OPTIONS]",
  description: "Writes the jobs of an SWF log or of sacct's output as a Batsim workload, which " +
    "gives the same results as the log. No user, account or job name goes into it.",
  example: "prony examples demo\nprony convert demo/site.swf -o site.json",
  simulates: false,
  options: [
    { name: "output", short: "o", value: "FILE", output: {}, help: "the workload to write" },
    { name: "hosts", value: "N", help: "its nb_res (default: the log's machine)" },
    ...LOG_OPTIONS,
    { name: "quiet", short: "q", help: "print no account of the rows" },
  ],
  run(args, diagnostics) {
    const file = onlyOperand(args, "LOG"), pattern = requiredValue(args, "output", "FILE");
    const hostCount = wholeNumber(args, "hosts"), options = readLogOptions(args);
    const log = readSiteLog(readInputBytes(file, "log"), file, options);
    if (log === undefined) {
      throw new InputError("This is JSON, or named as JSON: name an SWF log or sacct's output", {
        file,
      });
    }
    const machine = hostCount === undefined ? log.machine : { hostCount, source: "--hosts" };
    const path = diagnostics.claimOutput(pattern);
    refuseOverwriting([file], [path], "--output");
    writeWholeFile(path, "workload", piecesOf(log.toWorkload("w0", machine.hostCount)));
    const isQuiet = args.has("quiet") || path === "/dev/stdout";
    warnAboutLog(log, isQuiet, diagnostics.warn);
    if (!isQuiet) writeStdout(`${describeLog(log, machine)}${"workload".padEnd(18)}${path}\n`);
  },
};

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

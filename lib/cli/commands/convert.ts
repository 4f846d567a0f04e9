/** `prony convert` */

import { convertLog, LOG_OPTIONS, readLogOptions } from "../../batch/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";
import { onlyOperand, requiredValue, wholeNumber } from "../../base/flags/mod.ts";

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
    const log = onlyOperand(args, "LOG"), output = requiredValue(args, "output", "FILE");
    const options = { log, output, hosts: wholeNumber(args, "hosts"), ...readLogOptions(args) };
    const isQuiet = args.has("quiet") || output === "/dev/stdout";
    const result = convertLog(options, diagnostics, isQuiet);
    if (!isQuiet) writeStdout(`${result.account}${"workload".padEnd(18)}${result.output}\n`);
  },
};

/** `prony report`: results as one HTML file that opens offline. */

import { makeReport } from "../../report/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";

const DEFAULT_OUTPUT = "report.html";

export const command: Command = {
  usage: "PREFIX|TIMELINE|SWEEP_DIR... [-o FILE.html]",
  description: "Draws results in one HTML file that opens offline. PREFIX is the -e of a batch " +
    "run, prony's or Batsim's, and several are shown side by side. TIMELINE is a Paje file, " +
    "prony's or SimGrid's. SWEEP_DIR is a folder with a results.csv.",
  example: "prony report easy fcfs -o compare.html",
  options: [{
    name: "output",
    short: "o",
    value: "FILE",
    help: `where the report goes (default: ${DEFAULT_OUTPUT})`,
  }],
  simulates: false,
  run(args, diagnostics) {
    const output = args.value("output") ?? DEFAULT_OUTPUT;
    const path = makeReport({ sources: args.operands, output }, diagnostics).output!;
    // The report itself may be going to standard output.
    if (!path.startsWith("/dev/")) writeStdout(`Wrote ${path}\n`);
  },
};

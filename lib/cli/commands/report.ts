/** `prony report`: results as one HTML file that opens offline. */

import manifest from "../../../deno.json" with { type: "json" };
import { InputError } from "../../base/errors.ts";
import { writeWholeFile } from "../../base/io/whole_file.ts";
import { reportHtml } from "../../report/html.ts";
import { Sources } from "../../report/sources.ts";
import type { Command } from "../command.ts";
import { generatedText } from "../generated.ts";
import { writeStdout } from "../format/output.ts";
import { refuseOverwriting } from "../../base/io/overwriting.ts";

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
    if (args.operands.length === 0) {
      throw new InputError(`Name the results to draw, as in "${command.example}"`);
    }
    const sources = new Sources();
    for (const operand of args.operands) sources.add(operand);
    const { runs, timelines, sweeps } = sources;
    for (const { name, notes } of [...runs, ...timelines, ...sweeps]) {
      for (const note of notes) diagnostics.warn(note, { file: name });
    }
    const script = generatedText("PRONY_INTERNAL_REPORT_PAGE", "report-page");
    const html = reportHtml({ version: manifest.version, runs, timelines, sweeps }, script);
    const path = diagnostics.claimOutput(args.value("output") ?? DEFAULT_OUTPUT);
    refuseOverwriting(sources.paths, [path], "-o");
    writeWholeFile(path, "report", [html]);
    // The report itself may be going to standard output.
    if (!path.startsWith("/dev/")) writeStdout(`Wrote ${path}\n`);
  },
};

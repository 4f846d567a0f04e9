/** `prony replay` */

import { drive } from "../../kernel/driver.ts";
import { prepareReplay, REPLAY_TYPES, type ReplayOptions } from "../../mpi/replay.ts";
import type { Arguments, Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";
import { formatExplanation, writeExplainedJson } from "../format/replay_explanation.ts";
import { formatSummary } from "../format/replay_summary.ts";
import { FIGURES_OPTION, readSanitizerOptions } from "../options/runs.ts";
import { TRACE_OPTIONS } from "../options/traces.ts";
import { onlyOperand, readFlags, requiredValue } from "../options/values.ts";

export const command: Command = {
  usage: "-p PLATFORM [OPTIONS] TRACE",
  description: "Replays a recorded MPI application on a SimGrid platform, and tells when each " +
    "rank finishes. TRACE is a merged trace or a list of one file per rank, plain or gzipped.",
  example: "prony replay -p cluster.xml --hostfile hosts --paje run.paje trace.txt",
  simulates: true,
  options: [
    { name: "platform", short: "p", value: "PLATFORM", help: "the platform, in SimGrid's XML" },
    { name: "hostfile", value: "FILE", help: "one host per line (default: all, sorted by name)" },
    { name: "ranks", short: "n", value: "N", help: "how many ranks (default: the trace's own)" },
    { name: "cfg", value: "KEY:VALUE", repeatable: true, help: "a setting, named as in SimGrid" },
    ...TRACE_OPTIONS,
    {
      name: "paje",
      value: "FILE",
      output: {},
      help: "write a timeline of every action and message",
    },
    { name: "perfetto", value: "FILE", output: {}, help: "write the same for the Perfetto viewer" },
    { name: "explain", help: "also show the critical path and the busiest links" },
    FIGURES_OPTION,
    { name: "json", help: "print every rank's times as JSON, in place of the summary" },
  ],
  async run(args, diagnostics) {
    const run = prepareReplay(readOptions(args)).open(diagnostics);
    const { explanation, ...result } = await drive(run, diagnostics);
    if (explanation === undefined) {
      return writeStdout(args.has("json") ? `${JSON.stringify(result)}\n` : formatSummary(result));
    }
    if (args.has("json")) writeExplainedJson(result, explanation);
    else writeStdout(formatSummary(result) + formatExplanation(result, explanation));
  },
};

export function readOptions(args: Arguments): ReplayOptions {
  return {
    platform: requiredValue(args, "platform", "PLATFORM"),
    trace: onlyOperand(args, "TRACE"),
    ...readFlags(args, REPLAY_TYPES),
    ...readSanitizerOptions(args),
  };
}

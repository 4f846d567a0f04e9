/** `prony replay` */

import type { Diagnostics } from "../../diagnostics/diagnostics.ts";
import type { Explanation } from "../../mpi/explain/explanation.ts";
import { Replay, type ReplayOptions, type ReplayResult } from "../../mpi/replay.ts";
import type { Arguments, Command } from "../command.ts";
import { drive } from "../../kernel/driver.ts";
import { claimFigures, FIGURES_OPTION, writeFigures } from "../figures.ts";
import { writeStdout } from "../format/output.ts";
import { refuseOverwriting } from "../overwriting.ts";
import { formatExplanation, writeExplainedJson } from "../format/replay_explanation.ts";
import { formatSummary } from "../format/replay_summary.ts";
import { openSanitizer } from "../options/sanitizer.ts";
import { readTraceHints, TRACE_OPTIONS } from "../options/traces.ts";
import { onlyOperand, requiredValue, wholeNumber } from "../options/values.ts";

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
    const [result, explanation] = await simulate(args, diagnostics);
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
    hostfile: args.value("hostfile"),
    ranks: wholeNumber(args, "ranks"),
    cfg: args.values("cfg"),
    ...readTraceHints(args),
  };
}

async function simulate(
  args: Arguments,
  diagnostics: Diagnostics,
): Promise<[ReplayResult, Explanation | undefined]> {
  const { warn, debugLog } = diagnostics, sanitizer = openSanitizer(args, warn);
  const options = readOptions(args), explains = args.has("explain");
  const timelines = { paje: args.value("paje"), perfetto: args.value("perfetto") };
  let inputs = [options.platform, options.trace, options.hostfile], figures: string | undefined;
  const onTraceOpen = (files: readonly string[]) => {
    diagnostics.noteInputs(files);
    inputs = inputs.concat(files);
    figures = claimFigures(args, diagnostics, inputs);
  };
  const claimOutput = (pattern: string, flag: string) => {
    const path = diagnostics.claimOutput(pattern);
    refuseOverwriting(inputs, [path], flag);
    return path;
  };
  const replay = new Replay(options, {
    warn,
    debugLog,
    sanitizer,
    timelines,
    onTraceOpen,
    claimOutput,
    explains,
  });
  let outcome: [ReplayResult, Explanation | undefined];
  try {
    await drive(replay, diagnostics);
    outcome = [replay.conclude(), replay.explain()];
  } finally {
    replay.close();
  }
  if (figures !== undefined) writeFigures(figures, outcome[0]);
  return outcome;
}

/** `prony replay` */

import { drive } from "../../kernel/mod.ts";
import { prepareReplay, readReplayOptions, REPLAY_OPTIONS } from "../../mpi/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";
import { formatExplanation, writeExplainedJson } from "../format/replay_explanation.ts";
import { formatSummary } from "../format/replay_summary.ts";

export const command: Command = {
  usage: "-p PLATFORM [OPTIONS] TRACE",
  description: "Replays a recorded MPI application on a SimGrid platform, and tells when each " +
    "rank finishes. TRACE is the folder that prony record wrote, or else a merged trace or a " +
    "list of one file per rank, plain or gzipped.",
  example: "prony replay -p cluster.xml --hostfile hosts --paje run.paje trace.txt",
  simulates: true,
  options: REPLAY_OPTIONS,
  async run(args, diagnostics) {
    const run = prepareReplay(readReplayOptions(args)).open(diagnostics);
    const { explanation, ...result } = await drive(run, diagnostics);
    if (explanation === undefined) {
      return writeStdout(args.has("json") ? `${JSON.stringify(result)}\n` : formatSummary(result));
    }
    if (args.has("json")) writeExplainedJson(result, explanation);
    else writeStdout(formatSummary(result) + formatExplanation(result, explanation));
  },
};

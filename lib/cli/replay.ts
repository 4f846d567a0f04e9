/** `prony replay` */

import type { Diagnostics } from "../diagnostics/diagnostics.ts";
import { Replay, type ReplayOptions, type ReplayResult } from "../mpi/replay.ts";
import type { Arguments, Command } from "./command.ts";
import { drive } from "./driver.ts";
import { writeStdout } from "./output.ts";
import { refuseOverwriting } from "./overwriting.ts";
import { formatSummary } from "./replay_summary.ts";
import { openSanitizer } from "./sanitizer_options.ts";
import { choice, onlyOperand, requiredValue, wholeNumber } from "./values.ts";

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
    { name: "dialect", value: "2018|current", help: "the trace's spelling (default: detected)" },
    {
      name: "paje",
      value: "FILE",
      output: {},
      help: "write a timeline of every action and message",
    },
    { name: "json", help: "print every rank's times as JSON, in place of the summary" },
  ],
  async run(args, diagnostics) {
    const result = await simulate(args, diagnostics);
    writeStdout(args.has("json") ? `${JSON.stringify(result)}\n` : formatSummary(result));
  },
};

function readOptions(args: Arguments): ReplayOptions {
  return {
    platform: requiredValue(args, "platform", "PLATFORM"),
    trace: onlyOperand(args, "TRACE"),
    hostfile: args.value("hostfile"),
    ranks: wholeNumber(args, "ranks"),
    cfg: args.values("cfg"),
    dialect: choice(args, "dialect", ["2018", "current"] as const),
  };
}

async function simulate(
  args: Arguments,
  diagnostics: Diagnostics,
): Promise<ReplayResult> {
  const { warn, debugLog } = diagnostics, sanitizer = openSanitizer(args, warn);
  const options = readOptions(args), pajePattern = args.value("paje");
  const claimTimeline = pajePattern === undefined ? undefined : () => {
    const path = diagnostics.claimOutput(pajePattern);
    refuseOverwriting([options.platform, options.trace, options.hostfile], [path], "--paje");
    return path;
  };
  const replay = new Replay(options, { warn, debugLog, sanitizer, claimTimeline });
  try {
    diagnostics.noteInputs(replay.traceFiles());
    await drive(replay, diagnostics);
    return replay.conclude();
  } finally {
    replay.close();
  }
}

/** `prony batch` */

import { InputError, shellWord, VerdictError } from "../../base/mod.ts";
import {
  BATCH_OPTIONS,
  BATSIM_VERSION,
  DEFAULT_ENDPOINT,
  prepareBatch,
  readBatchOptions,
  VERBOSITIES,
} from "../../batch/mod.ts";
import { type Diagnostics, writeStderr } from "../../diagnostics/mod.ts";
import { type Arguments, choice, wholeNumber } from "../../base/flags/mod.ts";
import type { Command } from "../command.ts";
import { JobExplainer } from "../format/batch_explanation.ts";
import { formatBatchSummary } from "../format/batch_summary.ts";
import { reserveStdout, writeStdout } from "../format/output.ts";
import { isStartedAsBatsim } from "../launch.ts";

const SIMGRID_VERSION = "3.32.0";

export const command: Command = {
  usage: "[-p PLATFORM | --hosts N] -w WORKLOAD [--scheduler NAME] [OPTIONS]",
  description: "Simulates a job scheduler on a cluster, with the flags, inputs, protocol and " +
    "result files of Batsim 4. Without --scheduler, it connects to a Batsim scheduler. A " +
    "workload may also be a site's log, in SWF or from sacct, which needs no platform.",
  example: "prony examples demo\n" +
    "prony batch -p demo/batch-cluster.xml -w demo/jobs.json --scheduler easy -E -e easy",
  simulates: true,
  options: BATCH_OPTIONS,
  debugCategories(args) {
    const verbosity = verbosityOf(args);
    if (verbosity === "debug") return ["run", "batch"];
    return verbosity === "network-only" ? ["batch"] : [];
  },
  async run(args, diagnostics, words) {
    if (args.has("version")) return writeStdout(`${BATSIM_VERSION}\n`);
    if (args.has("simgrid-version")) return writeStdout(`${SIMGRID_VERSION}\n`);
    if (args.has("enable-redis")) {
      throw new InputError(
        "Redis is not supported: drop --enable-redis, and jobs reach the scheduler in the " +
          "messages themselves. Add --forward-profiles-on-submission if it reads their profiles",
      );
    }
    if (args.has("dump-execution-context")) return writeStdout(executionContext(args));
    if (args.has("sg-log")) diagnostics.warn("--sg-log is ignored: --debug shows prony's own logs");
    await simulate(args, diagnostics, words);
  },
};

async function simulate(
  args: Arguments,
  diagnostics: Diagnostics,
  words: readonly string[],
): Promise<void> {
  const verbosity = verbosityOf(args), isJson = args.has("json"), job = args.value("explain");
  const isQuiet = isJson || verbosity === "quiet", writeText = isJson ? writeStderr : writeStdout;
  let explainer: JobExplainer | undefined;
  if (isJson) reserveStdout();
  const run = prepareBatch({ ...readBatchOptions(args), export: prefixOf(args) }, {
    isQuiet,
    transcribe: verbosity === "network-only" || verbosity === "debug" ? writeStderr : undefined,
    rerun: ["prony", "batch", ...words].map(shellWord).join(" "),
    // Batsim lets two runs share a prefix, so launchers such as batsim-py give all theirs the same.
    yieldsPrefix: isStartedAsBatsim(),
    observe({ world, scenario }) {
      if (job !== undefined) explainer = new JobExplainer(job, world, scenario);
      return (results) => explainer?.watch(results) ?? results;
    },
    onStart: ({ logAccount }) => logAccount && writeStdout(logAccount),
  }).open(diagnostics);
  const { result, summary, prefix } = await run.simulate().catch((error) => {
    // A job that waits for ever is the one most worth explaining.
    if (explainer && error instanceof VerdictError) writeText(explainer.format());
    throw error;
  });
  if (isJson) writeStdout(`${JSON.stringify(result)}\n`);
  if (!isQuiet) writeStdout(formatBatchSummary(summary, prefix!, run.inputs.realWaits));
  if (explainer) writeText((isQuiet ? "" : "\n") + explainer.format());
}

function prefixOf(args: Arguments): string {
  return args.value("export") ?? "out";
}

function verbosityOf(args: Arguments): typeof VERBOSITIES[number] {
  const verbosity = choice(args, "verbosity", VERBOSITIES) ?? "information";
  return args.has("quiet") ? "quiet" : verbosity;
}

/** What a launcher such as robin asks before it starts the simulator and its scheduler. */
function executionContext(args: Arguments): string {
  const context = {
    socket_endpoint: args.value("socket-endpoint") ?? DEFAULT_ENDPOINT,
    redis_enabled: false,
    redis_hostname: args.value("redis-hostname") ?? "127.0.0.1",
    redis_port: wholeNumber(args, "redis-port", 0) ?? 6379,
    redis_prefix: args.value("redis-prefix") ?? "default",
    export_prefix: prefixOf(args),
    external_scheduler: !["no-sched", "scheduler", "scheduler-cmd"].some((flag) => args.has(flag)),
  };
  return `${JSON.stringify(context)}\n`;
}

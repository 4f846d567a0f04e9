/** `prony batch` */

import { InputError } from "../../base/mod.ts";
import {
  BATCH_OPTIONS,
  BATSIM_VERSION,
  DEFAULT_ENDPOINT,
  isBatsim5Command,
  readBatchOptions,
  VERBOSITIES,
} from "../../batch/mod.ts";
import { type Arguments, choice, wholeNumber } from "../../base/flags/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";
import { debugCategoriesOf, SIMGRID_VERSION, simulate, type Verbosity } from "./batch_run.ts";

export const command: Command = {
  usage: "[-p PLATFORM | --hosts N] -w WORKLOAD [--scheduler NAME] [OPTIONS]",
  description: "Simulates a job scheduler on a cluster, with the flags, inputs, protocol and " +
    "result files of Batsim 4. Without --scheduler, it connects to a Batsim scheduler. A " +
    "workload may also be a site's log, in SWF or from sacct, which needs no platform.\n" +
    'A command of Batsim 5 is known by its flags, which "prony batch --batsim 5 --help" lists.',
  example: "prony examples demo\n" +
    "prony batch -p demo/batch-cluster.xml -w demo/jobs.json --scheduler easy -E -e easy",
  simulates: true,
  options: BATCH_OPTIONS,
  variantFor: (words) =>
    isBatsim5Command(words)
      ? import("./batch_5.ts").then(({ batsim5Variant }) => batsim5Variant(words))
      : undefined,
  debugCategories: (args) => debugCategoriesOf(verbosityOf(args)),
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
    const options = { ...readBatchOptions(args), export: prefixOf(args) };
    await simulate(options, verbosityOf(args), args, diagnostics, words);
  },
};

function prefixOf(args: Arguments): string {
  return args.value("export") ?? "out";
}

function verbosityOf(args: Arguments): Verbosity {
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

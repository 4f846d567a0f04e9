/** `prony batch` with the flags of Batsim 5 */

import type { Arguments } from "../../base/flags/mod.ts";
import { refuseOverwriting } from "../../base/io/mod.ts";
import { inputsOf, PronyError, SurroundingsError } from "../../base/mod.ts";
import {
  BATCH_TYPES,
  BATSIM_5_OPTIONS,
  BATSIM_5_VERSION,
  executionContext,
  readBatsim5Options,
  withBatsim5Flags,
  withConfig,
  writeConfig,
} from "../../batch/mod.ts";
import type { Command } from "../command.ts";
import { optionsOf } from "../format/help.ts";
import { writeStdout } from "../format/output.ts";
import { debugCategoriesOf, SIMGRID_VERSION, simulate, type Verbosity } from "./batch_run.ts";

const command: Command = {
  usage: "-p PLATFORM -w WORKLOAD (-l LIBRARY TEXT | -s ENDPOINT TEXT) [OPTIONS]",
  description: "Simulates a job scheduler on a cluster, with the flags, inputs, JSON protocol " +
    "and result files of Batsim 5. A scheduler's library runs in a process of its own, with the " +
    'brake and the crash file of "prony exec".',
  example: "prony examples demo\n" +
    "prony batch -p demo/batch-cluster.xml -w demo/jobs.json --scheduler easy --energy-host",
  simulates: true,
  options: BATSIM_5_OPTIONS,
  debugCategories: (args) => debugCategoriesOf(verbosityOf(args)),
  async run(args, diagnostics, words) {
    if (args.has("version")) return writeStdout(`${BATSIM_5_VERSION}\n`);
    if (args.has("simgrid-version")) return writeStdout(`${SIMGRID_VERSION}\n`);
    if (args.has("batsim-git-commit") || args.has("simgrid-git-commit")) {
      throw new SurroundingsError('There is no such commit: "prony --version" names this program');
    }
    const options = readBatsim5Options(args), configPath = args.value("gen-config");
    if (configPath !== undefined) {
      refuseOverwriting(inputsOf(options, BATCH_TYPES), [configPath], "--gen-config");
      writeConfig(configPath, args, optionsOf(command));
    }
    if (args.has("dump-execution-context")) return writeStdout(`${executionContext(options)}\n`);
    await simulate(options, verbosityOf(args), args, diagnostics, words, execFlagsOf(args)).catch(
      (error) => {
        if (error instanceof PronyError) error.message = withBatsim5Flags(error.message);
        throw error;
      },
    );
  },
};

export function batsim5Variant(words: readonly string[]): [Command, readonly string[]] {
  return [command, withConfig(words, optionsOf(command))];
}

function verbosityOf(args: Arguments): Verbosity {
  const level = args.has("quiet") ? "quiet" : args.value("verbosity")?.toLowerCase();
  return level === "quiet" || level === "debug" ? level : "information";
}

/** A brake that is set for a date or an event is the simulation's alone. */
function execFlagsOf(args: Arguments): string[] {
  const brakesAtStart = !args.has("brake-at") && !args.has("brake-at-event");
  const names = ["crash-dir", "debug-file", ...brakesAtStart ? ["brake", "brake-timeout"] : []];
  return names.flatMap((name) => args.values(name).map((value) => `--${name}=${value}`))
    .concat(args.has("no-backtrace") ? ["--no-backtrace"] : []);
}

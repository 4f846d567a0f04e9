/** `prony run` */

import { formatSeconds, InputError, plural, shellWord } from "../../base/mod.ts";
import { drive } from "../../kernel/mod.ts";
import {
  explore,
  prepareProgram,
  PROGRAM_OPTIONS,
  readProgramOptions,
} from "../../programs/mod.ts";
import type { Command } from "../command.ts";
import { formatMakespan } from "../format/makespan.ts";
import { reserveStdout, writeStdout } from "../format/output.ts";
import { formatSummary } from "../format/run_summary.ts";

export const command: Command = {
  usage: "-p PLATFORM [OPTIONS] PROGRAM.ts [-- ARGS]",
  description: "Simulates a program of your own, made of actors or of MPI ranks, on a SimGrid " +
    "platform. ARGS become sim.args.",
  example: "prony run -p flat.xml master-workers.ts -- 100",
  simulates: true,
  options: PROGRAM_OPTIONS,
  async run(args, diagnostics) {
    const [file] = args.operands;
    if (!file) throw new InputError("Missing PROGRAM.ts: add it after the command's name");
    const options = readProgramOptions(args), isJson = args.has("json");
    if (options.explore === undefined) {
      if (isJson) reserveStdout();
      const result = await drive(prepareProgram(options, file).open(diagnostics), diagnostics);
      return writeStdout(isJson ? `${JSON.stringify(result)}\n` : formatSummary(result));
    }
    // What a thousand runs print would bury the verdict.
    console.log = console.info = console.debug = () => {};
    const result = await explore(options, file, diagnostics, (seed) => {
      writeStdout(`Seed ${seed} of ${options.explore} fails. To run it again:\n${rerun(seed)}\n`);
    });
    writeStdout(
      isJson
        ? `${JSON.stringify(result)}\n`
        : `No failure in ${plural(result.seeds, "seed")}, with makespans from ` +
          `${formatSeconds(result.shortest)} to ${
            formatMakespan({ ...result, makespan: result.longest })
          }\n`,
    );
  },
};

/** This command line, with one `--shuffle` in place of `--explore`. */
function rerun(seed: number): string {
  const words = [...Deno.args], at = words.findIndex((word) => /^--explore(=|$)/.test(word));
  words.splice(at, words[at] === "--explore" ? 2 : 1, "--shuffle", `${seed}`);
  return `prony ${words.map(shellWord).join(" ")}`;
}

/** `prony run` */

import { InputError } from "../../base/errors.ts";
import { shellWord } from "../../base/text/shell.ts";
import { formatSeconds, plural } from "../../base/text/wording.ts";
import { drive } from "../../kernel/driver.ts";
import type { SimulationOptions } from "../../programs/api.ts";
import { explore } from "../../programs/exploration.ts";
import { prepareProgram, SIMULATION_TYPES } from "../../programs/program_run.ts";
import type { Arguments, Command } from "../command.ts";
import { reserveStdout, writeStdout } from "../format/output.ts";
import { formatSummary } from "../format/run_summary.ts";
import { FIGURES_OPTION, readSanitizerOptions } from "../options/runs.ts";
import { readFlags, requiredValue } from "../options/values.ts";

export const command: Command = {
  usage: "-p PLATFORM [OPTIONS] PROGRAM.ts [-- ARGS]",
  description: "Simulates a program of your own, made of actors or of MPI ranks, on a SimGrid " +
    "platform. ARGS become sim.args.",
  example: "prony run -p flat.xml master-workers.ts -- 100",
  simulates: true,
  options: [
    { name: "platform", short: "p", value: "PLATFORM", help: "the platform, in SimGrid's XML" },
    { name: "cfg", value: "KEY:VALUE", repeatable: true, help: "a setting, named as in SimGrid" },
    { name: "seed", value: "SEED", help: "the seed of sim.random (default: 0)" },
    { name: "shuffle", value: "SEED", help: "take simultaneous events in another order" },
    { name: "explore", value: "N", help: "try N shuffles, and stop at the first that fails" },
    { name: "paje", value: "FILE", output: {}, help: "write a timeline of the MPI ranks" },
    { name: "perfetto", value: "FILE", output: {}, help: "write the same for the Perfetto viewer" },
    { name: "record", value: "DIR", output: {}, help: "write a trace of the MPI ranks, to replay" },
    FIGURES_OPTION,
    { name: "json", help: "print every actor's times as JSON; console.log then goes to stderr" },
  ],
  async run(args, diagnostics) {
    const [file] = args.operands;
    if (!file) throw new InputError("Missing PROGRAM.ts: add it after the command's name");
    const options = readOptions(args), isJson = args.has("json");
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
          `${formatSeconds(result.shortest)} to ${formatSeconds(result.longest)}\n`,
    );
  },
};

export function readOptions(args: Arguments): SimulationOptions {
  return {
    platform: requiredValue(args, "platform", "PLATFORM"),
    args: args.operands.slice(1),
    ...readFlags(args, SIMULATION_TYPES),
    ...readSanitizerOptions(args),
  };
}

/** This command line, with one `--shuffle` in place of `--explore`. */
function rerun(seed: number): string {
  const words = [...Deno.args], at = words.findIndex((word) => /^--explore(=|$)/.test(word));
  words.splice(at, words[at] === "--explore" ? 2 : 1, "--shuffle", `${seed}`);
  return `prony ${words.map(shellWord).join(" ")}`;
}

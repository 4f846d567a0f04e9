/** `prony run` */

import { dirname, join } from "@std/path";
import { InputError } from "../../base/errors.ts";
import type { Diagnostics } from "../../diagnostics/diagnostics.ts";
import type { SimulationOptions, SimulationResult } from "../../programs/api.ts";
import { ProgramRun } from "../../programs/program_run.ts";
import type { Arguments, Command } from "../command.ts";
import { drive } from "../../kernel/driver.ts";
import { claimFigures, FIGURES_OPTION, writeFigures } from "../figures.ts";
import { writeStdout } from "../format/output.ts";
import { refuseOverwriting } from "../overwriting.ts";
import { explore } from "../run_exploration.ts";
import { loadProgram, unlessStuck } from "../run_loading.ts";
import { formatSummary } from "../format/run_summary.ts";
import { openSanitizer } from "../options/sanitizer.ts";
import { requiredValue, wholeNumber } from "../options/values.ts";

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
    const [file, ...programArgs] = args.operands;
    if (!file) throw new InputError("Missing PROGRAM.ts: add it after the command's name");
    const options: SimulationOptions = {
      platform: requiredValue(args, "platform", "PLATFORM"),
      cfg: args.values("cfg"),
      args: programArgs,
      seed: wholeNumber(args, "seed", 0),
      shuffle: wholeNumber(args, "shuffle", 0),
      paje: args.value("paje"),
      perfetto: args.value("perfetto"),
      record: args.value("record"),
    };
    if (args.has("explore")) {
      const simulateSeed = (shuffle: number, query: string) =>
        simulate(file, query, { ...options, shuffle }, args, diagnostics);
      return await explore(args, simulateSeed);
    }
    // Standard output must stay one JSON document.
    if (args.has("json")) console.log = console.info = console.debug = console.error;
    const figures = claimFigures(args, diagnostics, [options.platform, file]);
    const result = await simulate(file, "", options, args, diagnostics);
    if (figures !== undefined) writeFigures(figures, result);
    writeStdout(args.has("json") ? `${JSON.stringify(result)}\n` : formatSummary(result));
  },
};

async function simulate(
  file: string,
  query: string,
  options: SimulationOptions,
  args: Arguments,
  diagnostics: Diagnostics,
): Promise<SimulationResult> {
  const { warn, debugLog } = diagnostics;
  const claimOutput = (pattern: string, flag: string, siblings: readonly string[]) => {
    const path = diagnostics.claimOutput(pattern);
    const outputs = [path, ...siblings.map((name) => join(dirname(path), name))];
    refuseOverwriting([options.platform, file], outputs, flag);
    return path;
  };
  const sanitizer = openSanitizer(args, warn);
  const run = new ProgramRun(options, { warn, debugLog, sanitizer, claimOutput });
  diagnostics.onStrayError((error) => run.noteStrayError(error));
  debugLog("run")?.(`running ${file} on ${options.platform}`);
  try {
    await unlessStuck(file, loadProgram(file, query).then((program) => run.setUp(program)));
    await drive(run, diagnostics);
    return await run.conclude();
  } finally {
    run.close();
  }
}

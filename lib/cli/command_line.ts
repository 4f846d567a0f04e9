/** From the words after `prony` to an exit status. */

import manifest from "../../deno.json" with { type: "json" };
import { InputError, PronyError } from "../base/errors.ts";
import { suggestion } from "../base/suggest.ts";
import { INTERNAL_ERROR_STATUS, type ProcessDiagnostics } from "../diagnostics/start.ts";
import { writeStderr } from "../diagnostics/writing.ts";
import { parseArguments } from "./arguments.ts";
import { COMMANDS } from "./commands.ts";
import { configureDiagnostics, DIAGNOSTICS_OPTIONS } from "./diagnostics_options.ts";
import { commandHelp, HELP_OPTION, overview } from "./help.ts";
import { writeStdout } from "./output.ts";
import { describeRun } from "./run_description.ts";

export async function runCommandLine(
  words: readonly string[],
  diagnostics: ProcessDiagnostics,
): Promise<number> {
  try {
    await dispatch(words, diagnostics);
    return 0;
  } catch (error) {
    if (error instanceof PronyError) {
      writeStderr(`${error.message}\n`);
      return error.exitStatus;
    }
    diagnostics.reportInternalError(error);
    return INTERNAL_ERROR_STATUS;
  }
}

async function dispatch(words: readonly string[], diagnostics: ProcessDiagnostics): Promise<void> {
  if (Deno.env.get("PRONY_INTERNAL_NAME") === "batsim") {
    return await runCommand("batch", words, diagnostics);
  }
  const [first, ...rest] = words;
  if (first === undefined) throw new InputError(overview().trimEnd());
  if (first === "--version" || first === "-V") return writeStdout(version(diagnostics));
  if (first === "--licenses") {
    const { generatedText } = await import("./generated.ts");
    return writeStdout(generatedText("PRONY_INTERNAL_LICENSES", "licenses"));
  }
  if (first === "--help" || first === "-h" || first === "help") {
    if (rest[0] === undefined) return writeStdout(overview());
    return await runCommand(rest[0], ["--help"], diagnostics);
  }
  await runCommand(first, rest, diagnostics);
}

async function runCommand(
  name: string,
  words: readonly string[],
  diagnostics: ProcessDiagnostics,
): Promise<void> {
  const entry = COMMANDS.get(name);
  if (!entry) throw unknownCommand(name);
  const { command } = await entry.load();
  const diagnosticsOptions = command.simulates ? DIAGNOSTICS_OPTIONS : [];
  const options = [...command.options, ...diagnosticsOptions, HELP_OPTION];
  const args = parseArguments(name, words, options);
  if (args.has("help")) return writeStdout(commandHelp(name, command, diagnosticsOptions));
  if (command.simulates) {
    const run = describeRun(name, args, options);
    configureDiagnostics(diagnostics, args, run, command.debugCategories?.(args));
  }
  if (!args.has("stats")) return await command.run(args, diagnostics);
  const stats = diagnostics.stats = new (await import("./stats.ts")).Stats();
  try {
    await command.run(args, diagnostics);
  } finally {
    writeStderr(stats.report());
  }
}

function unknownCommand(name: string): InputError {
  const hint = suggestion(name, [...COMMANDS.keys(), "--help", "--version", "--licenses"]);
  const problem = name.startsWith("-")
    ? `Expected a command before the flag "${name}"`
    : `Unknown command "${name}"`;
  return new InputError(`${problem}${hint || "."} "prony --help" lists the commands.`);
}

function version({ missing }: ProcessDiagnostics): string {
  const line = `prony ${manifest.version} (Deno ${Deno.version.deno}, ${Deno.build.target})\n`;
  return missing === undefined ? line : `${line}${missing}\n`;
}

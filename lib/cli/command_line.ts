/** From the words after `prony` to the command that they name. */

import manifest from "../../deno.json" with { type: "json" };
import { generatedText } from "../base/io/mod.ts";
import { InputError, suggestion } from "../base/mod.ts";
import type { ProcessDiagnostics } from "../diagnostics/mod.ts";
import { COMMANDS } from "./commands.ts";
import { section } from "./format/help.ts";
import { runCommand } from "./launch.ts";
import { writeStdout } from "./format/output.ts";

export async function dispatch(
  words: readonly string[],
  diagnostics: ProcessDiagnostics,
): Promise<void> {
  const [first, ...rest] = words;
  if (first === undefined) throw new InputError(overview().trimEnd());
  if (first === "--version" || first === "-V") return writeStdout(version(diagnostics));
  if (first === "--licenses") {
    return writeStdout(generatedText("PRONY_INTERNAL_LICENSES", "licenses"));
  }
  const asksForHelp = first === "--help" || first === "-h" || first === "help";
  const name = asksForHelp ? rest[0] : first;
  if (name === undefined) return writeStdout(overview());
  const entry = COMMANDS.get(name);
  if (!entry) throw unknownCommand(name);
  await runCommand(
    (await entry.load()).command,
    asksForHelp ? [name, "--help"] : words,
    diagnostics,
  );
}

export function overview(): string {
  return [
    "prony simulates an HPC cluster.\n",
    "Usage: prony COMMAND [FLAGS] ...\n",
    section("Commands", [...COMMANDS].map(([name, { summary }]) => [name, summary])),
    section("Flags", [
      ["-h, --help", "show this help, or after a command its own"],
      ["-V, --version", "show the version"],
      ["    --licenses", "list the software inside, with its licences"],
    ]),
    "Example:\n  prony examples demo\n  prony replay -p demo/fat-tree.xml demo/halo.trace\n",
  ].join("\n");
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

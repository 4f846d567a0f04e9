/** The help texts and the manual agree. */

import { assert, assertEquals } from "@std/assert";
import { globSync } from "node:fs";
import { readTextTree } from "../../lib/base/io/text_tree.ts";
import { COMMANDS } from "../../lib/cli/commands.ts";
import { overview } from "../../lib/cli/command_line.ts";
import { commandHelp } from "../../lib/cli/format/help.ts";
import { inProject } from "../support/prony.ts";

const README = Deno.readTextFileSync(inProject("README.md"));
const PAGES = globSync("**/*.md", { cwd: inProject("docs") })
  .map((name) => [name, Deno.readTextFileSync(inProject("docs", name))]);
const MANUAL = [README, ...PAGES.map(([, text]) => text)].join("\n");

const flagsIn = (text) => new Set(text.match(/(?<![\w-])--[a-zA-Z][\w-]*/g));
const variablesIn = (text) => new Set(text.match(/\bPRONY_(?!INTERNAL_|TEST_)[A-Z_]+(?<!_H)\b/g));

/** The flags of each command, from the left column of its help. */
const FLAGS = new Map([["", flagsIn(overview())]]);
for (const [name, { load }] of COMMANDS) {
  const { command } = await load();
  const [batsim5] = await command.variantFor?.(["--batsim", "5"]) ?? [command];
  const help = commandHelp(name, command) + commandHelp(name, batsim5);
  FLAGS.set(name, flagsIn(help.match(/^ {2}( {4})?-\S+( \S+)*/gm).join("\n")));
}

Deno.test("every command and flag of the help is in the manual", () => {
  const documented = flagsIn(MANUAL);
  const absent = [...FLAGS].flatMap(([name, flags]) => [
    ...MANUAL.includes(`prony ${name}`) ? [] : [name],
    ...[...flags.difference(documented)].map((flag) => `${name} ${flag}`),
  ]);
  assertEquals(absent, []);
});

Deno.test("every flag that the manual gives to a command exists", () => {
  const calls = [...MANUAL.replaceAll("\\\n", " ").matchAll(/\bprony ([a-z]*)([^`|;\n]*)/g)]
    .filter(([, name, words]) => name ? FLAGS.has(name) : words.startsWith("-"));
  assert(calls.length > 100);
  const unknown = calls.flatMap(([call, name, words]) => {
    // What is quoted, or follows `--` or `--sbatch`, is for another program.
    const own = words.split(" -- ")[0].replaceAll(/'[^']*'|(?<=--sbatch) \S+/g, "");
    return [...flagsIn(own).difference(FLAGS.get(name))].map((flag) => `${flag} in: ${call}`);
  });
  assertEquals(unknown, []);
});

Deno.test("every flag in a table of flags exists", () => {
  const known = new Set([...FLAGS.values()].flatMap((flags) => [...flags]));
  const firstCells = MANUAL.match(/^\| `-[^|]*/gm).join("\n");
  assertEquals([...flagsIn(firstCells).difference(known)], []);
});

Deno.test("the manual has the variables of the code, and no others", () => {
  const read = variablesIn(readTextTree(inProject("lib")).map(([, text]) => text).join("\n"));
  assertEquals([...read.symmetricDifference(variablesIn(MANUAL))], []);
});

Deno.test("the index lists every page", () => {
  const index = new Map(PAGES).get("README.md");
  const unlisted = PAGES.map(([name]) => name).filter((name) => !index.includes(`(${name})`));
  assertEquals(unlisted, ["README.md"]);
});

/** Builds `faulty.c`. */

import { assertEquals } from "@std/assert";
import { run } from "./process.ts";
import { inProject, type TemporaryFolder } from "./prony.ts";

const SOURCE = inProject("tests/support/faulty.c");

const WILD_LINE = Deno.readTextFileSync(SOURCE).split("\n")
  .findIndex((line) => line.includes("the wild write")) + 1;

/** The top frame after the argument `segv`. */
export const WILD_FRAME = `write_through at ${SOURCE}:${WILD_LINE}`;

/** Gives the program's path. */
export async function buildFaulty(
  folder: TemporaryFolder,
  flags: readonly string[] = [],
  name = "faulty",
): Promise<string> {
  const path = folder.file(name);
  const { status, stderr } = await run(["gcc", "-g", "-pthread", ...flags, SOURCE, "-o", path]);
  assertEquals(status, 0, stderr);
  return path;
}

/** A command that leaves no core dump, whatever the machine's limit. */
export function withoutCore(...command: string[]): string[] {
  return ["sh", "-c", 'ulimit -c 0; exec "$@"', "sh", ...command];
}

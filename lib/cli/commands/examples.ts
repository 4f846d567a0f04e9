/** `prony examples`: gives a lone binary something to run. */

import { fromFileUrl, join } from "@std/path";
import { InputError, reasonOf } from "../../base/mod.ts";
import { readTextTree, writeWholeFiles } from "../../base/io/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";
import { onlyOperand } from "../../base/flags/mod.ts";

export const command: Command = {
  usage: "[--force] DIR",
  description: "Writes the shipped examples in DIR, which is created if need be.",
  example: "prony examples demo",
  options: [{ name: "force", help: "replace files that differ from the shipped ones" }],
  simulates: false,
  run(args, diagnostics) {
    const folder = onlyOperand(args, "DIR");
    const files = shippedExamples().map(([name, text]) => ({ path: join(folder, name), text }));
    const changed = files.filter(({ path, text }) => (presentText(path) || text) !== text);
    if (changed.length > 0 && !args.has("force")) {
      throw new InputError(
        `Wrote nothing, so as not to replace your ${changed.map(({ path }) => path).join(", ")}: ` +
          "choose another folder, or add --force",
      );
    }
    const wanted = files.filter(({ path, text }) => presentText(path) !== text);
    for (const { path } of wanted) diagnostics.claimOutput(path.replaceAll("%", "%%"));
    writeWholeFiles("example", wanted.map(({ path, text }) => [path, text]));
    writeStdout(files.map(({ path }) => `${path}\n`).join(""));
  },
};

/** A build packs fixtures/examples into one file. From source, the folder itself is read. */
function shippedExamples(): [name: string, text: string][] {
  const packed = Deno.env.get("PRONY_INTERNAL_EXAMPLES");
  if (packed !== undefined) return JSON.parse(Deno.readTextFileSync(packed));
  return readTextTree(fromFileUrl(new URL("../../../fixtures/examples", import.meta.url)));
}

function presentText(path: string): string | undefined {
  try {
    return Deno.readTextFileSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    throw new InputError(`Cannot write an example here: ${reasonOf(error)}`, { file: path });
  }
}

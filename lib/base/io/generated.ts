/** Finds what a build makes, in the binary, in the package and in a checkout. */

import { fromFileUrl } from "@std/path";
import { SurroundingsError } from "../mod.ts";

/** Whether this code is part of a bundle, whose files all lie in one folder. */
const IS_BUNDLED = import.meta.url.endsWith(".js");

const beside = (name: string) => fromFileUrl(new URL(name, import.meta.url));

/** The words that start this same prony. */
export function ownProgram(): string[] {
  const executable = Deno.env.get("PRONY_INTERNAL_EXECUTABLE");
  if (executable !== undefined) return [executable];
  const words = IS_BUNDLED
    ? ["--no-config", `--import-map=${beside("imports.json")}`, beside("main.js")]
    : [
      `--config=${beside("../../../deno.json")}`,
      `--import-map=${beside("../../offline/import_map.json")}`,
      beside("../../../main.ts"),
    ];
  return [Deno.execPath(), "run", "--quiet", "--allow-all", ...words];
}

/** A file that a build packs, and names in `variable`. From source, the build's `task` makes it. */
export function generatedText(variable: string, task: string): string {
  const packed = Deno.env.get(variable) ?? (IS_BUNDLED ? beside(`${task}.txt`) : undefined);
  if (packed !== undefined) return Deno.readTextFileSync(packed);
  const { success, stdout, stderr } = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--import-map=offline/import_map.json", "binary/tasks.ts", task],
    cwd: beside("../.."),
  }).outputSync();
  const decoder = new TextDecoder();
  if (success) return decoder.decode(stdout);
  throw new SurroundingsError(`Cannot generate the ${task}:\n${decoder.decode(stderr)}`);
}

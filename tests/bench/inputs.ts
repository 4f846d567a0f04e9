/** The benchmarks' inputs, which are too large to keep in the repository. */

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "@std/path";
import { inProject } from "../../lib/binary/build/project.ts";
import type { Settings } from "./row.ts";

export function seedFlags({ seed }: Settings): string[] {
  return seed === undefined ? [] : ["--seed", `${seed}`];
}

/** The folder that a generator of this folder wrote, run only if it has changed since. */
export function generatedInputs(generator: string, ...flags: string[]): string {
  const script = join(import.meta.dirname!, generator);
  const digest = createHash("sha256").update(Deno.readFileSync(script)).update(flags.join(" "));
  const folder = inProject(`.cache/${generator}-${digest.digest("hex").slice(0, 12)}`);
  if (existsSync(folder)) return folder;
  console.error(`Writing ${folder}`);
  const unfinished = `${folder}.unfinished`;
  const args = [script, unfinished, ...flags];
  const { success } = new Deno.Command("python3", { args, stderr: "inherit" }).outputSync();
  if (!success) throw new Error(`${generator} failed`);
  Deno.renameSync(unfinished, folder);
  return folder;
}

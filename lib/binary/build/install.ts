/** Puts `prony` in ~/.local/bin: the binary, or where that cannot be built, a script. */

import { join } from "@std/path";
import { SurroundingsError } from "../../base/mod.ts";
import { bundleProgram } from "./bundle.ts";
import { compile } from "./compile.ts";
import { writeAtomically, writeFileAtomically } from "./project.ts";
import { missingForBinary } from "./toolchain.ts";
import { bundleInvocation, shellScript } from "./unpacked.ts";

export async function install(stdFlags: readonly string[]): Promise<void> {
  const home = Deno.env.get("HOME");
  if (!home) throw new SurroundingsError("Cannot install in ~/.local/bin: set HOME");
  const programs = join(home, ".local", "bin");
  const path = join(programs, "prony");
  const missing = missingForBinary();
  if (missing === undefined) {
    await compile(path, stdFlags);
  } else {
    const folder = join(home, ".local", "share", "prony");
    await installBundle(folder, stdFlags);
    await writeFileAtomically(path, shellScript(bundleInvocation(folder, path)), 0o755);
    console.error(`Wrote ${path} as a script that runs ${folder}, since ${missing}.`);
  }
  if (!Deno.env.get("PATH")?.split(":").includes(programs)) {
    console.error(`${programs} is not on your PATH: export PATH="$HOME/.local/bin:$PATH"`);
  }
}

async function installBundle(folder: string, stdFlags: readonly string[]): Promise<void> {
  const files = await bundleProgram(stdFlags);
  // A copy, because the Deno that npx fetched lies in a cache that may be emptied.
  await writeAtomically(join(folder, "prony"), (path) => Deno.copyFile(Deno.execPath(), path));
  for (const [name, content] of files) await writeFileAtomically(join(folder, name), content);
  for await (const { name } of Deno.readDir(folder)) {
    if (/\.js(\.map)?$/.test(name) && !files.has(name)) await Deno.remove(join(folder, name));
  }
}

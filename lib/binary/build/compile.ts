/** Builds the one-file binary. `deno compile` downloads a runtime and freezes V8's flags. */

import { SurroundingsError } from "../../base/mod.ts";
import { bundleProgram, bundleWhole } from "./bundle.ts";
import { buildCore } from "./core.ts";
import { staticLibcLicense } from "./licenses.ts";
import { buildLauncher, buildPreloadLibrary, buildSignalLibrary } from "./native.ts";
import { pack, type PackedFile } from "./pack.ts";
import { writeFileAtomically } from "./project.ts";
import { missingForBinary } from "./toolchain.ts";

/** Crash reports and signal handling rest on behaviour that Deno does not document. */
const TESTED_DENO_VERSION = "2.9.6";

export async function compile(path: string, stdFlags: readonly string[]): Promise<void> {
  const missing = missingForBinary();
  if (missing !== undefined) {
    throw new SurroundingsError(
      `Cannot compile: ${missing}. "deno task install" and "deno task prony" work without it.`,
    );
  }
  if (Deno.version.deno !== TESTED_DENO_VERSION) {
    console.error(`Packing Deno ${Deno.version.deno}; prony is tested on ${TESTED_DENO_VERSION}.`);
  }
  const [launcher, library, preload, program] = await Promise.all(
    [buildLauncher(), buildSignalLibrary(), buildPreloadLibrary(), bundleProgram(stdFlags)],
  );
  // Not beside the other bundles, since the first one of a machine also fetches esbuild.
  const whole = await bundleWhole(stdFlags);
  if (launcher.isStatic) {
    program.set("licenses.txt", program.get("licenses.txt") + await staticLibcLicense());
  }
  const encoder = new TextEncoder();
  const parts = pack(launcher.bytes, [
    // Deno goes by our name, which is then the one that ps, top and pgrep show.
    { name: "prony", kind: "native", bytes: await Deno.readFile(Deno.execPath()) },
    { name: "signals.so", kind: "native", bytes: await Deno.readFile(library) },
    { name: "preload.so", kind: "native", bytes: await Deno.readFile(preload) },
    { name: "core.wasm", kind: "data", bytes: await Deno.readFile(await buildCore()) },
    { name: "whole.js", kind: "last resort", bytes: encoder.encode(whole) },
    ...[...program].map(([name, text]): PackedFile => (
      { name, kind: "data", bytes: encoder.encode(text) }
    )),
  ]);
  await writeFileAtomically(path, parts, 0o755);
  console.error(`Wrote ${path}`);
}

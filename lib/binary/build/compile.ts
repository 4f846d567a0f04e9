/** Builds the one-file binary. */

import { join } from "@std/path";
import { SurroundingsError } from "../../base/errors.ts";
import { bundleProgram, bundleWhole } from "./bundle.ts";
import { staticLibcLicense } from "./licenses.ts";
import { buildLauncher, buildPreloadLibrary, buildSignalLibrary } from "./native.ts";
import { pack, type PackedFile } from "./pack.ts";
import { inScratchFolder, writeAtomically } from "./project.ts";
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
  const building = builtLauncher();
  const [launcher, files] = await Promise.all([building, packedFiles(stdFlags, building)]);
  await writeAtomically(path, (unfinishedPath) => {
    const parts = ReadableStream.from(pack(launcher.bytes, files));
    return Deno.writeFile(unfinishedPath, parts, { mode: 0o755 });
  });
  console.error(`Wrote ${path}`);
}

interface Launcher {
  readonly bytes: Uint8Array;
  /** Of what is linked into it. */
  readonly licenses: string;
}

function builtLauncher(): Promise<Launcher> {
  return inScratchFolder(async (folder) => {
    const path = join(folder, "launcher");
    const isStatic = await buildLauncher(path) === "static";
    if (!isStatic) {
      console.error(
        "There is no static C library (glibc-static), so the launcher is linked dynamically: " +
          "it may not start where glibc is older than here.",
      );
    }
    return {
      bytes: await Deno.readFile(path),
      licenses: isStatic ? await staticLibcLicense() : "",
    };
  });
}

async function packedFiles(
  stdFlags: readonly string[],
  launcher: Promise<Launcher>,
): Promise<PackedFile[]> {
  const [library, preload] = await Promise.all([buildSignalLibrary(), buildPreloadLibrary()]);
  // One after the other, since the first bundle of a machine also fetches esbuild.
  const program = await bundleProgram(stdFlags);
  const whole = await bundleWhole(stdFlags);
  program.set("licenses.txt", program.get("licenses.txt") + (await launcher).licenses);
  const encoder = new TextEncoder();
  return [
    // Deno goes by our name, which is then the one that ps, top and pgrep show.
    { name: "prony", kind: "native", bytes: await Deno.readFile(Deno.execPath()) },
    { name: "signals.so", kind: "native", bytes: await Deno.readFile(library) },
    { name: "preload.so", kind: "native", bytes: await Deno.readFile(preload) },
    { name: "whole.js", kind: "last resort", bytes: encoder.encode(whole) },
    ...[...program].map(([name, text]): PackedFile => (
      { name, kind: "data", bytes: encoder.encode(text) }
    )),
  ];
}

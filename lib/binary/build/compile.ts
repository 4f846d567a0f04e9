/** Builds the one-file binary. `deno compile` downloads a runtime and freezes V8's flags. */

import { SurroundingsError } from "../../base/mod.ts";
import { bundleProgram, bundleWhole } from "./bundle.ts";
import { staticLibcLicense } from "./licenses.ts";
import {
  buildLauncher,
  buildPreloadLibrary,
  buildRecorderLibrary,
  buildReservationsLibrary,
  buildSignalLibrary,
} from "./native.ts";
import { pack, type PackedFile } from "./pack.ts";
import { runTool, writeFileAtomically } from "./project.ts";
import { HOST, missingForBinary, type Target } from "./toolchain.ts";

/** Crash reports and signal handling rest on behaviour that Deno does not document. */
const TESTED_DENO_VERSION = "2.9.6";

const DENO_PACKAGES = { x86_64: "@deno/linux-x64-glibc", aarch64: "@deno/linux-arm64-glibc" };

export interface Binary {
  readonly path: string;
  readonly target: Target;
  /** What its `--licenses` prints. */
  readonly licenses: string;
}

export async function compile(
  path: string,
  stdFlags: readonly string[],
  target = HOST,
): Promise<Binary> {
  const missing = missingForBinary(target);
  if (missing !== undefined) {
    throw new SurroundingsError(
      `Cannot compile: ${missing}. "deno task install" and "deno task prony" work without it.`,
    );
  }
  if (Deno.version.deno !== TESTED_DENO_VERSION) {
    console.error(`Packing Deno ${Deno.version.deno}; prony is tested on ${TESTED_DENO_VERSION}.`);
  }
  const [launcher, library, preload, recorder, reservations, program, whole] = await Promise.all(
    [
      buildLauncher(target),
      buildSignalLibrary(target),
      buildPreloadLibrary(target),
      buildRecorderLibrary(target),
      buildReservationsLibrary(target),
      bundleProgram(stdFlags),
      bundleWhole(stdFlags),
    ],
  );
  const libc = launcher.isStatic ? await staticLibcLicense(target) : "";
  const licenses = `${program.get("licenses.txt")}${libc}`;
  program.set("licenses.txt", licenses);
  const encoder = new TextEncoder();
  const parts = pack(launcher.bytes, [
    // Deno goes by our name, which is then the one that ps, top and pgrep show.
    { name: "prony", kind: "native", bytes: await Deno.readFile(await runtimeFor(target)) },
    { name: "signals.so", kind: "native", bytes: await Deno.readFile(library) },
    { name: "preload.so", kind: "native", bytes: await Deno.readFile(preload) },
    { name: "recorder.so", kind: "native", bytes: await Deno.readFile(recorder) },
    { name: "reservations.so", kind: "native", bytes: await Deno.readFile(reservations) },
    { name: "whole.js", kind: "last resort", bytes: encoder.encode(whole) },
    ...[...program].map(([name, content]): PackedFile => (
      { name, kind: "data", bytes: typeof content === "string" ? encoder.encode(content) : content }
    )),
  ]);
  await writeFileAtomically(path, parts, 0o755);
  console.error(`Wrote ${path}`);
  return { path, target, licenses };
}

/** The path of this version of Deno for the target: ourselves, or Deno's own package from npm. */
async function runtimeFor(target: Target): Promise<string> {
  if (target === HOST) return Deno.execPath();
  const name = `${DENO_PACKAGES[target]}@${Deno.version.deno}`;
  const args = ["info", "--json", "--no-config", "--no-lock", `npm:${name}`];
  const found = JSON.parse(await runTool(Deno.execPath(), args)).npmPackages[name];
  if (found === undefined) throw new SurroundingsError(`Cannot compile: npm did not give ${name}`);
  return `${found.localPath}/deno`;
}

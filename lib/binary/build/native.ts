/** Compiles the parts written in C: the launcher, and the libraries that it loads or preloads. */

import { existsSync } from "node:fs";
import { SurroundingsError } from "../../base/mod.ts";
import { contentId } from "./content_id.ts";
import { inProject, inScratchFolder, runTool, writeAtomically } from "./project.ts";
import { compiler, HOST, type Target } from "./toolchain.ts";

const COMMON_FLAGS = ["-O2", "-Wall", "-Wextra", "-Werror"];
const LIBRARY_FLAGS = [...COMMON_FLAGS, "-shared", "-fPIC", "-fno-omit-frame-pointer"];
/** Before glibc 2.34 threads are in a library of their own, which a program need not have loaded. */
const THREADS_FLAGS = ["-Wl,--no-as-needed", "-l:libpthread.so.0"];
/** A library in a user's program exports nothing but the calls that it wraps. */
const WRAPPER_FLAGS = [
  ...LIBRARY_FLAGS,
  "-fvisibility=hidden",
  "-Wl,-z,defs,-z,now",
  ...THREADS_FLAGS,
];

const NATIVE = "lib/diagnostics/native";
const PRELOAD = "lib/diagnostics/preload";
const SAMPLER = "lib/diagnostics/sampler";
/** The launcher labels its lines, and brakes a program that takes no library. */
const SHARED_WITH_LAUNCHER = /\/(brake|identity|job_starters|process|say|text)\.c$/;
const SHARED_WITH_PRELOAD =
  /\.h$|^(crash_file|crash_lines|line_reader|memory_map|perf_map|process|say|signals|stack_walk|text)\.c$/;
const SHARED_WITH_RECORDER = /\.h$|^(identity|process|say|text|wrapping)\.c$/;

/** Deno itself needs glibc 2.27. The library must not raise that floor. */
const NEWEST_GLIBC_MINOR = 27;

/** Links statically if it can, since a dynamic launcher needs a glibc as new as the builder's. */
export function buildLauncher(target: Target): Promise<{ bytes: Uint8Array; isStatic: boolean }> {
  const shared = [NATIVE, PRELOAD].flatMap((folder) => filesIn(folder, /\.c$/))
    .filter((source) => SHARED_WITH_LAUNCHER.test(source));
  const units = [...filesIn("lib/binary/launcher", /\.c$/), ...shared];
  return inScratchFolder(async (folder) => {
    const path = `${folder}/launcher`, args = [...COMMON_FLAGS, "-s", ...units, "-o", path];
    const isStatic = await runTool(compiler(target), ["-static", ...args]).then(
      () => true,
      () => false,
    );
    if (!isStatic) {
      // Any fault but a missing static libc shows again here.
      await runTool(compiler(target), args);
      console.error(
        "There is no static C library (glibc-static), so the launcher is linked dynamically: " +
          "it may not start where glibc is older than here.",
      );
    }
    return { bytes: await Deno.readFile(path), isStatic };
  });
}

export function buildSignalLibrary(target = HOST): Promise<string> {
  return buildLibrary(target, "signals", LIBRARY_FLAGS, filesIn(NATIVE, /\.[ch]$/));
}

/** The form that `prony exec` preloads. */
export function buildPreloadLibrary(target: Target): Promise<string> {
  const sources = [PRELOAD, SAMPLER].flatMap((folder) => filesIn(folder, /\.[ch]$/))
    .concat(filesIn(NATIVE, SHARED_WITH_PRELOAD));
  return buildLibrary(target, "preload", WRAPPER_FLAGS, sources);
}

/** What `prony record` preloads as well. */
export function buildRecorderLibrary(target: Target): Promise<string> {
  const sources = filesIn("lib/binary/recorder", /\.[ch]$/)
    .concat([NATIVE, PRELOAD].flatMap((folder) => filesIn(folder, SHARED_WITH_RECORDER)));
  return buildLibrary(target, "recorder", WRAPPER_FLAGS, sources);
}

/** What lets the runtime start under `ulimit -v`. */
export function buildReservationsLibrary(target: Target): Promise<string> {
  const sources = ["lib/binary/reservations/reservations.c"];
  return buildLibrary(target, "reservations", LIBRARY_FLAGS, sources);
}

/** Returns the library's path in the checkout's cache, where it is built once per set of sources. */
async function buildLibrary(
  target: Target,
  name: string,
  flags: string[],
  sources: string[],
): Promise<string> {
  const texts = sources.map((source) => Deno.readTextFileSync(inProject(source)));
  const path = inProject(".cache", `${name}-${target}-${contentId([...flags, ...texts])}.so`);
  if (existsSync(path)) return path;
  await writeAtomically(path, async (unfinishedPath) => {
    const units = sources.filter((source) => source.endsWith(".c"));
    await runTool(compiler(target), [...flags, ...units, "-o", unfinishedPath]);
    await requireOldGlibc(unfinishedPath);
  });
  return path;
}

async function requireOldGlibc(library: string): Promise<void> {
  const symbols = await runTool("objdump", ["-T", library]).catch((error) => {
    if (error instanceof Deno.errors.NotFound) return "";
    throw error;
  });
  const tooNew = [...symbols.matchAll(/GLIBC_2\.(\d+)\S*\s+(\S+)/g)]
    .filter(([, minor]) => Number(minor) > NEWEST_GLIBC_MINOR)
    .map(([, minor, symbol]) => `${symbol} (2.${minor})`);
  if (tooNew.length === 0) return;
  throw new SurroundingsError(
    `A library of the binary would not load with glibc 2.${NEWEST_GLIBC_MINOR}: it uses ${
      tooNew.join(", ")
    }`,
  );
}

function filesIn(folder: string, pattern: RegExp): string[] {
  return [...Deno.readDirSync(inProject(folder))]
    .filter(({ name }) => pattern.test(name))
    .map(({ name }) => `${folder}/${name}`)
    .sort();
}

/** Compiles `lib/core` to WebAssembly. */

import { existsSync } from "node:fs";
import { readTextTree } from "../../base/io/mod.ts";
import { contentId } from "./content_id.ts";
import { inProject, writeAtomically } from "./project.ts";

/** Deno would fetch AssemblyScript for every task if this name stood in the `import` itself. */
const COMPILER = "./core_compiler.ts";

const FLAGS = [
  "-O3",
  // Crash reports take the functions' names and files from the module.
  "--debug",
  "--runtime=./lib/core/wasm/allocator",
  "--use=abort=",
  // The source has `!` for TypeScript's sake, where nothing can be null. Tables keep their checks.
  "--noAssert",
  "--disableWarning=210",
  "--enable=simd",
  "--initialMemory=16",
  "--maximumMemory=65535",
];

/** Returns the module's path in the checkout's cache, where it is built once per set of sources. */
export async function buildCore(): Promise<string> {
  const sources = new Map(
    readTextTree(inProject("lib/core")).map(([name, text]) => [`lib/core/${name}`, text]),
  );
  sources.set("lib/core/memory.ts", 'export * from "./wasm/memory";');
  const path = inProject(".cache", `core-${contentId([...FLAGS, ...sources.values()])}.wasm`);
  if (existsSync(path)) return path;
  const { compileCore }: typeof import("./core_compiler.ts") = await import(COMPILER);
  await writeAtomically(path, (unfinished) => compileCore(sources, FLAGS, unfinished));
  return path;
}

/** Compiles `lib/core` to WebAssembly. */

import { relative } from "@std/path";
import type { Parser, Source } from "assemblyscript";
import { existsSync } from "node:fs";
import { SurroundingsError } from "../../base/mod.ts";
import { readTextTree } from "../../base/io/mod.ts";
import { contentId } from "./content_id.ts";
import { inProject, writeAtomically } from "./project.ts";

const FLAGS = [
  "-O3",
  // Crash reports take the functions' names and files from the module.
  "--debug",
  "--runtime=./lib/core/wasm/allocator",
  "--use=abort=",
  // The source has `!` for TypeScript's sake, where nothing can be null. Tables keep their checks.
  "--noAssert",
  "--disableWarning=210",
  "--enable=threads",
  "--sharedMemory",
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
  if (!existsSync(path)) await writeAtomically(path, (unfinished) => compile(sources, unfinished));
  return path;
}

async function compile(sources: ReadonlyMap<string, string>, path: string): Promise<void> {
  const { default: asc } = await import("assemblyscript/asc");
  const { ClassDeclaration, Node } = await import("assemblyscript");
  // The core pools its records, so none needs a header or a garbage collector.
  const unmanage = ({ statements }: Source) => {
    for (const statement of statements.filter((each) => each instanceof ClassDeclaration)) {
      const name = Node.createIdentifierExpression("unmanaged", statement.range);
      statement.decorators = [Node.createDecorator(name, null, statement.range)];
    }
  };
  const afterParse = (parser: Parser) =>
    parser.sources.filter((it) => !it.isLibrary).forEach(unmanage);
  const entries = [...sources.keys()].filter((name) => name.startsWith("lib/core/exports/"));
  const { error, stderr } = await asc.main([...entries, ...FLAGS, "--outFile=core.wasm"], {
    readFile: (name) => sources.get(relative(".", name)) ?? null,
    writeFile: (_, bytes) => Deno.writeFileSync(path, bytes as Uint8Array),
    transforms: [{ afterParse } as never],
  });
  if (error) throw new SurroundingsError(`Cannot compile the core:\n${stderr}`);
}

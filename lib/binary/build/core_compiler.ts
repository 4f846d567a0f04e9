/** AssemblyScript, set up for a source that is also ordinary TypeScript. */

import { relative } from "@std/path";
import { ClassDeclaration, Node, type Parser, type Source } from "assemblyscript";
import asc from "assemblyscript/asc";
import { SurroundingsError } from "../../base/mod.ts";

/** Writes the module to `path`. `sources` gives the text of each file by its path in the checkout. */
export async function compileCore(
  sources: ReadonlyMap<string, string>,
  flags: readonly string[],
  path: string,
): Promise<void> {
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
  const { error, stderr } = await asc.main([...entries, ...flags, "--outFile=core.wasm"], {
    readFile: (name) => sources.get(relative(".", name)) ?? null,
    writeFile: (_, bytes) => Deno.writeFileSync(path, bytes as Uint8Array),
    transforms: [{ afterParse } as never],
  });
  if (error) throw new SurroundingsError(`Cannot compile the core:\n${stderr}`);
}

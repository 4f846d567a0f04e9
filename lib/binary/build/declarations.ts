/** The declarations of the public module, which `prony types` writes. */

import { join } from "@std/path";
import manifest from "../../../deno.json" with { type: "json" };
import { SurroundingsError } from "../../base/mod.ts";
import { contentId } from "./content_id.ts";
import { inProject, inScratchFolder, runTool, writeFileAtomically } from "./project.ts";

const PUBLIC_MODULE = inProject("lib/mod.ts");

/** Deno checks the types of all the sources first, which is slow, so its answer is kept. */
export async function declarations(stdFlags: readonly string[]): Promise<string> {
  const source = await Deno.readTextFile(PUBLIC_MODULE);
  // It merges the files that the module names itself, and no others.
  const merged = [...source.matchAll(/ from "(\.\/[^"]+)"/g)]
    .map(([, path]) => Deno.readTextFileSync(inProject("lib", path!)));
  const id = contentId([Deno.version.deno, source, ...merged]);
  const memoPath = inProject(".cache", `declarations-${id}.txt`);
  let text = await Deno.readTextFile(memoPath).catch(() => undefined);
  if (text === undefined) await writeFileAtomically(memoPath, text = await generate(stdFlags));
  return `// What "prony" exports in version ${manifest.version}. Written by "prony types".\n\n` +
    await formatted(publicPart(text, exportedNames(source)));
}

function generate(stdFlags: readonly string[]): Promise<string> {
  return inScratchFolder(async (folder) => {
    // The declarations that come with saxes do not pass the check.
    const compilerOptions = { ...manifest.compilerOptions, skipLibCheck: true };
    const config = join(folder, "deno.json");
    await Deno.writeTextFile(
      config,
      JSON.stringify({ compilerOptions, imports: manifest.imports }),
    );
    const flags = ["--quiet", "--declaration", "--config", config, "--outdir", folder];
    await runTool(Deno.execPath(), ["bundle", ...flags, ...stdFlags, PUBLIC_MODULE]);
    return await Deno.readTextFile(join(folder, "mod.d.ts"));
  });
}

function formatted(text: string): Promise<string> {
  return inScratchFolder(async (folder) => {
    const path = join(folder, "prony.d.ts");
    // Deno's merging pulls a first member, and its comment, up to the line of the brace.
    await Deno.writeTextFile(path, text.replaceAll(/\{ (\/\*\*.*?\*\/) ?/g, "{\n$1\n"));
    await runTool(Deno.execPath(), ["fmt", "--quiet", "--no-config", "--line-width=100", path]);
    return await Deno.readTextFile(path);
  });
}

const NAME =
  /^(?:export )?(?:declare )?(?:abstract )?(?:class|interface|type|function|const) (\w+)/m;

function exportedNames(source: string): Set<string> {
  const listed = [...source.matchAll(/^export (?:type )?\{([^}]*)\}/gm)]
    .flatMap(([, list]) => list!.match(/\w+/g) ?? []);
  const defined = [...source.matchAll(/^export (?:async )?\w+ (\w+)/gm)].map(([, name]) => name!);
  return new Set([...listed, ...defined]);
}

/** Deno merges whole files, internal exports and all. This keeps what the public names lead to. */
function publicPart(text: string, exported: ReadonlySet<string>): string {
  const statements = text.match(/^(?:\/\*\*(?:(?!\*\/)[^])*\*\/\n)?[a-z].*\n(?:[ }\])].*\n)*/gm) ??
    [];
  const needed = new Set(exported);
  for (const name of needed) {
    for (const statement of statements.filter((it) => NAME.exec(it)?.[1] === name)) {
      const code = statement.replaceAll(/\/\*\*[^]*?\*\/|"[^"]*"/g, "");
      for (const [word] of code.matchAll(/\b[A-Z]\w+/g)) needed.add(word);
    }
  }
  const declared = new Set(statements.map((statement) => NAME.exec(statement)?.[1]));
  const unmerged = statements.flatMap((it) =>
    /^import .*\{(.*)\}/m.exec(it)?.[1]?.match(/\w+/g) ?? []
  )
    .find((name) => needed.has(name) && !declared.has(name));
  if (unmerged !== undefined) {
    throw new SurroundingsError(`The public types use ${unmerged}: export it from lib/mod.ts`);
  }
  return statements.flatMap((statement) => {
    const name = NAME.exec(statement)?.[1] ?? "";
    if (!needed.has(name)) return [];
    return exported.has(name) ? statement : statement.replace(/^export /m, "");
  }).join("\n") + "\nexport {};\n";
}

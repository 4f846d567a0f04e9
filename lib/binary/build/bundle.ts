/** Turns the sources into the files that the runtime loads, each by its name. */

import type { EncodedSourceMap } from "@jridgewell/trace-mapping";
import { join, resolve } from "@std/path";
import type { OutputChunk } from "rolldown";
import { readTextTree } from "../../base/io/mod.ts";
import { openBundler } from "./bundler.ts";
import { buildCore } from "./core.ts";
import { declarations } from "./declarations.ts";
import { type BundledSource, licenses } from "./licenses.ts";
import { lineTable } from "./line_table.ts";
import { inProject, inScratchFolder, runTool } from "./project.ts";

/** Each has an entry point of its own, `NAME.js`, which the launcher picks. */
const SIMULATORS = ["batch", "replay", "run"];

const ENTRIES = {
  main: "main.ts",
  mod: "lib/mod.ts",
  ...Object.fromEntries(SIMULATORS.map((name) => [`${name}-entry`, `lib/cli/entries/${name}.ts`])),
};

/** Gives plug-ins the program's own copy of the public module, so that `instanceof` holds. */
const IMPORT_MAP = JSON.stringify({ imports: { prony: "./mod.js" } });

/** The content of each file by its name. */
export type Files = Map<string, string | Uint8Array>;

/** The entry points and their chunks, all maps, the compiled core, and the data that they read. */
export async function bundleProgram(stdFlags: readonly string[]): Promise<Files> {
  await using bundler = await openBundler(ENTRIES, stdFlags);
  const groups = groupsOf(await bundler.generate());
  const chunks = await bundler.generate({
    sourcemap: true,
    sourcemapPathTransform: portableName,
    chunkFileNames: "chunk-[name].js",
    codeSplitting: { includeDependenciesRecursively: false, groups },
  });
  const page = await bundleReportPage(stdFlags);
  const sources = chunks.flatMap((chunk) => chunk.moduleIds).filter((id) => !id.startsWith("\0"))
    .map((location) => ({ location, text: bundler.textOf(location) }));
  const files: Files = new Map();
  let lines = "";
  for (const { fileName, code, map } of chunks) {
    files.set(fileName, code);
    if (map === null) continue;
    const mapText = map.toString();
    files.set(`${fileName}.map`, mapText);
    lines += lineTable(fileName, JSON.parse(mapText));
  }
  // Deno saves compiled code at a turn of its event loop, and without an import there is none.
  for (const name of SIMULATORS) files.set(`${name}.js`, `import("./${name}-entry.js");\n`);
  files.set("core.wasm", await Deno.readFile(await buildCore()));
  files.set("lines.txt", lines);
  files.set("imports.json", IMPORT_MAP);
  files.set("prony.d.ts", await declarations(stdFlags));
  files.set("report-page.txt", page.script);
  files.set("licenses.txt", licenses([...page.sources, ...sources]));
  files.set("examples.json", JSON.stringify(readTextTree(inProject("fixtures/examples"))));
  return files;
}

/** The program as one module, which starts slower but can be run without any folder. */
export async function bundleWhole(stdFlags: readonly string[]): Promise<string> {
  await using bundler = await openBundler({ whole: ENTRIES.main }, stdFlags);
  return (await bundler.generate({ codeSplitting: false }))[0]!.code;
}

/**
 * Left to itself, the bundler cuts a simulator into some 25 chunks, and each takes time to load. So
 * it gets four: what `main.js` needs too, what another simulator does, its command, and the rest.
 */
function groupsOf(chunks: readonly OutputChunk[]) {
  const modulesOf = (entry: string) => {
    const loaded = new Set([`${entry}.js`]);
    const chunksLoaded = () => chunks.filter(({ fileName }) => loaded.has(fileName));
    for (const name of loaded) {
      chunks.find(({ fileName }) => fileName === name)?.imports.forEach((it) => loaded.add(it));
    }
    return new Set(chunksLoaded().flatMap((chunk) => chunk.moduleIds));
  };
  const shell = modulesOf("main"), needs = SIMULATORS.map((name) => modulesOf(`${name}-entry`));
  const entries = Object.values(ENTRIES).map((path) => inProject(path));
  const name = (id: string) => {
    const users = SIMULATORS.filter((_, index) => needs[index]!.has(id));
    // An entry point must export nothing, or the library would start a command by importing it.
    if (entries.includes(id)) return null;
    const isCommand = id.startsWith(inProject("lib/cli"));
    // A simulator does not load the table of commands.
    if (shell.has(id)) return isCommand && users.length === 0 ? "commands" : "shell";
    if (users.length !== 1) return users.length === 0 ? null : "simulation";
    // Deno parses the source map of an entry point's first import at once, so that one is small.
    return isCommand ? `${users[0]}-command` : users[0]!;
  };
  return [{ name, debugName: "simulators" }];
}

/** The script that `prony report` writes into each report, for a browser. */
export function bundleReportPage(
  stdFlags: readonly string[],
): Promise<{ script: string; sources: BundledSource[] }> {
  return inScratchFolder(async (folder) => {
    const path = join(folder, "page.js");
    const flags = ["--platform=browser", "--minify", "--sourcemap=external", "--output", path];
    const args = ["bundle", "--quiet", ...stdFlags, ...flags, "lib/report/page/main.ts"];
    await runTool(Deno.execPath(), args);
    const map = JSON.parse(await Deno.readTextFile(`${path}.map`));
    return { script: await Deno.readTextFile(path), sources: sourcesOf(map, folder) };
  });
}

function sourcesOf(map: EncodedSourceMap, bundleFolder: string): BundledSource[] {
  return map.sources.map((source, index) => ({
    location: locationOf(bundleFolder, source!),
    text: map.sourcesContent?.[index] ?? "",
  }));
}

function locationOf(bundleFolder: string, source: string): string {
  return URL.canParse(source) ? source : resolve(Deno.realPathSync(bundleFolder), source);
}

/** A source's name as stack traces show it, with no trace of the folders of the build. */
function portableName(fromProject: string): string {
  const inPackage = /(?:^https?:\/+|\/npm\/)[^/]+\/(.+)/.exec(fromProject)?.[1];
  if (inPackage === undefined && !fromProject.startsWith("..")) return fromProject;
  return join("packages", inPackage ?? fromProject.split("/").slice(-2).join("/"));
}

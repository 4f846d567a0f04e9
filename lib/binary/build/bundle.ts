/** Turns the sources into the files that the runtime loads, each by its name. */

import type { EncodedSourceMap } from "@jridgewell/trace-mapping";
import { basename, join, relative, resolve } from "@std/path";
import { existsSync } from "node:fs";
import { readTextTree } from "../../base/io/mod.ts";
import { withConstantsRestored, withEnumsInlined } from "./constants.ts";
import { declarations } from "./declarations.ts";
import { type BundledSource, licenses } from "./licenses.ts";
import { lineTable } from "./line_table.ts";
import { withPlainFields } from "./plain_fields.ts";
import { inProject, inScratchFolder, runTool } from "./project.ts";

const ENTRY_POINTS = ["main.ts", "lib/mod.ts"];
/** Each is also bundled by itself, since 50 chunks take 30 ms to load. The launcher picks one. */
const LONE_COMMANDS = ["batch", "replay"];

/** Gives plug-ins the program's own copy of the public module, so that `instanceof` holds. */
const IMPORT_MAP = JSON.stringify({ imports: { prony: "./mod.js" } });

/** `main.js`, `mod.js` and their chunks, the lone commands, all maps, and the data they read. */
export function bundleProgram(stdFlags: readonly string[]): Promise<Map<string, string>> {
  return inScratchFolder(async (folder) => {
    const flags = ["--sourcemap=linked", "--code-splitting", "--outdir", folder];
    await denoBundle([...stdFlags, ...flags, ...ENTRY_POINTS]);
    for (const command of LONE_COMMANDS) {
      const output = ["--sourcemap=linked", "--output", join(folder, `${command}-alone.js`)];
      await denoBundle([...stdFlags, ...output, `lib/cli/alone/${command}.ts`]);
    }
    const files = new Map(readTextTree(folder).map(([path, text]) => flattened(path, text)));
    const page = await bundleReportPage(stdFlags), sources = [...page.sources];
    const bundled = new Map(files);
    let lines = "";
    for (const [name, text] of bundled) {
      if (name.endsWith(".js")) {
        const script = withConstantsRestored(withEnumsInlined(text, bundled));
        files.set(name, name.endsWith("-alone.js") ? withPlainFields(script) : script);
        sources.push(...modulesNamedIn(text).filter(exists));
      }
      if (!name.endsWith(".map")) continue;
      const map: EncodedSourceMap = JSON.parse(text);
      sources.push(...sourcesOf(map, folder).filter(exists));
      map.sources = map.sources.map((source) => source && portableName(folder, source));
      files.set(name, JSON.stringify(map));
      lines += lineTable(name.slice(0, -".map".length), map);
    }
    // Deno saves compiled code at a turn of its event loop, and without an import there is none.
    for (const name of LONE_COMMANDS) files.set(`${name}.js`, `import("./${name}-alone.js");\n`);
    files.set("lines.txt", lines);
    files.set("imports.json", IMPORT_MAP);
    files.set("prony.d.ts", await declarations(stdFlags));
    files.set("report-page.txt", page.script);
    files.set("licenses.txt", licenses(sources));
    files.set("examples.json", JSON.stringify(readTextTree(inProject("fixtures/examples"))));
    return files;
  });
}

/** The program as one module, which starts slower but can be run without any folder. */
export function bundleWhole(stdFlags: readonly string[]): Promise<string> {
  return denoBundle([...stdFlags, "main.ts"]);
}

/** The script that `prony report` writes into each report, for a browser. */
export function bundleReportPage(
  stdFlags: readonly string[],
): Promise<{ script: string; sources: BundledSource[] }> {
  return inScratchFolder(async (folder) => {
    const path = join(folder, "page.js");
    const flags = ["--platform=browser", "--minify", "--sourcemap=external", "--output", path];
    await denoBundle([...stdFlags, ...flags, "lib/report/page/main.ts"]);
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

/** A package's own source map may put its sources nowhere. The bundler's comments still name it. */
function modulesNamedIn(bundle: string): BundledSource[] {
  return [...bundle.matchAll(/^\/\/ (.+\.[cm]?js)$/gm)]
    .map(([, path]) => ({ location: resolve(inProject(), path!), text: "" }));
}

function exists({ location }: BundledSource): boolean {
  return URL.canParse(location) || existsSync(location);
}

function locationOf(bundleFolder: string, source: string): string {
  return URL.canParse(source) ? source : resolve(Deno.realPathSync(bundleFolder), source);
}

/** The binary unpacks into one folder, so `lib/mod.js` and its map move up beside the chunks. */
function flattened(path: string, text: string): [name: string, text: string] {
  if (!path.startsWith("lib/")) return [path, text];
  return [basename(path), text.replaceAll(/"\.\.\//g, path.endsWith(".map") ? '"' : '"./')];
}

function denoBundle(args: readonly string[]): Promise<string> {
  return runTool(Deno.execPath(), ["bundle", "--quiet", ...args]);
}

/** A source's name as stack traces show it, with no trace of the folders of the build. */
function portableName(bundleFolder: string, source: string): string {
  if (URL.canParse(source)) return join("packages", new URL(source).pathname);
  const name = relative(inProject(), locationOf(bundleFolder, source));
  if (!name.startsWith("..")) return name;
  const inNpmCache = /\/npm\/[^/]+\/(.+)/.exec(name)?.[1];
  return join("packages", inNpmCache ?? name.split("/").slice(-2).join("/"));
}

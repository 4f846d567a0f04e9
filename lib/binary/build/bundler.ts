/**
 * Rolldown, set up to find modules where Deno does. Unlike `deno bundle`, it leaves a `const`
 * constant and writes each member of a `const enum` as its number, so that V8 folds both.
 */

import { fromFileUrl, toFileUrl } from "@std/path";
import type { OutputChunk, OutputOptions, Plugin } from "rolldown";
import { inProject, runTool } from "./project.ts";

/** What `deno info --json` prints. */
interface ModuleGraph {
  readonly modules: readonly {
    readonly specifier: string;
    /** The path of its text, which for a remote module lies in Deno's cache. */
    readonly local?: string;
    readonly dependencies?: readonly { specifier: string; code?: { specifier?: string } }[];
  }[];
  readonly redirects: Readonly<Record<string, string>>;
  readonly npmPackages: Readonly<Record<string, { name: string; localPath: string }>>;
}

/** A module's id is its path or, if it is remote, its URL. */
export interface Bundler extends AsyncDisposable {
  generate(options?: OutputOptions): Promise<OutputChunk[]>;
  textOf(id: string): string;
}

/** `entries` gives the path of each entry point's source by the name of its chunk. */
export async function openBundler(
  entries: Record<string, string>,
  stdFlags: readonly string[],
): Promise<Bundler> {
  const graph = await moduleGraph(Object.values(entries), stdFlags);
  const modules = new Map(graph.modules.map((module) => [module.specifier, module]));
  const textOf = (id: string) => Deno.readTextFileSync(modules.get(id)?.local ?? id);
  const asDenoDoes: Plugin = {
    name: "deno",
    resolveId(specifier, importer = "/") {
      const { dependencies } =
        modules.get(isRemote(importer) ? importer : toFileUrl(importer).href) ??
          {};
      const named = dependencies?.find((it) => it.specifier === specifier)?.code?.specifier ?? "";
      const url = graph.redirects[named] ?? named;
      return url.startsWith("file:") ? fromFileUrl(url) : isRemote(url) ? url : null;
    },
    load: (id) => isRemote(id) ? textOf(id) : null,
  };
  const packages = Object.values(graph.npmPackages).map((it) => [it.name, it.localPath]);
  // On demand, since most tasks bundle nothing.
  const { rolldown } = await import("rolldown");
  const build = await rolldown({
    cwd: inProject(),
    input: entries,
    platform: "neutral",
    external: /^node:/,
    tsconfig: false,
    plugins: [asDenoDoes],
    // A field that first holds `undefined` hides its type from V8, which then checks it at each use.
    transform: {
      assumptions: { setPublicClassFields: true },
      typescript: { removeClassFieldsWithoutInitializer: true },
    },
    resolve: { alias: Object.fromEntries(packages), mainFields: ["module", "main"] },
    // No module keeps state, so a door loads only the files that are used through it.
    treeshake: { moduleSideEffects: false },
    optimization: { inlineConst: { mode: "all", pass: 3 } },
    preserveEntrySignatures: "allow-extension",
    experimental: { attachDebugInfo: "none" },
    checks: { pluginTimings: false },
  });
  return {
    async generate(options) {
      const readable = { minify: false, minifyInternalExports: false, comments: false };
      // One other letter would make V8 keep a whole chunk at two bytes to a character.
      const { output } = await build.generate({
        dir: inProject(),
        charset: "ascii",
        ...readable,
        ...options,
      });
      return output.filter((file) => file.type === "chunk");
    },
    textOf,
    [Symbol.asyncDispose]: () => build.close(),
  };
}

/** `deno info` takes one module, so it is given one that imports them all. */
async function moduleGraph(paths: string[], stdFlags: readonly string[]): Promise<ModuleGraph> {
  const imports = paths.map((path) => `import "${toFileUrl(inProject(path))}";`).join("");
  const root = `data:text/javascript,${encodeURIComponent(imports)}`;
  return JSON.parse(await runTool(Deno.execPath(), ["info", "--json", ...stdFlags, root]));
}

function isRemote(id: string): boolean {
  return /^https?:/.test(id);
}

/** The files of a user's module, found without running it. */

import { fromFileUrl, resolve, toFileUrl } from "@std/path";
import { statusOf } from "./best_effort.ts";
import { InputError, SurroundingsError } from "../mod.ts";
import { readInputBytes } from "./input.ts";

/** What we read of `deno info --json`. */
interface Graph {
  readonly roots: readonly string[];
  readonly modules: readonly {
    readonly specifier: string;
    readonly error?: string;
    readonly dependencies?: readonly {
      readonly isDynamic?: boolean;
      /** Absent from an import of types alone. */
      readonly code?: { readonly specifier?: string; readonly span: { start: { line: number } } };
    }[];
  }[];
}

export const MODULE_NAME = /\.[cm]?[jt]sx?$/;

const INFO_WORDS = ["info", "--json", "--no-config", "--no-lock", "--no-remote", "--no-npm"];

/** Lists a module and all that it imports. Throws for a syntax error or a missing file. */
export function moduleFiles(file: string, what: string): string[] {
  readInputBytes(file, what);
  const { roots, modules } = graphOf(file);
  const bySpecifier = new Map(modules.map((module) => [module.specifier, module]));
  const files = new Set<string>(), visited = new Set<string>();
  // The module may be ready for a dynamic import to fail.
  const visit = (specifier: string, isNeeded: boolean, place: { file: string; line?: number }) => {
    const key = `${isNeeded} ${specifier}`;
    if (!specifier.startsWith("file:") || visited.has(key)) return;
    visited.add(key);
    const path = fromFileUrl(specifier), { error, dependencies } = bySpecifier.get(specifier) ?? {};
    if (error !== undefined && isNeeded) {
      const line = /:(\d+):\d+\s*$/.exec(error)?.[1];
      throw new InputError(
        `Cannot load the ${what}: ${error.split("\n")[0]}`,
        line === undefined ? place : { file: path, line: Number(line) },
      );
    }
    if (statusOf(path)?.isFile) files.add(path);
    for (const { code, isDynamic } of dependencies ?? []) {
      if (code?.specifier === undefined) continue;
      visit(code.specifier, isNeeded && !isDynamic, { file: path, line: code.span.start.line + 1 });
    }
  };
  visit(roots[0]!, true, { file });
  return [...files];
}

function graphOf(file: string): Graph {
  // Set under a tight "ulimit -v", where the runtime starts only with a library of ours.
  const preload = Deno.env.get("PRONY_INTERNAL_PRELOAD");
  const { success, stdout, stderr } = new Deno.Command(Deno.execPath(), {
    args: [...INFO_WORDS, toFileUrl(resolve(file)).href],
    env: { NO_COLOR: "1", ...preload && { LD_PRELOAD: preload } },
  }).outputSync();
  const decoder = new TextDecoder();
  if (success) return JSON.parse(decoder.decode(stdout));
  throw new SurroundingsError(`${file}: Cannot list its imports: ${decoder.decode(stderr).trim()}`);
}

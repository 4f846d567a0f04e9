/** Between the scripts that V8 runs and the files that people wrote. */

import {
  generatedPositionFor,
  LEAST_UPPER_BOUND,
  originalPositionFor,
  TraceMap,
} from "@jridgewell/trace-mapping";
import { resolve } from "@std/path";
import { fileURLToPath } from "node:url";
import { unlessItFails } from "../../base/io/mod.ts";
import { InputError } from "../../base/mod.ts";
import type { Location, Script } from "./connection.ts";

interface SourceFile {
  /** A path on disk or, for prony's own files, one from the top of its sources. */
  readonly name: string;
  readonly lines: readonly string[];
  readonly scriptId: string;
  readonly mapping?: { readonly map: TraceMap; readonly source: string };
}

/** The line counts from 1. */
export interface SourceLine {
  readonly file: SourceFile;
  readonly line: number;
}

export class Sources {
  readonly #scripts = new Map<string, Script>();
  readonly #filesByScript = new Map<string, readonly SourceFile[]>();

  add(script: Script): void {
    if (script.url.startsWith("file:")) this.#scripts.set(script.scriptId, script);
  }

  /** The loaded file at that path, or else the one whose name ends so. A user's own comes first. */
  find(name: string): SourceFile | undefined {
    const files = [...this.#scripts.keys()].flatMap((id) => this.#filesOf(id));
    const alike = files.filter((file) => `/${file.name}`.endsWith(`/${name.replace(/^\.\//, "")}`));
    const paths = [resolve(name), unlessItFails(() => Deno.realPathSync(name))];
    const [first, ...others] = [
      files.filter((file) => paths.includes(file.name)),
      alike.filter((file) => file.name.startsWith("/")),
      alike,
    ].find((found) => found.length > 0) ?? [];
    if (others.length === 0) return first;
    const names = [first!, ...others].map(shortName).join(", ");
    throw new InputError(`Several files are named "${name}": choose among ${names}`);
  }

  /** Nothing inside the runtime, or in code that the bundler added. */
  lineAt({ scriptId, lineNumber, columnNumber = 0 }: Location): SourceLine | undefined {
    const files = this.#filesOf(scriptId), map = files[0]?.mapping?.map;
    if (!map) return files[0] && { file: files[0], line: lineNumber + 1 };
    const position = { line: lineNumber + 1, column: columnNumber };
    const { source, line } = originalPositionFor(map, position);
    const file = files.find(({ mapping }) => mapping?.source === source);
    return file && line !== null ? { file, line } : undefined;
  }

  #filesOf(scriptId: string): readonly SourceFile[] {
    const script = this.#scripts.get(scriptId);
    if (script && !this.#filesByScript.has(scriptId)) {
      this.#filesByScript.set(scriptId, readFiles(script));
    }
    return this.#filesByScript.get(scriptId) ?? [];
  }
}

/** Where the first code at or after a line begins. */
export function locationOf({ file, line }: SourceLine): Location {
  const { scriptId, mapping, lines } = file;
  for (let next = line; next <= lines.length; next++) {
    if (!mapping) return { scriptId, lineNumber: next - 1 };
    const wanted = {
      source: mapping.source,
      line: next,
      column: 0,
      bias: LEAST_UPPER_BOUND,
    } as const;
    const found = generatedPositionFor(mapping.map, wanted);
    if (found.line === null) continue;
    return { scriptId, lineNumber: found.line - 1, columnNumber: found.column };
  }
  throw new InputError(`${shortName(file)} has no code at or after line ${line}`);
}

export function formatLine(place: SourceLine | undefined): string {
  return place ? `${shortName(place.file)}:${place.line}` : "the runtime";
}

function shortName({ name }: SourceFile): string {
  const here = `${Deno.cwd()}/`;
  return name.startsWith(here) ? name.slice(here.length) : name;
}

/** Deno puts a TypeScript file's map inline. The bundle's maps lie beside it. */
function readFiles({ scriptId, url, sourceMapURL }: Script): SourceFile[] {
  const path = fileURLToPath(url), inline = /^data:.*?base64,(.*)/.exec(sourceMapURL ?? "")?.[1];
  const mapText = inline === undefined
    ? unlessItFails(() => Deno.readTextFileSync(`${path}.map`))
    : new TextDecoder().decode(Uint8Array.fromBase64(inline));
  const linesOf = (text: string | null | undefined) =>
    (text ?? unlessItFails(() => Deno.readTextFileSync(path)) ?? "").split(/\r?\n/);
  if (mapText === undefined) return [{ name: path, lines: linesOf(undefined), scriptId }];
  const map = new TraceMap(mapText);
  return map.resolvedSources.map((source, index) => ({
    name: inline === undefined ? source : path,
    lines: linesOf(map.sourcesContent?.[index]),
    scriptId,
    mapping: { map, source },
  }));
}

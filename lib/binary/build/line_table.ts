/** The table in which the signal library looks up the source of a function of the bundle. */

import { eachMapping, type EncodedSourceMap, TraceMap } from "@jridgewell/trace-mapping";

const FUNCTION_NAMES_PART = 1;
/** Covers every other number, such as that of the function which a script has called. */
const UNKNOWN_FUNCTION = `${2 ** 32} (export) at lib/core/exports.ts\n`;

/** `@NAME`, then for each line of `code` its length, and `FILE:LINE` of its first mapping if any. */
export function lineTable(bundleName: string, code: string, map: EncodedSourceMap): string {
  const origins: string[] = [];
  eachMapping(new TraceMap(map), ({ generatedLine, source, originalLine }) => {
    if (source !== null) origins[generatedLine - 1] ??= ` ${source}:${originalLine}`;
  });
  const lines = code.split("\n").map((line, at) => `${line.length + 1}${origins[at] ?? ""}\n`);
  return `@${bundleName}\n${lines.join("")}`;
}

/** `@core.wasm`, then for each function that the module defines a length of 1 and `NAME at FILE`. */
export function coreTable(code: Uint8Array<ArrayBuffer>): string {
  const module = new WebAssembly.Module(code);
  const importCount =
    WebAssembly.Module.imports(module).filter((it) => it.kind === "function").length;
  const lines = Array.from(functionNames(module).slice(importCount), (name = "") => {
    // The compiler writes `FILE/CLASS<TYPE>#METHOD`, less what a function lacks.
    const [, file, owner, method] = /^([^<#]*)\/([^<#]*)(?:.*#(.*))?/.exec(name) ?? [];
    if (file === undefined) return "1\n";
    return `1 ${method ? `${owner}.${method}` : owner} at ${file}.ts\n`;
  });
  return `@core.wasm\n${lines.join("")}${UNKNOWN_FUNCTION}`;
}

/** By number, from the module's name section. */
function functionNames(module: WebAssembly.Module): string[] {
  const bytes = new Uint8Array(WebAssembly.Module.customSections(module, "name")[0]!);
  let at = 0;
  const number = (): number =>
    bytes[at]! < 128 ? bytes[at++]! : bytes[at++]! - 128 + 128 * number();
  const piece = (length: number) => bytes.subarray(at, at += length);
  while (number() !== FUNCTION_NAMES_PART) piece(number());
  number(); // The part's length.
  const names: string[] = [];
  for (let left = number(); left > 0; left--) {
    names[number()] = new TextDecoder().decode(piece(number()));
  }
  return names;
}

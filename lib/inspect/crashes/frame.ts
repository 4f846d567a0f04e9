/** A frame of a stack, and the ways in which it is written. */

export interface BacktraceFrame {
  name?: string;
  /** `FILE` or `FILE:LINE`. */
  place?: string;
  module?: string;
  /** Within the module, as addr2line takes it. */
  offset?: string;
  address?: string;
  /** Stands in for an unknown offset. A module is loaded at the start of a page. */
  pageOffset?: string;
  /** The name as the linker has it, where that differs. */
  symbol?: string;
  /** TypeScript or Python, or V8's own generated code. Absent for native code. */
  kind?: "script" | "engine";
}

const GLIBC_FRAME =
  /^(.*?)(?:\(([^()+]*)(?:\+(0x[\da-f]+|0)|-0x[\da-f]+)?\))? ?\[(0x[\da-f]+|\(nil\))\]$/;

/** `MODULE(SYMBOL+0xOFFSET)[0xADDRESS]`, of which only the address is always there. */
export function parseGlibcFrame(text: string): BacktraceFrame | undefined {
  const parts = text.endsWith("]") ? GLIBC_FRAME.exec(text) : null;
  if (!parts) return undefined;
  const [, module, name, offset, address] = parts;
  if (!module) return { address };
  // A program that is not position-independent has no offset: its addresses are fixed.
  return name ? { module, name, address } : { module, offset: offset ?? address, address };
}

/** What follows the number of a frame in a report of prony's. */
export function parsePronyFrame(line: string): BacktraceFrame {
  const text = line.replace(/ \(probable\)$/, "");
  const moduleStart = text.indexOf(" in /");
  const native = parseGlibcFrame(text.slice(moduleStart < 0 ? 0 : moduleStart + " in ".length));
  if (native && moduleStart < 0) return native;
  const [, name = "", place] = /^(.*?)(?: at (.*))?$/s.exec(
    native ? text.slice(0, moduleStart) : text,
  )!;
  if (native) return { ...native, name, place };
  // V8 marks the tier of compiled code, which depends on how long the process has run.
  const unmarked = name.replace(/^(JS:)?(o(?=[+*]))?[~^+*']*/, "");
  return { name: unmarked, place, kind: place === undefined ? "engine" : "script" };
}

/** What follows the number: `[0xADDRESS in] FUNCTION [FILE:LINE:COLUMN] [(MODULE+0xOFFSET)]`. */
export function parseSanitizerFrame(line: string): BacktraceFrame {
  const [, address, rest = ""] = /^(?:(0x[\da-f]+) +(?:in )?)?(.*)$/s.exec(line)!;
  const text = rest.replace(/ *\(BuildId: \w+\)$/, "").replace(/ *\(<unknown module>\)$/, "");
  const tail = / *\(([^()]+)\+(0x[\da-f]+)\)$/.exec(text);
  const source = text.slice(0, tail?.index).replace(/ <null>(:0)?$/, "");
  const [, name = source, place] = /^(.*?) (\/.*?)(?:(?<=:\d+):\d+)?$/.exec(source) ??
    /^(.*) (\S+?:\d+)(?::\d+)?$/.exec(source) ?? [];
  const isNamed = name !== "" && name !== "<null>";
  return { name: isNamed ? name : undefined, place, module: tail?.[1], offset: tail?.[2], address };
}

/** What follows `at` or `by`: `0xADDRESS: FUNCTION (FILE:LINE)`, or `(in MODULE)`. */
export function parseValgrindFrame(address: string, text: string): BacktraceFrame {
  const [, name = text, module, place] = /^(.*) \((?:in (.*)|([^()]+:\d+))\)$/.exec(text) ?? [];
  return { name: name === "???" ? undefined : name, module, place, address };
}

export function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Without the address, which differs between processes. */
export function describeFrame(
  { name, place, module, offset, address, symbol }: BacktraceFrame,
): string {
  if (name !== undefined && place !== undefined) return `${name} at ${place}`;
  if (module === undefined) return name ?? `[${address ?? "?"}]`;
  if (name !== undefined) return `${name} in ${module}${symbol ? `(${symbol})` : ""}`;
  return offset === undefined ? module : `${module}(+${offset})`;
}

/** A line that is only a frame of glibc's. Open MPI and UCX put a bracket or a number before theirs. */
export function parseBareFrame(line: string): BacktraceFrame | undefined {
  if (!line.endsWith("]") || /^(\[(?!0x)| *#?\d+ )/.test(line)) return undefined;
  return parseGlibcFrame(line.trimStart());
}

/** Names native frames with binutils, where this host has them and the programs. */

import { statusOf } from "../../base/io/mod.ts";
import type { Crash } from "./crash.ts";
import type { BacktraceFrame } from "./frame.ts";
import { isRuntime, topFrames } from "./top_frames.ts";

const WORDS_PER_CALL = 1000;
const PATIENCE_MILLISECONDS = 30_000;

/** Changes the frames in place. */
export async function nameFrames(crashes: readonly Crash[]): Promise<void> {
  const unnamed = new Map<string, { frame: BacktraceFrame; address: string; crash: Crash }[]>();
  const mangled: BacktraceFrame[] = [];
  for (const crash of crashes) {
    for (const frame of [crash.frames, crash.otherFrames ?? []].flatMap(topFrames)) {
      const { name, module, offset } = frame;
      if (name?.startsWith("_Z")) mangled.push(frame);
      if (name !== undefined || !module || !offset || isRuntime(frame)) continue;
      // A caller's address is that of the instruction after the call. Sanitizers see to that.
      const isAfterCall = crash.writer !== "sanitizer" && frame !== crash.frames[0];
      const address = `0x${
        (BigInt(offset) - (isAfterCall && Number(offset) > 0 ? 1n : 0n)).toString(16)
      }`;
      const frames = unnamed.get(module) ?? [];
      unnamed.set(module, frames);
      frames.push({ frame, address, crash });
    }
  }
  for (const [module, all] of unnamed) {
    // A program that was built again since would give wrong names.
    const builtSeconds = modifiedSeconds(module);
    const frames = all.filter(({ crash }) =>
      builtSeconds <= (crash.timeSeconds ?? crash.fileSeconds)
    );
    const answers = await ask(
      "addr2line",
      ["-Cfe", module],
      frames.map(({ address }) => address),
      2,
    );
    let functions: FunctionBounds[] | undefined;
    for (const { frame, address } of frames) {
      const [name = "?", source = ""] = answers.get(address) ?? [];
      if (name.startsWith("?")) continue;
      const place = /^.*:[1-9]\d*/.exec(source)?.[0];
      // Without a line, the name is that of the nearest symbol, whose function may have ended.
      if (place === undefined) {
        functions ??= await functionsIn(module);
        const offset = Number(address);
        if (!functions.some(({ start, end }) => start <= offset && offset < end)) continue;
      }
      frame.name = name;
      frame.place = place;
    }
  }
  const answers = await ask("c++filt", [], mangled.map(({ name }) => name!), 1);
  for (const frame of mangled) {
    const [name = frame.name] = answers.get(frame.name!) ?? [];
    if (name !== frame.name) [frame.symbol, frame.name] = [frame.name, name];
  }
}

interface FunctionBounds {
  readonly start: number;
  readonly end: number;
}

/** Of the functions that have a symbol, exported or not. */
async function functionsIn(module: string): Promise<FunctionBounds[]> {
  return (await outputLines("readelf", ["-sW", "--", module])).flatMap((line) => {
    const [, address, size] = /^ *\d+: ([\da-f]+) +(\w+) FUNC /.exec(line) ?? [];
    const start = Number(`0x${address}`);
    return address === undefined ? [] : { start, end: start + Number(size) };
  });
}

function modifiedSeconds(path: string): number {
  const status = statusOf(path);
  return status?.isFile && status.mtime ? status.mtime.getTime() / 1000 : Infinity;
}

/** The tool's lines for each word. A tool that is absent or fails gives none. */
async function ask(
  tool: string,
  flags: readonly string[],
  words: readonly string[],
  linesPerWord: number,
): Promise<Map<string, string[]>> {
  const answers = new Map<string, string[]>();
  // To binutils, a word that starts with @ names a file of further words.
  if (flags.some((flag) => flag.startsWith("@"))) return answers;
  const distinct = [...new Set(words)];
  for (let start = 0; start < distinct.length; start += WORDS_PER_CALL) {
    const asked = distinct.slice(start, start + WORDS_PER_CALL);
    const lines = await outputLines(tool, [...flags, ...asked]);
    if (lines.length !== asked.length * linesPerWord) break;
    for (const word of asked) answers.set(word, lines.splice(0, linesPerWord));
  }
  return answers;
}

export async function outputLines(tool: string, args: string[]): Promise<string[]> {
  try {
    const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
    // With this variable, addr2line would ask a server for missing symbols.
    const env = { DEBUGINFOD_URLS: "" };
    const { stdout } = await new Deno.Command(tool, { args, env, signal }).output();
    return new TextDecoder().decode(stdout).split("\n").slice(0, -1);
  } catch {
    return [];
  }
}

/** Gives native sites their functions and lines, where this host has addr2line and the modules. */

import { statusOf } from "../../base/io/mod.ts";
import { outputLines } from "../crashes/symbols.ts";
import { type Call, hexadecimal, type NativeCode, type ProcessStacks, sitesOf } from "./stacks.ts";

const OFFSETS_PER_CALL = 10_000;

/** Changes the sites in place. Through `livePids` a removed program or a container is still read. */
export async function nameSites(
  processes: readonly ProcessStacks[],
  livePids: readonly number[] = [],
): Promise<void> {
  const unnamed = [...sitesOf(processes)].filter(({ code, calls }) => code && calls.length === 0);
  const byFile = Map.groupBy(unnamed, ({ code }) => `${code!.stamp} ${code!.module}`);
  await Promise.all(Array.from(byFile.values(), async (sites) => {
    const file = sameBuild(sites[0]!.code!, livePids);
    if (file === undefined) return;
    const answers = await lookUp(file, sites.flatMap(({ code }) => offsetsFor(code!)));
    for (const site of sites) site.calls = provenCalls(site.code!, answers);
  }));
}

/** Another build would give wrong names. */
function sameBuild({ module, stamp }: NativeCode, livePids: readonly number[]): string | undefined {
  if (!module.startsWith("/")) return undefined;
  const paths = livePids.flatMap((pid) => [`/proc/${pid}/exe`, `/proc/${pid}/root${module}`]);
  return [module, ...paths].find((path) => {
    const { isFile, size, mtime } = statusOf(path) ?? {};
    return isFile && `${size}-${Math.floor(Number(mtime) / 1000)}` === stamp;
  });
}

function offsetsFor({ offset, functionStart }: NativeCode): number[] {
  return functionStart === 0 ? [offset] : [offset, functionStart - 1];
}

/**
 * Without lines, addr2line gives the nearest name before the offset, which in a stripped module may
 * be any exported function's. It counts only if it does not also name what precedes this function.
 */
function provenCalls(
  { offset, functionStart }: NativeCode,
  answers: ReadonlyMap<number, Call[]>,
): Call[] {
  const calls = answers.get(offset) ?? [], [first] = calls;
  if (first === undefined || first.name.startsWith("?")) return [];
  const nameBefore = answers.get(functionStart - 1)?.at(-1)?.name ?? first.name;
  return first.place !== undefined || nameBefore !== first.name ? calls : [];
}

/** An answer is the offset, then a name and a place for the function and each that inlines it. */
async function lookUp(file: string, offsets: readonly number[]): Promise<Map<number, Call[]>> {
  const words = Array.from(new Set(offsets), hexadecimal), answers = new Map<number, Call[]>();
  while (words.length > 0) {
    const lines = await outputLines("addr2line", [
      "-aCfie",
      file,
      ...words.splice(0, OFFSETS_PER_CALL),
    ]);
    for (let index = 0, calls: Call[] = []; index < lines.length; index++) {
      const name = lines[index]!;
      if (name.startsWith("0x")) answers.set(Number(name), calls = []);
      else calls.push({ name, place: /^.*:[1-9]\d*/.exec(lines[++index] ?? "")?.[0] });
    }
  }
  return answers;
}

/** Where the checkout's files lie, and the chores that every task shares. */

import { dirname, fromFileUrl, join } from "@std/path";
import { writeFile } from "node:fs/promises";
import { reasonOf, SurroundingsError } from "../../base/mod.ts";

const ROOT = fromFileUrl(new URL("../../..", import.meta.url));

export function inProject(...names: string[]): string {
  return join(ROOT, ...names);
}

/** Runs a build tool in the checkout and returns its stdout. If it fails, throws what it printed. */
export async function runTool(tool: string, args: string[], signal?: AbortSignal): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(tool, { args, cwd: ROOT, signal })
    .output();
  const decoder = new TextDecoder();
  if (success) return decoder.decode(stdout);
  throw new SurroundingsError(`${[tool, ...args].join(" ")} failed:\n${decoder.decode(stderr)}`);
}

/** Lets `write` fill a file next to `path`, then renames it, so that no reader sees a part. */
export async function writeAtomically(
  path: string,
  write: (unfinishedPath: string) => Promise<unknown>,
): Promise<void> {
  const unfinishedPath = `${path}.${crypto.randomUUID()}.unfinished`;
  try {
    await Deno.mkdir(dirname(path), { recursive: true });
    await write(unfinishedPath);
    await Deno.rename(unfinishedPath, path);
  } catch (error) {
    await Deno.remove(unfinishedPath).catch(() => {});
    if (error instanceof SurroundingsError) throw error;
    throw new SurroundingsError(`Cannot write ${path}: ${reasonOf(error)}`);
  }
}

export function writeFileAtomically(
  path: string,
  content: string | Uint8Array | Uint8Array[],
  mode = 0o644,
): Promise<void> {
  return writeAtomically(path, (unfinished) => writeFile(unfinished, content, { mode }));
}

export async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await Deno.makeTempDir({ prefix: "prony-build-" });
  try {
    return await work(folder);
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}

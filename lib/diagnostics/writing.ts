/** Unbuffered writes, so that a crash loses nothing that was said before it. */

import { dirname } from "@std/path";
import { inertText } from "../base/mod.ts";

/** All that prony says passes here, so no input can drive a terminal. `codes` are our own. */
export function writeText(file: Pick<Deno.FsFile, "writeSync">, text: string, codes = ""): void {
  const bytes = new TextEncoder().encode(inertText(text) + codes);
  // A signal cuts a write to a pipe short.
  for (let done = 0; done < bytes.length;) done += file.writeSync(bytes.subarray(done));
}

export function writeStderr(text: string, codes = ""): void {
  try {
    writeText(Deno.stderr, text, codes);
  } catch {
    // There is nowhere left to complain, and a closed stderr must not end the run.
  }
}

/** Creates a file, unless the name is taken: then no link is followed and nothing is returned. */
export function createIfAbsent(path: string, mode = 0o666): Deno.FsFile | undefined {
  Deno.mkdirSync(dirname(path), { recursive: true });
  try {
    return Deno.openSync(path, { append: true, createNew: true, mode });
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) return undefined;
    throw error;
  }
}

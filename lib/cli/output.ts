/** Results go to stdout and messages to stderr. */

import { reasonOf, SurroundingsError } from "../base/errors.ts";

/** Writes all of `text`. A closed pipe or a full disk ends the run with status 1. */
export function writeStdout(text: string): void {
  try {
    writeAll(Deno.stdout, text);
  } catch (error) {
    throw new SurroundingsError(`Cannot write to standard output: ${reasonOf(error)}`);
  }
}

export function writeStderr(text: string): void {
  try {
    writeAll(Deno.stderr, text);
  } catch {
    // There is nowhere left to say so, and the exit status still tells.
  }
}

function writeAll(stream: { writeSync(bytes: Uint8Array): number }, text: string): void {
  const bytes = new TextEncoder().encode(text);
  // A signal cuts a large write short.
  for (let written = 0; written < bytes.length;) {
    written += stream.writeSync(bytes.subarray(written));
  }
}

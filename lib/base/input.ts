/** The one place where users' files are opened. */

import { InputError, reasonOf } from "./errors.ts";

/** Reads a whole file or pipe, unpacked if its name ends in `.gz`. `kind` names it in messages. */
export function readInputBytes(path: string, kind: string): Uint8Array {
  try {
    const bytes = Deno.readFileSync(path);
    // Loaded on demand, since most runs would pay for it at start-up and never use it.
    return path.endsWith(".gz") ? process.getBuiltinModule("node:zlib").gunzipSync(bytes) : bytes;
  } catch (error) {
    throw new InputError(`Cannot read the ${kind}: ${reasonOf(error)}`, { file: path });
  }
}

/** Reads a whole file or pipe as UTF-8 text, without its byte order mark. */
export function readInputText(path: string, kind: string): string {
  return new TextDecoder().decode(readInputBytes(path, kind));
}

/** The few things that a sweep does to its own files. */

import { reasonOf, SurroundingsError } from "../base/mod.ts";
import { unlessItFails, writeWholeFile, writing } from "../base/io/mod.ts";

/** Does `change` in a sweep's folder. A full disk or a lack of rights becomes a message. */
export function changing<T>(path: string, change: () => T): T {
  return writing(path, "sweep's files", change);
}

/** Nothing for a file that is missing or damaged. */
export function readRecord<T extends object>(path: string): Partial<T> | undefined {
  try {
    const value = JSON.parse(Deno.readTextFileSync(path));
    return typeof value === "object" && value !== null ? value : undefined;
  } catch (error) {
    const { NotFound, NotADirectory } = Deno.errors;
    if ([SyntaxError, NotFound, NotADirectory].some((kind) => error instanceof kind)) return;
    // Taken for missing, a finished run would be thrown away.
    throw new SurroundingsError(`${path}: Cannot read the sweep's files: ${reasonOf(error)}`);
  }
}

/** By a rename, so a reader finds the old record or the new one. */
export function writeRecord(path: string, value: object): void {
  writeWholeFile(path, "sweep's files", [JSON.stringify(value), "\n"]);
}

/** Removes what nothing needs any more. NFS refuses while some process holds a file open. */
export function discard(path: string): void {
  // If this fails, it is gone already, or a later sweep will try again.
  unlessItFails(() => Deno.removeSync(path, { recursive: true }));
}

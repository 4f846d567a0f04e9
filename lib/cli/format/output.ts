import { reasonOf, SurroundingsError } from "../../base/mod.ts";
import { writeText } from "../../diagnostics/mod.ts";

/** Writes a result. A closed pipe or a full disk ends the run with status 1. */
export function writeStdout(text: string): void {
  try {
    writeText(Deno.stdout, text);
  } catch (error) {
    throw new SurroundingsError(`Cannot write to standard output: ${reasonOf(error)}`);
  }
}

/** Sends what a user's code logs to stderr, so that standard output stays one JSON document. */
export function reserveStdout(): void {
  console.log = console.info = console.debug = console.error;
}

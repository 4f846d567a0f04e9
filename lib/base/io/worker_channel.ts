/**
 * How a sweep talks to a worker, a process that takes one run after another. The first run is the
 * worker's command line, and each later one a line of JSON on its standard input.
 */

import { unlessItFails } from "./best_effort.ts";

/** Set for a process that is to be a worker. */
export const WORKER_VARIABLE = "PRONY_SWEEP_WORKER";

/** The byte that follows a good run on both output streams. No text of prony's holds it. */
export const END_OF_RUN = 0;

const NEWLINE = 0x0a;

/** What gives a worker its next run. */
export function encodeRun(words: readonly string[]): Uint8Array {
  return new TextEncoder().encode(`${JSON.stringify(words)}\n`);
}

/** Tells the sweep that a run has ended well, and waits for the words of another, if there is one. */
export function takeNextRun(): string[] | undefined {
  // A write fails only if the sweep has died, and then the input has ended too.
  for (const stream of [Deno.stdout, Deno.stderr]) {
    unlessItFails(() => stream.writeSync(Uint8Array.of(END_OF_RUN)));
  }
  const piece = new Uint8Array(4096), decoder = new TextDecoder();
  let line = "";
  for (let count; (count = Deno.stdin.readSync(piece)) !== null;) {
    line += decoder.decode(piece.subarray(0, count), { stream: true });
    if (piece[count - 1] === NEWLINE) return JSON.parse(line);
  }
  return undefined;
}

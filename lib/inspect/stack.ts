/** Asks a live run for its stack, which it writes into its own recording. */

import { sleep } from "../base/mod.ts";
import { findRun, type LiveRun } from "./runs.ts";

const PATIENCE_MILLISECONDS = 5000;
const NAP_MILLISECONDS = 10;

export interface Sample {
  readonly run: LiveRun;
  /** A line for each frame, innermost first. Absent if the run did not answer. */
  readonly frames: string | undefined;
}

export async function sampleStack(pid: number): Promise<Sample> {
  let run = findRun(pid);
  const knownCount = run.answer.count, deadline = performance.now() + PATIENCE_MILLISECONDS;
  // Ignored by default, so it could not harm a process that took the pid even in this instant.
  try {
    Deno.kill(pid, "SIGURG");
  } catch (error) {
    // It has just ended, which the next look says.
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
  while (performance.now() < deadline) {
    await sleep(NAP_MILLISECONDS);
    const earlier = run.answer;
    run = findRun(pid);
    const { count, text } = run.answer;
    // Seen twice alike, so another asker's answer was not being written over it.
    const isWhole = count % 2 === 0 && count === earlier.count && text === earlier.text;
    if (count > knownCount && isWhole) return { run, frames: text };
  }
  return { run, frames: undefined };
}

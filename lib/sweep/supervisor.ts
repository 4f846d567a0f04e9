/** Whoever has started a sweep: it hears the news, and may ask for a stop. */

import type { Warn } from "../base/mod.ts";
import { type Diagnostics, FlightRecorder } from "../diagnostics/mod.ts";
import { type Progressing, ProgressLine } from "../kernel/mod.ts";

const LOOK_MILLISECONDS = 50;

export interface Stopping {
  /** Aborts when a signal asks for a stop. */
  readonly stop: AbortSignal;
  /** Looks for such a signal now. */
  look(): Promise<void>;
}

export interface Supervisor {
  readonly warn: Warn;
  /** Receives whole lines on what the sweep is doing. */
  say(lines: string): void;
  /** Receives words of Slurm that are no failure. */
  quoteSlurm(words: string): void;
  /** Runs `work`. If it is asked to stop, `work` winds up first, and then this throws. */
  watch(state: Progressing, work: (stopping: Stopping) => Promise<void>): Promise<void>;
}

/** The supervisor of a library call, which shows no progress and is stopped only by `stop`. */
export function quietSupervisor(warn: Warn, stop = new AbortController().signal): Supervisor {
  const watch: Supervisor["watch"] = async (_, work) => {
    await work({ stop, look: () => Promise.resolve() });
    stop.throwIfAborted();
  };
  return { warn, say() {}, quoteSlurm: warn, watch };
}

/** A command's `watch`: it answers the process's signals, and shows a line of progress. */
export async function watchSignals(
  diagnostics: Diagnostics,
  state: Progressing,
  work: (stopping: Stopping) => Promise<void>,
): Promise<void> {
  const watch = diagnostics.watch(() => state.describe(), new FlightRecorder());
  const stopper = new AbortController(), progress = new ProgressLine(state);
  const look = () => watch.answerSignals().catch((error) => stopper.abort(error));
  const timer = setInterval(() => {
    look();
    progress.refresh();
  }, LOOK_MILLISECONDS);
  try {
    await work({ stop: stopper.signal, look });
    stopper.signal.throwIfAborted();
  } finally {
    clearInterval(timer);
    progress.erase();
    watch.end();
  }
}

/** Answers signals and shows progress while a sweep waits for its runs. */

import type { Diagnostics } from "../diagnostics/diagnostics.ts";
import { FlightRecorder } from "../diagnostics/recorder/recorder.ts";
import { type Progressing, ProgressLine } from "../kernel/progress.ts";

const LOOK_MILLISECONDS = 50;

export interface Stopping {
  /** Aborts when a signal asks for a stop. */
  readonly stop: AbortSignal;
  /** Looks for such a signal now. */
  look(): Promise<void>;
}

/** If a signal stops it, `work` winds up first, and then a `StopError` is thrown. */
export async function watching(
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

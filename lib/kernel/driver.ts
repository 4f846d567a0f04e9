/** Runs a kernel to its end, in slices between which the outside world gets its turn. */

import type { Diagnostics } from "../diagnostics/diagnostics.ts";
import type { Kernel } from "./kernel.ts";
import { OutsideWait } from "./outside_wait.ts";
import { type Inspectable, Pacer } from "./pacer.ts";
import { type Progressing, ProgressLine } from "./progress.ts";

const SLICE_MILLISECONDS = 50;
// An event takes from 100 ns to many ms. A look for signals is one load, so it is made often;
// reading the clock costs as much as a quick event.
const EVENTS_BETWEEN_LOOKS = 16;
const LOOKS_BETWEEN_CLOCK_READS = 32;

export interface Run extends Progressing, Inspectable {
  /** Allows it to fire many events within one pause of the kernel, until `attention[0]` is set. */
  runAhead?(attention: Int32Array): void;
}

/** Throws a `StopError` between two events if a signal asks for a stop. */
export async function drive(run: Run, diagnostics: Diagnostics): Promise<void> {
  const watch = diagnostics.watch(() => run.describe(), run.kernel.recorder);
  const wait = new OutsideWait(() => watch.answerSignals());
  const progress = new ProgressLine(run), { attention, pausing } = watch;
  const pacer = pausing && new Pacer(run, pausing, () => progress.erase());
  const noteProgress = () => watch.noteProgress(run.progress?.() ?? NaN);
  if (!pacer) run.runAhead?.(attention);
  diagnostics.stats?.beginSimulation();
  try {
    noteProgress();
    while (
      pacer ? await pacer.runSlice(attention, SLICE_MILLISECONDS) : runSlice(run.kernel, attention)
    ) {
      noteProgress();
      if (run.kernel.outside !== undefined) await wait.until(run.kernel.outside);
      await watch.answerSignals();
      progress.refresh();
    }
  } finally {
    diagnostics.stats?.endSimulation(run.kernel.eventCount, run.kernel.solvers);
    wait.end();
    progress.erase();
    pacer?.end();
    watch.end();
  }
}

/** Returns false once no event is left. */
function runSlice(kernel: Kernel, attention: Int32Array): boolean {
  const end = performance.now() + SLICE_MILLISECONDS;
  do {
    for (let look = 0; look < LOOKS_BETWEEN_CLOCK_READS; look++) {
      if (attention[0] !== 0 || kernel.outside !== undefined) return true;
      if (!kernel.run(kernel.eventCount + EVENTS_BETWEEN_LOOKS)) return false;
    }
  } while (performance.now() < end);
  return true;
}

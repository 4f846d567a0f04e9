/** Runs a kernel to its end, in slices between which the outside world gets its turn. */

import type { Meter, Watch } from "../diagnostics/mod.ts";
import type { Kernel } from "./kernel.ts";
import { OutsideWait } from "./outside_wait.ts";
import { Pacer } from "./pacer.ts";
import { ProgressLine } from "./progress.ts";
import type { Run, Surroundings } from "./run.ts";

const SLICE_MILLISECONDS = 50;
// An event takes from 100 ns to many ms. A look for signals is one load, so it is made often;
// reading the clock costs as much as a quick event.
const EVENTS_BETWEEN_LOOKS = 16;
const LOOKS_BETWEEN_CLOCK_READS = 32;

/** Takes a run from its set-up to its result. */
export async function drive<Result>(
  run: Run<Result>,
  surroundings: Surroundings,
): Promise<Result> {
  let result;
  try {
    await run.setUp?.();
    const watch = surroundings.watch?.(() => run.describe(), run.kernel.recorder);
    await (watch ? runWatched(run, watch, surroundings.stats) : runUnwatched(run));
    result = await run.conclude();
  } finally {
    run.close?.();
  }
  run.save?.(result);
  return result;
}

/** The same for a run that awaits nothing, and that no signal or brake can stop. */
export function driveSync<Result>(run: { conclude(): Result } & Run<Result>): Result {
  let result;
  try {
    run.kernel.run();
    result = run.conclude();
  } finally {
    run.close?.();
  }
  run.save?.(result);
  return result;
}

async function runUnwatched(run: Run): Promise<void> {
  run.runAhead?.(new Int32Array(1));
  while (run.kernel.run()) await run.kernel.outside;
}

/** Runs a simulation to its end. Throws a `StopError` between two events if a signal asks. */
async function runWatched(run: Run, watch: Watch, stats: Meter | undefined): Promise<void> {
  const wait = new OutsideWait(() => watch.answerSignals());
  const progress = new ProgressLine(run), { attention, pausing } = watch;
  const pacer = pausing && new Pacer(run, pausing, () => progress.erase());
  const noteProgress = () => watch.noteProgress(run.progress?.() ?? NaN);
  if (!pacer) run.runAhead?.(attention);
  stats?.beginSimulation();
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
    stats?.endSimulation(run.kernel.eventCount, run.kernel.solvers.map((work) => work()));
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

import { FlightRecorder } from "../diagnostics/mod.ts";
import type { Surroundings } from "./run.ts";

const POLL_MILLISECONDS = 50;

/** Answers signals while a run that has not begun waits for `work`. `state` says what that is. */
export async function awaitBeforeRun<Result>(
  work: Promise<Result>,
  state: string,
  surroundings: Surroundings,
): Promise<Result> {
  const watch = surroundings.watch?.(() => state, new FlightRecorder());
  if (watch === undefined) return await work;
  const wait = new OutsideWait(() => watch.answerSignals());
  try {
    return await wait.until(work);
  } finally {
    wait.end();
    watch.end();
  }
}

/** Waits for what a kernel has paused for. A signal wakes nothing, so it is polled for meanwhile. */
export class OutsideWait {
  readonly #poll: () => Promise<void>;
  /** The one polling timer of the run: one per wait would cost more than a scheduler's reply. */
  #timer: ReturnType<typeof setInterval> | undefined;
  #interrupt: ((error: unknown) => void) | undefined;

  constructor(poll: () => Promise<void>) {
    this.#poll = poll;
  }

  /** Waits for the work, and fails as soon as the work or a poll does. */
  until<Result>(work: Promise<Result>): Promise<Result> {
    this.#timer ??= setInterval(() => this.#poll().catch(this.#interrupt), POLL_MILLISECONDS);
    return new Promise((resolve, reject) => {
      this.#interrupt = reject;
      work.then(resolve, reject);
    });
  }

  end(): void {
    // The first use of a timer function loads 30 ms of Deno.
    if (this.#timer !== undefined) clearInterval(this.#timer);
  }
}

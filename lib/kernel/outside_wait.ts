const POLL_MILLISECONDS = 50;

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
  until(work: Promise<void>): Promise<void> {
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

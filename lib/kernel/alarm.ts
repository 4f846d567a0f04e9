import type { Activity, Kernel, Listener, ListenerId } from "./kernel.ts";

/** A timer that is set again and again. In the background, it does not keep a run from ending. */
export class Alarm implements Listener {
  readonly #listener: ListenerId;
  #timer: Activity = 0;
  #isInBackground = false;

  /** @param words What its event means, for a debugger. */
  constructor(
    private readonly kernel: Kernel,
    private readonly words: string,
    private readonly ring: () => void,
  ) {
    this.#listener = kernel.addListener(this);
  }

  /** Replaces the date that was set. An infinite one clears it, and a past one is now. */
  set(date: number, isInBackground = false): void {
    const { kernel } = this;
    if (this.#timer !== 0) kernel.cancel(this.#timer);
    this.#forget();
    if (date === Infinity) return;
    this.#timer = kernel.at(Math.max(date, kernel.now), this.#listener, 0);
    this.#isInBackground = isInBackground;
    if (isInBackground) kernel.countBackground(1);
  }

  /** Has it ring after the events that are due, and before any activity ends. */
  setNow(): void {
    this.set(Infinity);
    this.#timer = this.kernel.post(this.#listener, 0);
  }

  onEvent(): void {
    this.#forget();
    this.ring();
  }

  describeEvent(): string {
    return this.words;
  }

  #forget(): void {
    if (this.#isInBackground) this.kernel.countBackground(-1);
    this.#timer = 0;
    this.#isInBackground = false;
  }
}

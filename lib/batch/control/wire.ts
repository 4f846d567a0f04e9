import { invariant } from "../../base/errors.ts";
import type { Activity, Kernel, ListenerId, Model } from "../../kernel/kernel.ts";

/** What a control message of one byte costs. */
export interface Delay {
  readonly latencySeconds: number;
  readonly byteSeconds: number;
}

/**
 * Carries one control message at a time. Its latency ends with whatever else is due within the
 * kernel's precision, but its byte takes its own time, however short.
 */
export class Wire implements Model {
  nextDate = Infinity;

  readonly #kernel: Kernel;
  readonly #modelId: number;
  #activity: Activity = 0;
  #latencyEnd = Infinity;
  #arrival = Infinity;
  #byteSeconds = 0;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    this.#modelId = kernel.addModel(this);
  }

  carry({ latencySeconds, byteSeconds }: Delay, listener: ListenerId): void {
    const kernel = this.#kernel;
    if (latencySeconds === 0 && byteSeconds === 0) {
      kernel.sleep(0, listener, 0);
      return;
    }
    this.#activity = kernel.begin(this.#modelId, 0, listener, 0);
    this.#byteSeconds = byteSeconds;
    if (latencySeconds > 0) this.#latencyEnd = kernel.reading + latencySeconds;
    else this.#arrival = kernel.reading + byteSeconds;
  }

  prepare(): void {
    this.nextDate = Math.min(this.#latencyEnd, this.#arrival);
  }

  advance(): void {
    if (this.#latencyEnd <= this.#kernel.horizon) {
      this.#latencyEnd = Infinity;
      this.#arrival = this.#kernel.reading + this.#byteSeconds;
    } else if (this.#arrival <= this.#kernel.reading) {
      this.#arrival = Infinity;
      this.#kernel.finish(this.#activity);
    }
  }

  setBack(seconds: number): void {
    this.#latencyEnd -= seconds;
    this.#arrival -= seconds;
  }

  endDateOf(): number {
    return Math.min(this.#latencyEnd + this.#byteSeconds, this.#arrival);
  }

  cancel(): void {
    invariant(false, "a control message is never cancelled");
  }
}

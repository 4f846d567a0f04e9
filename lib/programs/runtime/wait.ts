/** One blocking call, and the promise that the user's code awaits. */

import { type CapturedStack, captureStack, type Frames, type Site } from "../../sanitizer/mod.ts";
import type { QueueNode } from "./linked_queue.ts";
import type { Strand } from "./strand.ts";

/** What a strand waits for. */
export interface Reason {
  /** The name of the call, such as `receive`. A deadlock's report groups by it. */
  readonly call: string;
  /** The call with what matters of its arguments, such as `receive("requests")`. */
  describe(): string;
  /** Whether it ends whatever the others do, so that no finding can be about it. */
  readonly isSure?: boolean;
  /** The wait is given up, by a time-out or a kill: forget it. */
  cancel?(): void;
  /** Replaces the usual answer to a time-out, which is `cancel` and a `TimeoutError`. */
  expire?(): void;
  /** The strand was woken, but is killed before it runs: take back what it was granted. */
  revoke?(): void;
  /** For a deadlock's report: the ids of the strands that could end the wait. */
  waitsFor?(): readonly number[];
  /** For a deadlock's report: what explains the wait, such as where a mutex was locked. */
  explanation?(): readonly Site[];
}

export const enum WaitState {
  Pending,
  Woken,
  Delivered,
}

/**
 * Knows whether anybody has awaited it. `await`, `then` and `Promise.all` all begin by reading a
 * promise's `constructor`, and treat it as a plain promise if the answer is `Promise`.
 */
class WatchedPromise<Value> extends Promise<Value> {
  isAwaited = false;

  static {
    Object.defineProperty(this.prototype, "constructor", {
      get(this: WatchedPromise<unknown>) {
        this.isAwaited = true;
        return Promise;
      },
    });
  }
}

export class Wait<Value = unknown> {
  state = WaitState.Pending;
  value: unknown = undefined;
  makeError: (() => Error) | undefined = undefined;
  /** This wait's node in its strand's queue of waits. */
  node: QueueNode<Wait> | undefined = undefined;
  cancelTimeout: (() => void) | undefined = undefined;
  readonly promise: WatchedPromise<Value>;
  #resolve!: (value: never) => void;

  constructor(
    readonly strand: Strand,
    readonly reason: Reason,
    readonly date: number,
    readonly frames: Frames | undefined,
  ) {
    this.promise = new WatchedPromise((resolve) => this.#resolve = resolve);
  }

  /** Lets the code that awaits it go on. */
  deliver(): void {
    const { makeError, promise } = this;
    this.state = WaitState.Delivered;
    this.strand.waits.remove(this.node!);
    if (makeError === undefined) return this.#resolve(this.value as never);
    if (!promise.isAwaited) {
      // It may yet be awaited, and if not, that is the fault to report.
      promise.catch(() => {});
      promise.isAwaited = false;
    }
    this.#callUnderAwaiters(() => {
      throw makeError();
    });
  }

  /** The stack of the code that awaits it, at no cost beforehand. The wait can never end after. */
  locate(): Promise<CapturedStack> {
    return new Promise((found) =>
      this.#callUnderAwaiters(() => {
        found(captureStack());
        return new Promise(() => {});
      })
    );
  }

  /**
   * Settles the promise as `callback` does. V8 gives a callback the stack of those who await its
   * outcome, and the idle step leaves time to chain the two.
   */
  #callUnderAwaiters(callback: () => unknown): void {
    this.#resolve(Promise.resolve().then(() => {}).then(callback) as never);
  }
}

/** A thread of the user's code, and the calls that it is blocked in. */

import type { Failure } from "../../kernel/mod.ts";
import { type CapturedStack, captureStack, type Frames } from "../../sanitizer/mod.ts";
import { LinkedQueue, type QueueNode } from "./linked_queue.ts";
import type { Reason } from "./reason.ts";

/** What a strand is started with. */
export interface StrandSetup {
  readonly name: string;
  readonly host: number;
  /** How reports call it. By default `actor "NAME"`. */
  readonly who?: string;
  readonly isDaemon?: boolean;
  /** Calls the user's function. */
  body(): unknown;
}

export const enum Phase {
  Alive,
  /** The strand's function has returned, in a turn that is not over yet. */
  Returned,
  /** Killed, with its last turn still to come. */
  Doomed,
  /** The strand is in its last turn, where its `finally` blocks run. */
  Unwinding,
  Finished,
}

/** One thread of the user's code, as the runtime sees it: an actor, or a rank. */
export class Strand {
  readonly name: string;
  readonly host: number;
  readonly who: string;
  readonly isDaemon: boolean;
  phase = Phase.Alive;
  wasKilled = false;
  /** What killed it, if that was a failure. */
  failure: Failure | undefined = undefined;
  finishDate = NaN;
  result: unknown = undefined;
  /** The waits whose results are not delivered yet. There are several under `Promise.all`. */
  readonly waits = new LinkedQueue<Wait>();
  /** The waits that nobody awaited in the turn that made them. Some may have been since. */
  unawaited: Wait[] | undefined = undefined;
  joiners: LinkedQueue<Wait> | undefined = undefined;
  /** Called as it ends or is killed, before those who join it are woken. */
  onEnd: (() => void) | undefined = undefined;
  onBlock: (() => void) | undefined = undefined;
  /** Called at the very moment of a kill, once its waits are given up. */
  onKill: (() => void) | undefined = undefined;
  /** How many of its calls could not block for ever, such as `compute`. */
  sureCallCount = 0;

  constructor(
    readonly id: number,
    setup: StrandSetup,
    readonly hostName: string,
    readonly startDate: number,
    /** Where the strand was spawned, unless it is one of very many. */
    readonly origin: Frames | undefined,
  ) {
    this.name = setup.name;
    this.host = setup.host;
    this.who = setup.who ?? `actor ${JSON.stringify(setup.name)}`;
    this.isDaemon = setup.isDaemon ?? false;
  }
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

/** One blocking call, and the promise that the user's code awaits. */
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

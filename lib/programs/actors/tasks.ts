/** What takes simulated time, and its outcome. */

import type { Activity as KernelActivity } from "../../kernel/mod.ts";
import type { Frames } from "../../sanitizer/mod.ts";
import type { Appointment } from "../runtime/agenda.ts";
import type { LinkedQueue, QueueNode } from "../runtime/linked_queue.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Strand, Wait } from "../runtime/strand.ts";
import type { Reason } from "../runtime/reason.ts";

interface Watcher {
  onTaskDone(task: ActorActivity): void;
}

const NOBODY: readonly Watcher[] = [];

/** Work that an actor has started. If a blocking call started it, it ends with that call. */
export abstract class ActorActivity implements Reason {
  isDone = false;
  value: unknown = undefined;
  /** Set if it has failed. */
  makeError: (() => Error) | undefined = undefined;
  /** The blocking call that it is the reason of. */
  wait: Wait | undefined = undefined;
  /** Those that wait for a background activity, and where it was started. */
  watchers = NOBODY;
  frames: Frames | undefined = undefined;
  #background: LinkedQueue<ActorActivity> | undefined = undefined;
  #node: QueueNode<ActorActivity> | undefined = undefined;
  readonly date: number;

  constructor(readonly runtime: Runtime, readonly strand: Strand, readonly call: string) {
    this.date = runtime.kernel.now;
  }

  abstract describe(): string;
  /** Stops it, and tells nobody on its own side. */
  abstract cancel(): void;

  /** Whether dropping it would lose nothing. */
  get isIdle(): boolean {
    return false;
  }

  /** Puts the activity in an actor's background queue, until it is done. */
  runIn(background: LinkedQueue<ActorActivity>): void {
    this.#background = background;
    this.#node = background.push(this);
  }

  addWatcher(watcher: Watcher): void {
    this.watchers = [...this.watchers, watcher];
  }

  /** Undoes one `addWatcher`, if there was one and the activity is not done. */
  removeWatcher(watcher: Watcher): void {
    const { watchers } = this, at = watchers.indexOf(watcher);
    if (at >= 0) this.watchers = watchers.length === 1 ? NOBODY : watchers.toSpliced(at, 1);
  }

  complete(value: unknown, makeError?: () => Error): void {
    this.isDone = true;
    this.value = value;
    this.makeError = makeError;
    if (this.wait !== undefined) {
      if (makeError === undefined) this.runtime.wake(this.wait, value);
      else this.runtime.wakeWithError(this.wait, makeError);
    }
    this.#background?.remove(this.#node!);
    for (const watcher of this.watchers) watcher.onTaskDone(this);
    // A handle may be kept for long, and must not keep all this alive.
    this.wait = this.#background = this.#node = undefined;
    this.watchers = NOBODY;
  }
}

/** A computation or a sleep. */
export class Delay extends ActorActivity implements Appointment {
  readonly isSure = true;
  #activity: KernelActivity = 0;
  #token = 0;
  #amount = 0;

  compute(flops: number): this {
    const { agenda, machine } = this.runtime;
    this.#amount = flops;
    this.#token = agenda.hold(this);
    this.#activity = machine.compute(this.strand.host, flops, agenda.listener, this.#token);
    return this;
  }

  sleep(seconds: number): this {
    const { agenda, kernel } = this.runtime;
    this.#amount = seconds;
    this.#token = agenda.hold(this);
    this.#activity = kernel.sleep(seconds, agenda.listener, this.#token);
    return this;
  }

  describe(): string {
    return `${this.call}(${this.#amount})`;
  }

  cancel(): void {
    this.runtime.agenda.cancel(this.#activity, this.#token);
  }

  onDue(): void {
    this.complete(undefined);
  }

  describeEvent(): string {
    return `${this.strand.who} ends ${this.describe()}`;
  }
}

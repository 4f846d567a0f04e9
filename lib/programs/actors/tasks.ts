/** What takes simulated time: its outcome, and the waits for it. */

import type { Activity as KernelActivity } from "../../kernel/mod.ts";
import type { Frames } from "../../sanitizer/mod.ts";
import type { Appointment } from "../runtime/agenda.ts";
import type { LinkedQueue, QueueNode } from "../runtime/linked_queue.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Strand, Wait } from "../runtime/strand.ts";
import type { Reason } from "../runtime/reason.ts";

const NOBODY: readonly TaskWait[] = [];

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

const MOST_DESCRIBED = 3;

/** A wait for tasks in the background. Giving it up leaves them going. */
export class TaskWait implements Reason {
  readonly wait: Wait;
  #missingCount = 0;

  constructor(
    private readonly runtime: Runtime,
    strand: Strand,
    readonly call: "wait" | "waitAny" | "waitAll",
    private readonly tasks: readonly ActorActivity[],
    timeoutSeconds: number,
  ) {
    this.wait = runtime.block(strand, this, timeoutSeconds);
    const decisive = tasks.find((task) => task.isDone && this.#isDecisive(task));
    if (decisive === undefined) {
      for (const task of tasks) {
        if (task.isDone || task.watchers.includes(this)) continue;
        task.watchers = [...task.watchers, this];
        this.#missingCount++;
      }
    }
    if (this.#missingCount === 0) this.#end(decisive);
  }

  describe(): string {
    const pending = this.tasks.filter(({ isDone }) => !isDone);
    const named = (pending.length > 0 ? pending : this.tasks).map((task) => task.describe());
    const more = named.length > MOST_DESCRIBED ? ", ..." : "";
    return `${this.call}(${named.slice(0, MOST_DESCRIBED).join(", ")}${more})`;
  }

  waitsFor(): readonly number[] {
    return this.tasks.flatMap((task: ActorActivity & Reason) =>
      task.isDone ? [] : task.waitsFor?.() ?? []
    );
  }

  cancel(): void {
    for (const task of this.tasks) {
      const { watchers } = task, isAlone = watchers.length === 1 && watchers[0] === this;
      task.watchers = isAlone ? NOBODY : watchers.filter((watcher) => watcher !== this);
    }
  }

  onTaskDone(task: ActorActivity): void {
    if (--this.#missingCount > 0 && !this.#isDecisive(task)) return;
    this.cancel();
    this.#end(task);
  }

  #isDecisive(task: ActorActivity): boolean {
    return this.call !== "waitAll" || task.makeError !== undefined;
  }

  #end(last: ActorActivity | undefined): void {
    const { runtime, wait, tasks } = this;
    // As the position tells which one has failed, `waitAny` leaves the error to `wait`.
    if (this.call === "waitAny") runtime.wake(wait, tasks.indexOf(last!));
    else if (last?.makeError) runtime.wakeWithError(wait, last.makeError);
    else runtime.wake(wait, this.call === "wait" ? last!.value : tasks.map(({ value }) => value));
  }
}

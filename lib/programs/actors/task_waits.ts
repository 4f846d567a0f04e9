/** The waits for activities in the background. Giving one up leaves them going. */

import type { Reason } from "../runtime/reason.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { type Strand, type Wait, WaitState } from "../runtime/strand.ts";
import type { ActorActivity } from "./tasks.ts";
import { Watchlist } from "./watchlist.ts";

const MOST_DESCRIBED = 3;

/** A wait until all its tasks are done, or one has failed. */
export class TaskWait implements Reason {
  readonly wait: Wait;
  #missingCount = 0;

  constructor(
    private readonly runtime: Runtime,
    strand: Strand,
    readonly call: "wait" | "waitAll",
    private readonly tasks: readonly ActorActivity[],
    timeoutSeconds: number,
  ) {
    this.wait = runtime.block(strand, this, timeoutSeconds);
    const failed = tasks.find(({ makeError }) => makeError !== undefined);
    for (const task of failed ? [] : tasks) {
      if (task.isDone || task.watchers.includes(this)) continue;
      task.addWatcher(this);
      this.#missingCount++;
    }
    if (this.#missingCount === 0) this.#end(failed?.makeError);
  }

  describe(): string {
    return describeWait(this.call, this.tasks);
  }

  waitsFor(): readonly number[] {
    return peersOf(this.tasks);
  }

  cancel(): void {
    for (const task of this.tasks) task.removeWatcher(this);
  }

  onTaskDone({ makeError }: ActorActivity): void {
    if (--this.#missingCount > 0 && makeError === undefined) return;
    this.cancel();
    this.#end(makeError);
  }

  #end(makeError: (() => Error) | undefined): void {
    const { runtime, wait, tasks } = this;
    if (makeError) runtime.wakeWithError(wait, makeError);
    else {runtime.wake(
        wait,
        this.call === "wait" ? tasks[0]!.value : tasks.map(({ value }) => value),
      );}
  }
}

/**
 * Serves one `waitAny` after another, and goes on watching its tasks in between. As the position
 * tells which one has failed, it leaves the error to `wait`.
 */
export class AnyWait extends Watchlist<ActorActivity> implements Reason {
  readonly call = "waitAny";
  #wait: Wait | undefined = undefined;
  #doneCount = 0;

  constructor(private readonly runtime: Runtime) {
    super();
  }

  /** Whether its latest call has returned. Until then, its tasks must stay as they are. */
  get isFree(): boolean {
    return this.#wait === undefined || this.#wait.state === WaitState.Delivered;
  }

  block(strand: Strand, timeoutSeconds: number): Wait {
    const wait = this.#wait = this.runtime.block(strand, this, timeoutSeconds);
    if (this.#doneCount > 0) this.runtime.wake(wait, this.items.findIndex(({ isDone }) => isDone));
    return wait;
  }

  describe(): string {
    return describeWait(this.call, this.items);
  }

  waitsFor(): readonly number[] {
    return peersOf(this.items);
  }

  onTaskDone(task: ActorActivity): void {
    this.#doneCount++;
    const wait = this.#wait;
    if (wait?.state === WaitState.Pending) this.runtime.wake(wait, this.items.indexOf(task));
  }

  protected watch(task: ActorActivity): void {
    if (task.isDone) this.#doneCount++;
    else task.addWatcher(this);
  }

  protected unwatch(task: ActorActivity): void {
    if (task.isDone) this.#doneCount--;
    else task.removeWatcher(this);
  }
}

function describeWait(call: string, tasks: readonly ActorActivity[]): string {
  const pending = tasks.filter(({ isDone }) => !isDone),
    shown = pending.length > 0 ? pending : tasks;
  const named = shown.slice(0, MOST_DESCRIBED).map((task) => task.describe());
  return `${call}(${named.join(", ")}${shown.length > MOST_DESCRIBED ? ", ..." : ""})`;
}

function peersOf(tasks: readonly ActorActivity[]): number[] {
  return tasks.flatMap((task: ActorActivity & Reason) =>
    task.isDone ? [] : task.waitsFor?.() ?? []
  );
}

/** The handle that an actor's function is given. It checks each call, and passes it on. */

import { captureStack } from "../../sanitizer/mod.ts";
import type * as api from "../api.ts";
import { TransferError } from "../api.ts";
import { failureError, faultNear, programFault, whoAndWhen } from "../runtime/faults.ts";
import { BarrierState, join, SemaphoreState } from "./gates.ts";
import { LinkedQueue } from "../runtime/linked_queue.ts";
import { Party } from "./mailboxes.ts";
import { ConditionState, MutexState } from "./mutexes.ts";
import { never } from "../runtime/runtime.ts";
import { Handle, type Stage } from "./stage.ts";
import { Phase, Strand, type Wait } from "../runtime/strand.ts";
import { ActorActivity, Delay } from "./tasks.ts";
import { AnyWait, TaskWait } from "./task_waits.ts";

class Activity<Value> extends Handle<ActorActivity> implements api.Activity<Value> {
  get isDone(): boolean {
    return Handle.stateOf(this).isDone;
  }

  get value(): Value | undefined {
    return Handle.stateOf(this).value as Value | undefined;
  }
}

export class Actor extends Handle<Strand> implements api.Actor {
  readonly id: number;
  readonly name: string;
  readonly host: string;
  readonly #stage: Stage;
  readonly #strand: Strand;
  /** The actor's background activities that are not done. */
  #background: LinkedQueue<ActorActivity> | undefined = undefined;
  /** As many as it has had calls of `waitAny` under way at once. */
  #anyWaits: AnyWait[] | undefined = undefined;

  constructor(stage: Stage, strand: Strand) {
    super(stage, strand);
    this.id = strand.id;
    this.name = strand.name;
    this.host = strand.hostName;
    this.#stage = stage;
    this.#strand = strand;
    strand.onEnd = () => this.#end();
  }

  get isFinished(): boolean {
    return this.#strand.phase === Phase.Finished;
  }

  get result(): unknown {
    return this.#strand.result;
  }

  get failure(): api.FailureError | undefined {
    const { who, failure } = this.#strand;
    return failure && failureError(who, failure);
  }

  compute(flops: number): Promise<void> {
    if (!this.#enter("compute")) return never();
    return this.#blockOn(this.#computation("compute", flops), Infinity);
  }

  sleep(seconds: number): Promise<void> {
    if (!this.#enter("sleep")) return never();
    const { runtime, checks } = this.#stage;
    checks.amount("sleep", "seconds", seconds);
    return this.#blockOn(new Delay(runtime, this.#strand, "sleep").sleep(seconds), Infinity);
  }

  send(mailbox: string, value: unknown, bytes: number, options?: api.WaitOptions): Promise<void> {
    if (!this.#enter("send")) return never();
    const timeout = this.#stage.checks.timeout("send", options);
    return this.#blockOn(this.#sender("send", mailbox, value, bytes), timeout);
  }

  receive<Value>(mailbox: string, options?: api.WaitOptions): Promise<Value> {
    if (!this.#enter("receive")) return never();
    const timeout = this.#stage.checks.timeout("receive", options);
    return this.#blockOn(this.#party("receive", mailbox).receive(), timeout);
  }

  post(mailbox: string, value: unknown, bytes: number): void {
    this.#enter("post");
    this.#sender("post", mailbox, value, bytes).frames = this.#stage.runtime.framesIfCheap();
  }

  hasMail(mailbox: string): boolean {
    this.#enter("hasMail");
    return this.#stage.mailbox("hasMail", mailbox).hasMail;
  }

  startCompute(flops: number): api.Activity<void> {
    this.#enter("startCompute");
    return this.#inBackground(this.#computation("startCompute", flops));
  }

  startSend(mailbox: string, value: unknown, bytes: number): api.Activity<void> {
    this.#enter("startSend");
    return this.#inBackground(this.#sender("startSend", mailbox, value, bytes));
  }

  startReceive<Value>(mailbox: string): api.Activity<Value> {
    this.#enter("startReceive");
    return this.#inBackground(this.#party("startReceive", mailbox).receive());
  }

  wait<Value>(activity: api.Activity<Value>, options?: api.WaitOptions): Promise<Value> {
    return this.#waitFor("wait", [activity], options);
  }

  waitAny(activities: readonly api.Activity[], options?: api.WaitOptions): Promise<number> {
    const call = "waitAny";
    if (!this.#enter(call)) return never();
    const { runtime, checks } = this.#stage, timeout = checks.timeout(call, options);
    this.#checkList(call, activities);
    if (activities.length === 0) checks.wrong(call, "at least one activity", activities);
    let anyWait = this.#anyWaits?.find(({ isFree }) => isFree);
    if (anyWait === undefined) (this.#anyWaits ??= []).push(anyWait = new AnyWait(runtime));
    anyWait.update(activities, (activity) => this.#ownTask(call, activity));
    return promiseOf(anyWait.block(this.#strand, timeout));
  }

  waitAll<Value>(
    activities: readonly api.Activity<Value>[],
    options?: api.WaitOptions,
  ): Promise<Value[]> {
    return this.#waitFor("waitAll", activities, options);
  }

  cancel(activity: api.Activity): void {
    this.#enter("cancel");
    cancel(this.#ownTask("cancel", activity));
  }

  lock(mutex: api.Mutex): Promise<void> {
    if (!this.#enter("lock")) return never();
    const { runtime, mutexes } = this.#stage;
    const frames = runtime.affordsStack() ? captureStack() : undefined;
    return promiseOf(mutexes.lock(this.#strand, this.#mutex("lock", mutex), frames));
  }

  tryLock(mutex: api.Mutex): boolean {
    this.#enter("tryLock");
    return this.#stage.mutexes.tryLock(this.#strand, this.#mutex("tryLock", mutex));
  }

  unlock(mutex: api.Mutex): void {
    this.#enter("unlock");
    const { runtime, mutexes } = this.#stage;
    const frames = runtime.affordsStack() ? captureStack() : undefined;
    mutexes.unlock(this.#strand, this.#mutex("unlock", mutex), frames);
  }

  acquire(semaphore: api.Semaphore, options?: api.WaitOptions): Promise<void> {
    if (!this.#enter("acquire")) return never();
    const timeout = this.#stage.checks.timeout("acquire", options);
    return promiseOf(this.#semaphore("acquire", semaphore).acquire(this.#strand, timeout));
  }

  release(semaphore: api.Semaphore): void {
    this.#enter("release");
    this.#semaphore("release", semaphore).release();
  }

  waitOn(condition: api.Condition, mutex: api.Mutex, options?: api.WaitOptions): Promise<void> {
    if (!this.#enter("waitOn")) return never();
    return promiseOf(this.#stage.mutexes.waitOn(
      this.#strand,
      this.#condition("waitOn", condition),
      this.#mutex("waitOn", mutex),
      this.#stage.checks.timeout("waitOn", options),
    ));
  }

  notify(condition: api.Condition): void {
    this.#enter("notify");
    this.#stage.mutexes.notify(this.#condition("notify", condition));
  }

  notifyAll(condition: api.Condition): void {
    this.#enter("notifyAll");
    const state = this.#condition("notifyAll", condition);
    while (state.requests.length > 0) this.#stage.mutexes.notify(state);
  }

  arrive(barrier: api.Barrier): Promise<boolean> {
    if (!this.#enter("arrive")) return never();
    const state = this.#stage.open("arrive", "a barrier from sim.barrier", BarrierState, barrier);
    return promiseOf(state.arrive(this.#strand));
  }

  join<Result>(other: api.SpawnedActor<Result>, options?: api.WaitOptions): Promise<Result> {
    if (!this.#enter("join")) return never();
    const { runtime, checks } = this.#stage, timeout = checks.timeout("join", options);
    return promiseOf(join(runtime, this.#strand, this.#other("join", other), timeout));
  }

  kill(other: api.SpawnedActor): void {
    this.#enter("kill");
    this.#stage.runtime.kill(this.#other("kill", other));
  }

  #enter(call: string): boolean {
    return this.#stage.runtime.enter(this.#strand, call);
  }

  #computation(call: string, flops: number): Delay {
    const { runtime, checks } = this.#stage;
    return new Delay(runtime, this.#strand, call).compute(checks.amount(call, "flops", flops));
  }

  #party(call: string, mailbox: string): Party {
    return new Party(this.#stage.runtime, this.#strand, call, this.#stage.mailbox(call, mailbox));
  }

  #sender(call: string, mailbox: string, value: unknown, bytes: number): Party {
    const party = this.#party(call, mailbox);
    return party.send(value, this.#stage.checks.amount(call, "bytes, after the value,", bytes));
  }

  #blockOn<Value>(task: ActorActivity, timeoutSeconds: number): Promise<Value> {
    return promiseOf(task.wait = this.#stage.runtime.block(this.#strand, task, timeoutSeconds));
  }

  #inBackground<Value>(task: ActorActivity): Activity<Value> {
    this.#strand.onKill ??= () => this.#background!.toArray().forEach(cancel);
    task.runIn(this.#background ??= new LinkedQueue());
    task.frames = this.#stage.runtime.framesIfCheap();
    return new Activity(this.#stage, task);
  }

  #waitFor<Value>(
    call: TaskWait["call"],
    activities: readonly api.Activity[],
    options: api.WaitOptions | undefined,
  ): Promise<Value> {
    if (!this.#enter(call)) return never();
    const { runtime, checks } = this.#stage, timeout = checks.timeout(call, options);
    this.#checkList(call, activities);
    const tasks = Array.from(activities, (activity) => this.#ownTask(call, activity));
    return promiseOf(new TaskWait(runtime, this.#strand, call, tasks, timeout).wait);
  }

  #checkList(call: string, list: unknown): void {
    if (!Array.isArray(list)) this.#stage.checks.wrong(call, "an array of activities", list);
  }

  #ownTask(call: string, activity: unknown): ActorActivity {
    const expected = "what startCompute, startSend or startReceive returns";
    const task = this.#stage.open(call, expected, ActorActivity, activity),
      { runtime } = this.#stage;
    if (task.strand === this.#strand) return task;
    return runtime.fail(programFault(
      `The ${whoAndWhen(this.#strand, runtime.kernel.now)}, calls ${call} on ${task.describe()} ` +
        `of ${task.strand.who}: an activity belongs to the actor that started it`,
      captureStack(),
    ));
  }

  #mutex(call: string, mutex: api.Mutex): MutexState {
    return this.#stage.open(call, "a mutex from sim.mutex", MutexState, mutex);
  }

  #semaphore(call: string, semaphore: api.Semaphore): SemaphoreState {
    return this.#stage.open(call, "a semaphore from sim.semaphore", SemaphoreState, semaphore);
  }

  #condition(call: string, condition: api.Condition): ConditionState {
    return this.#stage.open(call, "a condition from sim.condition", ConditionState, condition);
  }

  #other(call: string, other: api.SpawnedActor): Strand {
    return this.#stage.open(call, "an actor from sim.spawn", Strand, other);
  }

  #end(): void {
    const strand = this.#strand, { runtime, mutexes } = this.#stage;
    for (const task of this.#background?.toArray() ?? []) {
      if (strand.wasKilled || task.isIdle) {
        cancel(task);
        continue;
      }
      throw faultNear(
        strand,
        `The ${whoAndWhen(strand, runtime.kernel.now)}, returns before its ${task.describe()} is ` +
          "done: wait for it or cancel it. To send without ever waiting, use post",
        task.frames,
      );
    }
    this.#anyWaits = undefined;
    mutexes.onEnd(strand);
  }
}

function promiseOf<Value>(wait: Wait): Promise<Value> {
  return wait.promise as Promise<Value>;
}

function cancel(task: ActorActivity): void {
  if (task.isDone) return;
  task.cancel();
  task.complete(undefined, () => new TransferError(`${task.describe()} was cancelled`));
}

/** Mutexes and condition variables. Who holds what is the sanitizer's knowledge. */

import { captureStack, type Frames, LockChecks, type Site } from "../../sanitizer/mod.ts";
import { LinkedQueue, type QueueNode } from "../runtime/linked_queue.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { Phase, type Strand, type Wait } from "../runtime/strand.ts";
import type { Reason } from "../runtime/reason.ts";

export class MutexState {
  readonly requests = new LinkedQueue<LockRequest>();

  constructor(readonly id: number, readonly name: string) {}
}

export class ConditionState {
  readonly requests = new LinkedQueue<LockRequest>();

  constructor(readonly name: string) {}
}

/** A `lock`, or a `waitOn`, which stands in its condition's line and then in the mutex's. */
class LockRequest implements Reason {
  wait!: Wait;
  queue: LinkedQueue<LockRequest> | undefined = undefined;
  node: QueueNode<LockRequest> | undefined = undefined;
  hasExpired = false;

  constructor(
    private readonly mutexes: Mutexes,
    readonly mutex: MutexState,
    readonly condition: ConditionState | undefined,
  ) {}

  get call(): string {
    return this.condition === undefined ? "lock" : "waitOn";
  }

  describe(): string {
    const names = [this.condition?.name ?? [], this.mutex.name].flat();
    return `${this.call}(${names.map((name) => JSON.stringify(name)).join(", ")})`;
  }

  enqueue(queue: LinkedQueue<LockRequest>): void {
    this.queue = queue;
    this.node = queue.push(this);
  }

  cancel(): void {
    this.queue!.remove(this.node!);
  }

  expire(): void {
    this.cancel();
    this.hasExpired = true;
    this.mutexes.seek(this);
  }

  revoke(): void {
    this.mutexes.unlockIfHeld(this.wait.strand, this.mutex);
  }

  waitsFor(): readonly number[] {
    return this.queue === this.mutex.requests ? [this.mutexes.checks.holderOf(this.mutex.id)!] : [];
  }

  explanation(): readonly Site[] {
    return this.queue === this.mutex.requests ? [this.mutexes.checks.lockSite(this.mutex.id)] : [];
  }
}

export class Mutexes {
  readonly checks: LockChecks;
  readonly #byId: MutexState[] = [];

  constructor(private readonly runtime: Runtime) {
    this.checks = new LockChecks(runtime.sanitizer);
  }

  create(name: string): MutexState {
    const { runtime } = this, creation = runtime.momentOf(runtime.turns.current, captureStack());
    const mutex = new MutexState(this.checks.create(name, creation), name);
    return this.#byId[mutex.id] = mutex;
  }

  lock(strand: Strand, mutex: MutexState, frames: Frames | undefined): Wait {
    const request = new LockRequest(this, mutex, undefined);
    const wait = request.wait = this.runtime.block(strand, request, Infinity, frames);
    const isMisuse = this.#holds(strand, mutex);
    if (this.#request(mutex, strand, frames ?? (isMisuse ? captureStack() : undefined))) {
      this.seek(request);
    } else this.runtime.wake(wait);
    return wait;
  }

  tryLock(strand: Strand, mutex: MutexState): boolean {
    if (this.checks.holderOf(mutex.id) !== undefined) return false;
    const moment = this.runtime.momentOf(strand, this.runtime.framesIfCheap());
    this.checks.acquire(mutex.id, strand.id, moment);
    return true;
  }

  unlock(strand: Strand, mutex: MutexState, frames: Frames | undefined): void {
    if (this.#holds(strand, mutex)) this.#release(strand, mutex, frames);
    // Killed inside `waitOn`, it reaches the `unlock` of its `finally` block without the mutex.
    else if (strand.phase !== Phase.Unwinding) this.#release(strand, mutex, captureStack());
  }

  unlockIfHeld(strand: Strand, mutex: MutexState): void {
    if (this.#holds(strand, mutex)) this.#release(strand, mutex, undefined);
  }

  waitOn(strand: Strand, condition: ConditionState, mutex: MutexState, timeout: number): Wait {
    const frames = this.runtime.framesIfCheap();
    this.unlock(strand, mutex, frames);
    const request = new LockRequest(this, mutex, condition);
    request.enqueue(condition.requests);
    return request.wait = this.runtime.block(strand, request, timeout, frames);
  }

  notify(condition: ConditionState): void {
    const request = condition.requests.shift();
    if (request === undefined) return;
    request.wait.cancelTimeout?.();
    this.seek(request);
  }

  /** Gives the request its mutex, now or in its turn. */
  seek(request: LockRequest): void {
    const { mutex, wait } = request;
    if (request.condition && !this.#request(mutex, wait.strand, wait.frames)) this.#wake(request);
    else if (this.checks.holderOf(mutex.id) === undefined) this.#grant(request);
    else request.enqueue(mutex.requests);
  }

  /** A daemon that is killed at the end of the run keeps nobody waiting. */
  onEnd(strand: Strand): void {
    const { runtime } = this;
    if (strand.isDaemon && runtime.isWindingUp) return;
    const freed = this.checks.end(strand.id, runtime.momentOf(strand, undefined));
    for (const id of freed) this.#passOn(this.#byId[id]!);
  }

  #holds(strand: Strand, mutex: MutexState): boolean {
    return this.checks.holderOf(mutex.id) === strand.id;
  }

  #request(mutex: MutexState, strand: Strand, frames: Frames | undefined): boolean {
    try {
      return this.checks.request(mutex.id, strand.id, this.runtime.momentOf(strand, frames));
    } catch (error) {
      this.runtime.fail(error);
    }
  }

  #release(strand: Strand, mutex: MutexState, frames: Frames | undefined): void {
    const moment = this.runtime.momentOf(strand, frames);
    try {
      if (this.checks.release(mutex.id, strand.id, moment)) this.#passOn(mutex);
    } catch (error) {
      this.runtime.fail(error);
    }
  }

  #passOn(mutex: MutexState): void {
    const next = mutex.requests.shift();
    if (next !== undefined) this.#grant(next);
  }

  #grant(request: LockRequest): void {
    const { strand, frames } = request.wait;
    this.checks.acquire(request.mutex.id, strand.id, this.runtime.momentOf(strand, frames));
    this.#wake(request);
  }

  #wake({ wait, hasExpired }: LockRequest): void {
    if (hasExpired) this.runtime.timeOut(wait);
    else this.runtime.wake(wait);
  }
}

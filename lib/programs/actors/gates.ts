/** Waits that stand in one plain line: semaphores, barriers and joins. */

import { LinkedQueue, type QueueNode } from "../runtime/linked_queue.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { Phase, type Strand, type Wait } from "../runtime/strand.ts";
import type { Reason } from "../runtime/reason.ts";

interface Gate {
  readonly name: string;
  /** Takes back what a killed strand was granted. */
  revoke?(): void;
}

class GateWait implements Reason {
  #queue: LinkedQueue<Wait> | undefined = undefined;
  #node: QueueNode<Wait> | undefined = undefined;

  constructor(readonly call: string, private readonly gate: Gate, private readonly awaited = -1) {}

  describe(): string {
    return `${this.call}(${JSON.stringify(this.gate.name)})`;
  }

  enqueue(queue: LinkedQueue<Wait>, wait: Wait): void {
    this.#queue = queue;
    this.#node = queue.push(wait);
  }

  cancel(): void {
    this.#queue!.remove(this.#node!);
  }

  revoke(): void {
    this.gate.revoke?.();
  }

  waitsFor(): readonly number[] {
    return this.awaited < 0 ? [] : [this.awaited];
  }
}

export class SemaphoreState {
  readonly #waits = new LinkedQueue<Wait>();

  constructor(private readonly runtime: Runtime, readonly name: string, public permits: number) {}

  acquire(strand: Strand, timeoutSeconds: number): Wait {
    // A wait that has timed out was granted nothing.
    const revoke = () => void (wait.makeError === undefined && this.release());
    const reason = new GateWait("acquire", { name: this.name, revoke });
    const wait: Wait = this.runtime.block(strand, reason, timeoutSeconds);
    if (this.permits === 0) reason.enqueue(this.#waits, wait);
    else {
      this.permits--;
      this.runtime.wake(wait);
    }
    return wait;
  }

  release(): void {
    const next = this.#waits.shift();
    if (next === undefined) this.permits++;
    else this.runtime.wake(next);
  }
}

export class BarrierState {
  readonly #waits = new LinkedQueue<Wait>();

  constructor(
    private readonly runtime: Runtime,
    readonly name: string,
    readonly actorCount: number,
  ) {}

  arrive(strand: Strand): Wait {
    const { runtime } = this, waits = this.#waits;
    const reason = new GateWait("arrive", this), wait = runtime.block(strand, reason);
    if (waits.length + 1 < this.actorCount) reason.enqueue(waits, wait);
    else {
      while (waits.length > 0) runtime.wake(waits.shift()!, false);
      runtime.wake(wait, true);
    }
    return wait;
  }
}

export function join(runtime: Runtime, strand: Strand, other: Strand, timeout: number): Wait {
  const reason = new GateWait("join", other, other.id);
  const wait = runtime.block(strand, reason, timeout);
  if (other.phase === Phase.Finished) runtime.wake(wait, other.result);
  else reason.enqueue(other.joiners ??= new LinkedQueue(), wait);
  return wait;
}

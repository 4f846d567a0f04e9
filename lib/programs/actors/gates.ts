/** Waits that stand in one plain line: semaphores, barriers and joins. */

import { Line, type Spot } from "../runtime/linked_queue.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { Phase, type Strand } from "../runtime/strand.ts";
import type { Reason, Wait } from "../runtime/wait.ts";

interface Gate {
  readonly name: string;
  /** Takes back what a killed strand was granted. */
  revoke?(): void;
}

class GateWait implements Reason {
  #line: Line<Wait> | undefined = undefined;
  #spot: Spot<Wait> | undefined = undefined;

  constructor(readonly call: string, private readonly gate: Gate, private readonly awaited = -1) {}

  describe(): string {
    return `${this.call}(${JSON.stringify(this.gate.name)})`;
  }

  standIn(line: Line<Wait>, wait: Wait): void {
    this.#line = line;
    this.#spot = line.push(wait);
  }

  cancel(): void {
    this.#line!.remove(this.#spot!);
  }

  revoke(): void {
    this.gate.revoke?.();
  }

  waitsFor(): readonly number[] {
    return this.awaited < 0 ? [] : [this.awaited];
  }
}

export class SemaphoreState {
  readonly #waits = new Line<Wait>();

  constructor(private readonly runtime: Runtime, readonly name: string, public permits: number) {}

  acquire(strand: Strand, timeoutSeconds: number): Wait {
    // A wait that has timed out was granted nothing.
    const revoke = () => void (wait.makeError === undefined && this.release());
    const reason = new GateWait("acquire", { name: this.name, revoke });
    const wait: Wait = this.runtime.block(strand, reason, timeoutSeconds);
    if (this.permits === 0) reason.standIn(this.#waits, wait);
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
  readonly #waits = new Line<Wait>();

  constructor(
    private readonly runtime: Runtime,
    readonly name: string,
    readonly actorCount: number,
  ) {}

  arrive(strand: Strand): Wait {
    const { runtime } = this, waits = this.#waits;
    const reason = new GateWait("arrive", this), wait = runtime.block(strand, reason);
    if (waits.length + 1 < this.actorCount) reason.standIn(waits, wait);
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
  else reason.standIn(other.joiners ??= new Line(), wait);
  return wait;
}

/** Lets one strand run at a time, until it blocks. */

import process from "node:process";
import type { Kernel, Listener, ListenerId } from "../../kernel/mod.ts";
import type { Generator } from "../../base/mod.ts";
import { LinkedQueue } from "./linked_queue.ts";
import type { Strand } from "./strand.ts";

interface Turn {
  readonly strand: Strand;
}

interface Players<Kind extends Turn> {
  /** Sets the strand's code going. False if the turn has become void. */
  begin(turn: Kind): boolean;
  /** The strand's code has gone as far as it can. What this throws ends the run. */
  end(strand: Strand): void;
}

const EVENTS_PER_SLICE = 2048;

/**
 * Each turn is one event. It is over when the microtask queue is empty, however many helpers the
 * code awaits through, and a tick asked for from inside a microtask comes exactly then. The kernel
 * is paused meanwhile.
 */
export class Turns<Kind extends Turn> implements Listener {
  /** The strand whose code may run. */
  current: Strand | undefined = undefined;

  readonly #listener: ListenerId;
  readonly #inOrder = new LinkedQueue<Kind>();
  /** Stands in for `#inOrder` under a shuffle. */
  readonly #inAnyOrder: Kind[] = [];
  readonly #resolved = Promise.resolve();
  #attention: Int32Array | undefined = undefined;
  #slice: PromiseWithResolvers<void> | undefined = undefined;
  #lastEventOfSlice = 0;

  constructor(
    private readonly kernel: Kernel,
    private readonly players: Players<Kind>,
    private readonly shuffle: Generator | undefined,
  ) {
    this.#listener = kernel.addListener(this);
  }

  /** From now on a pause covers many events, though none once `attention[0]` is set. */
  runAhead(attention: Int32Array): void {
    this.#attention = attention;
  }

  /** The turn comes at this instant. */
  add(turn: Kind): void {
    if (this.shuffle === undefined) this.#inOrder.push(turn);
    else this.#inAnyOrder.push(turn);
    this.kernel.post(this.#listener, turn.strand.id);
  }

  onEvent(): void {
    const turn = this.shuffle === undefined ? this.#inOrder.shift()! : this.#draw(this.shuffle);
    this.current = turn.strand;
    if (!this.players.begin(turn)) return this.current = undefined;
    if (this.#slice === undefined) {
      this.#slice = Promise.withResolvers();
      this.#lastEventOfSlice = this.kernel.eventCount + EVENTS_PER_SLICE;
    }
    this.kernel.outside = this.#slice.promise;
    this.#resolved.then(this.#askForTick);
  }

  describeEvent(strandId: number): string {
    return this.shuffle ? "one of the ready actors runs" : `actor ${strandId} runs`;
  }

  #draw(shuffle: Generator): Kind {
    const turns = this.#inAnyOrder, index = shuffle.below(turns.length), turn = turns[index]!;
    turns[index] = turns.at(-1)!;
    turns.pop();
    return turn;
  }

  readonly #askForTick = () => process.nextTick(this.#endTurn);

  readonly #endTurn = () => {
    const { kernel } = this, slice = this.#slice!;
    try {
      this.players.end(this.current!);
      this.current = kernel.outside = undefined;
      if (this.#attention?.[0] === 0) kernel.run(this.#lastEventOfSlice);
      if (kernel.outside !== undefined) return;
      // Signals, a debugger and rejections that nobody handles all need a turn of the event loop.
      setImmediate(slice.resolve);
    } catch (error) {
      this.current = undefined;
      slice.reject(error);
    }
    this.#slice = undefined;
  };
}

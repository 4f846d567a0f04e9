import type { Variables } from "../../solver/mod.ts";

/** Enough for the neighbours of a grid and of a few trees. */
const PAIRS_PER_HOST = 16;
const LEAST_PAIRS = 512;
const MOST_PAIRS = 1 << 15;
/** A full table is emptied once it has turned away this many times as many pairs as it holds. */
const REFUSALS_PER_PAIR = 16;

const enum Slot {
  Pair,
  Variable,
  Latency,
  Size,
}

/**
 * A solver variable for each of some pairs of hosts, so that their next message needs no routing and
 * no new variable. Its size is fixed, so memory does not grow with a run.
 */
export class KeptFlows {
  /** Of the route of the pair last found. */
  latencySeconds = NaN;

  readonly #variables: Variables;
  readonly #hostCount: number;
  /** Open addressing, at most half full. Pages never touched cost no memory. */
  readonly #slots: Float64Array;
  readonly #hashShift: number;
  readonly #capacity: number;
  #pairCount = 0;
  #refusalCount = 0;

  constructor(variables: Variables, hostCount: number) {
    const wanted = Math.min(Math.max(PAIRS_PER_HOST * hostCount, LEAST_PAIRS), MOST_PAIRS);
    const bits = Math.ceil(Math.log2(wanted)) + 1;
    this.#variables = variables;
    this.#hostCount = hostCount;
    this.#slots = new Float64Array(Slot.Size << bits);
    this.#hashShift = 32 - bits;
    this.#capacity = 1 << bits - 1;
  }

  /** The pair's variable, or 0. */
  find(source: number, destination: number): number {
    const slot = this.#slotOf(source, destination);
    this.latencySeconds = this.#slots[slot + Slot.Latency]!;
    return this.#slots[slot + Slot.Variable]! | 0;
  }

  /** Keeps the variable of a pair that has none, if there is room. */
  offer(source: number, destination: number, variable: number, latencySeconds: number): void {
    if (this.#pairCount === this.#capacity) {
      // Replacing one pair at a time would keep none long enough, in a cycle longer than the table.
      if (++this.#refusalCount < REFUSALS_PER_PAIR * this.#capacity) return;
      this.#forgetAll();
    }
    const slots = this.#slots, slot = this.#slotOf(source, destination);
    slots[slot + Slot.Pair] = source * this.#hostCount + destination + 1;
    slots[slot + Slot.Variable] = variable;
    slots[slot + Slot.Latency] = latencySeconds;
    this.#variables.keep(variable);
    this.#pairCount++;
  }

  /** The pair's slot, or the empty one that it would get. */
  #slotOf(source: number, destination: number): number {
    const slots = this.#slots, pair = source * this.#hostCount + destination + 1;
    const hash = Math.imul(Math.imul(source, 0x2545f491) ^ destination, 0x9e3779b1);
    let slot = Slot.Size * (hash >>> this.#hashShift);
    while (slots[slot + Slot.Pair] !== pair && slots[slot + Slot.Pair] !== 0) {
      slot = slot === 0 ? slots.length - Slot.Size : slot - Slot.Size;
    }
    return slot;
  }

  #forgetAll(): void {
    const slots = this.#slots;
    for (let slot = 0; slot < slots.length; slot += Slot.Size) {
      if (slots[slot + Slot.Pair] !== 0) this.#variables.forget(slots[slot + Slot.Variable]! | 0);
    }
    slots.fill(0);
    this.#pairCount = this.#refusalCount = 0;
  }
}

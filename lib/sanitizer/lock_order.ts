/** Which mutex has been locked under which. A cycle is a deadlock that some timing would bring. */

import type { Moment } from "./report.ts";

/** `inner` was asked for while `outer` was held. */
export interface Nesting {
  readonly outer: number;
  readonly inner: number;
  readonly outerLock: Moment;
  readonly innerLock: Moment;
  /** The other mutexes held every time. Two nestings under one gate never run at once. */
  readonly gates: readonly number[];
}

export class LockOrder {
  /** The nested locks seen so far, by outer mutex and then by inner one. */
  readonly #nestings = new Map<number, Map<number, Nesting>>();
  readonly #inners = new Set<number>();

  /** Returns the cycle that this nesting closes, itself first. `held` includes `outer`. */
  add(
    outer: number,
    inner: number,
    held: readonly number[],
    outerLock: Moment,
    innerLock: Moment,
  ): Nesting[] | undefined {
    let under = this.#nestings.get(outer);
    if (under === undefined) this.#nestings.set(outer, under = new Map());
    const known = under.get(inner);
    if (known?.gates.every((gate) => held.includes(gate))) return undefined;
    const gates = (known?.gates ?? held).filter((gate) => gate !== outer && held.includes(gate));
    const nesting = { outer, inner, outerLock, innerLock, gates };
    under.set(inner, nesting);
    this.#inners.add(inner);
    return this.#inners.has(outer) ? this.#shortestCycle(nesting) : undefined;
  }

  #shortestCycle(first: Nesting): Nesting[] | undefined {
    // A map's iterator also visits what is added meanwhile, so this is a search by breadth.
    const arrivals = new Map([[first.inner, first]]);
    for (const mutex of arrivals.keys()) {
      for (const next of this.#nestings.get(mutex)?.values() ?? []) {
        if (arrivals.has(next.inner)) continue;
        if (next.gates.some((gate) => first.gates.includes(gate))) continue;
        arrivals.set(next.inner, next);
        if (next.inner !== first.outer) continue;
        const cycle = [next];
        while (cycle.at(-1) !== first) cycle.push(arrivals.get(cycle.at(-1)!.outer)!);
        return cycle.reverse();
      }
    }
    return undefined;
  }
}

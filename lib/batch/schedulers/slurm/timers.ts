import { MinHeap } from "../../../base/mod.ts";
import { toSixDecimals } from "../dates.ts";

/** Things to do at later dates. Those of one date are done in the order in which they were set. */
export class Timers {
  readonly #dates = new MinHeap();
  readonly #actions: (() => void)[] = [];
  readonly #freeIds: number[] = [];

  /** Infinite if there is none. */
  get nextDate(): number {
    return this.#dates.firstKey;
  }

  set(date: number, action: () => void): void {
    if (date === Infinity) return;
    const id = this.#freeIds.pop() ?? this.#actions.length;
    this.#actions[id] = action;
    // A scheduler sees rounded dates, and must see this one come.
    this.#dates.set(id, toSixDecimals(date));
  }

  /** Makes a date due, with nothing to do but to look at the queue again. */
  mark(date: number): void {
    this.set(date, () => {});
  }

  /** Returns whether any was due. */
  fire(now: number): boolean {
    const isAnyDue = this.nextDate <= now;
    while (this.nextDate <= now) {
      const id = this.#dates.pop(), action = this.#actions[id]!;
      this.#freeIds.push(id);
      action();
    }
    return isAnyDue;
  }
}

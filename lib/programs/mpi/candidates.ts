/** The requests that a rank's `waitAny` chooses among. */

import type { Application } from "../../mpi/mod.ts";
import { Watchlist } from "../actors/watchlist.ts";
import type { Operation } from "./operation.ts";

/** They stay marked in the engine from one call to the next. */
export class Candidates extends Watchlist<Operation> {
  /** How many positions each holds, for those that no wait has taken. */
  readonly #liveCounts = new Map<Operation, number>();
  /** The complete ones among those, in the order of their completion if `#isSorted`. */
  #done = new Set<Operation>();
  #isSorted = true;
  #latestCompletion = 0;

  constructor(private readonly application: Application) {
    super();
  }

  /** How many different ones no wait has taken. */
  get liveCount(): number {
    return this.#liveCounts.size;
  }

  /** Of those that no wait has taken, the one that completed first. */
  firstDone(): Operation | undefined {
    if (!this.#isSorted) {
      this.#done = new Set([...this.#done].sort((one, other) => one.completion - other.completion));
      this.#isSorted = true;
    }
    return this.#done.values().next().value;
  }

  /** To be called as any operation of the rank completes. */
  noteComplete(operation: Operation): void {
    if (!this.#liveCounts.has(operation)) return;
    this.#done.add(operation);
    if (operation.completion < this.#latestCompletion) this.#isSorted = false;
    else this.#latestCompletion = operation.completion;
  }

  /** To be called as any operation of the rank is taken. */
  forget(operation: Operation): void {
    this.#liveCounts.delete(operation);
    this.#done.delete(operation);
  }

  protected watch(operation: Operation): void {
    if (operation.taking !== undefined) return;
    const count = this.#liveCounts.get(operation) ?? 0;
    this.#liveCounts.set(operation, count + 1);
    if (count > 0) return;
    this.application.mark(operation.request!, true);
    if (operation.completion > 0) this.noteComplete(operation);
  }

  protected unwatch(operation: Operation): void {
    const count = this.#liveCounts.get(operation);
    if (count === undefined) return;
    if (count > 1) return void this.#liveCounts.set(operation, count - 1);
    this.application.mark(operation.request!, false);
    this.forget(operation);
  }
}

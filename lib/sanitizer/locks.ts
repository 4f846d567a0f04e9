/** Who holds which mutex, and the misuse of one. Mutexes and actors are only numbers here. */

import { shortened } from "./lists.ts";
import { LockOrder, type Nesting } from "./lock_order.ts";
import type { Finding, Moment, Site } from "./report.ts";
import type { Sanitizer } from "./sanitizer.ts";

const MOST_NESTINGS_SHOWN = 6;

interface MutexState {
  readonly label: string;
  readonly creation: Moment;
  holder: number | undefined;
  /** Above one only where locking twice is suppressed. */
  depth: number;
  lastLock: Moment | undefined;
  lastUnlock: Moment | undefined;
}

/** Checks the use of mutexes. A misuse throws a `SanitizerError`, unless it is suppressed. */
export class LockChecks {
  readonly #mutexes: MutexState[] = [];
  /** The mutexes that each actor holds, oldest first. */
  readonly #held = new Map<number, number[]>();
  readonly #order: LockOrder | undefined;

  constructor(private readonly sanitizer: Sanitizer) {
    const checksOrder = sanitizer.isThorough && sanitizer.wants("lock-order-inversion");
    this.#order = checksOrder ? new LockOrder() : undefined;
  }

  /** Returns the new mutex's number. They count from 0. */
  create(name: string, creation: Moment): number {
    return this.#mutexes.push({
      label: `mutex ${JSON.stringify(name)}`,
      creation,
      holder: undefined,
      depth: 0,
      lastLock: undefined,
      lastUnlock: undefined,
    }) - 1;
  }

  /**
   * Call it before a lock that may block, and not for a mere try. Returns false if the actor holds
   * the mutex already: it then goes on at once, with no call of `acquire`, and owes one more unlock.
   */
  request(mutex: number, actor: number, moment: Moment): boolean {
    const state = this.#mutexes[mutex]!;
    if (state.holder === actor) {
      this.sanitizer.report({
        name: "double-lock",
        detail: `${moment.who} would wait for itself: ${state.label} is not recursive`,
        operation: { ...moment, what: `locks ${state.label} again` },
        earlier: [this.lockSite(mutex)],
        created: this.creationSite(mutex),
      });
      state.depth++;
      return false;
    }
    const held = this.#order && this.#held.get(actor);
    if (held === undefined) return true;
    for (const outer of held) {
      const cycle = this.#order!.add(outer, mutex, held, this.#mutexes[outer]!.lastLock!, moment);
      if (cycle !== undefined) this.sanitizer.report(this.#inversion(cycle));
    }
    return true;
  }

  /** The actor gets the mutex, which is free. */
  acquire(mutex: number, actor: number, moment: Moment): void {
    const state = this.#mutexes[mutex]!, held = this.#held.get(actor);
    state.holder = actor;
    state.depth = 1;
    state.lastLock = moment;
    if (held === undefined) this.#held.set(actor, [mutex]);
    else held.push(mutex);
  }

  /** Returns whether the mutex has just become free, so that a waiter may have it. */
  release(mutex: number, actor: number, moment: Moment): boolean {
    const state = this.#mutexes[mutex]!;
    if (state.holder !== actor) this.sanitizer.report(this.#badUnlock(mutex, actor, moment));
    if (state.holder === undefined || --state.depth > 0) return false;
    const held = this.#held.get(state.holder)!;
    if (held.at(-1) === mutex) held.pop();
    else held.splice(held.indexOf(mutex), 1);
    state.holder = undefined;
    state.lastUnlock = moment;
    return true;
  }

  /** The actor ends. Returns the mutexes that it held, which are now free. */
  end(actor: number, moment: Moment): readonly number[] {
    const held = this.#held.get(actor) ?? [];
    if (held.length > 0) {
      const labels = this.#labels(held);
      this.sanitizer.report({
        name: "end-holding-lock",
        detail: `Nobody else can ever have ${labels}`,
        operation: { ...moment, what: `ends while holding ${labels}` },
        earlier: held.map((mutex) => this.lockSite(mutex)),
        created: held.map((mutex) => this.creationSite(mutex)),
      });
    }
    for (const mutex of held) {
      Object.assign(this.#mutexes[mutex]!, { holder: undefined, depth: 0, lastUnlock: moment });
    }
    this.#held.delete(actor);
    return held;
  }

  holderOf(mutex: number): number | undefined {
    return this.#mutexes[mutex]!.holder;
  }

  /** Where a mutex that is held was locked. */
  lockSite(mutex: number): Site {
    const { lastLock, label } = this.#mutexes[mutex]!;
    return { ...lastLock!, what: `previously locked ${label}` };
  }

  creationSite(mutex: number): Site {
    const { creation, label } = this.#mutexes[mutex]!;
    return { ...creation, what: `created ${label}` };
  }

  #labels(mutexes: readonly number[]): string {
    return mutexes.map((mutex) => this.#mutexes[mutex]!.label).join(", ");
  }

  #badUnlock(mutex: number, actor: number, moment: Moment): Finding {
    const { label, holder, lastLock, lastUnlock } = this.#mutexes[mutex]!;
    const held = this.#held.get(actor) ?? [];
    const instead = `${moment.who} holds ${this.#labels(held) || "no mutex"}`;
    const operation = { ...moment, what: `unlocks ${label}` }, created = this.creationSite(mutex);
    if (holder !== undefined) {
      const detail = `${label} is held by ${lastLock!.who}; ${instead}`;
      const earlier = [this.lockSite(mutex)];
      return { name: "unlock-by-other", detail, operation, earlier, created };
    }
    const detail = `${label} ${lastUnlock ? "is not locked" : "was never locked"}; ${instead}`;
    const earlier = lastUnlock && [{ ...lastUnlock, what: `previously unlocked ${label}` }];
    return { name: "unlock-unlocked", detail, operation, earlier, created };
  }

  #inversion(cycle: readonly Nesting[]): Finding {
    const labelOf = (mutex: number) => this.#mutexes[mutex]!.label;
    const labels = cycle.map(({ outer }) => labelOf(outer));
    const shown = cycle.slice(0, MOST_NESTINGS_SHOWN);
    const [operation, ...earlier] = shown.flatMap((nesting, index): Site[] => {
      const outer = labelOf(nesting.outer), verb = index === 0 ? "locks" : "previously locked";
      return [
        { ...nesting.innerLock, what: `${verb} ${labelOf(nesting.inner)} while holding ${outer}` },
        { ...nesting.outerLock, what: `had locked ${outer}` },
      ];
    });
    return {
      name: "lock-order-inversion",
      detail: `cycle in the order of locking: ${[...shortened(labels), labels[0]].join(" -> ")}`,
      operation: operation!,
      earlier,
      created: shown.map(({ outer }) => this.creationSite(outer)),
    };
  }
}

import type { Core } from "./core.ts";
import type { ClockHost, EventHost } from "./hosts.ts";
import type { CoreInstance } from "./instance.ts";

/** The core of one simulation, as its hosts hold it. */
export class SimulationCore {
  readonly calls: CoreInstance["calls"];
  /** The first argument of most calls. */
  readonly root: Core;

  /** @param clock What dates the activities, if the core's own clock does not. */
  constructor(
    readonly instance: CoreInstance,
    precisionSeconds: number,
    events: EventHost,
    clock: ClockHost | undefined,
  ) {
    this.calls = instance.calls;
    const sharedClock = clock === undefined ? null : instance.share(clock);
    this.root = instance.calls.createCore(precisionSeconds, instance.share(events), sharedClock);
  }

  /** The answer of a call named `list…`, given what that returned and the names of its columns. */
  rows<Name extends string>(length: number, columns: readonly Name[]): Record<Name, number>[] {
    const rows: Record<Name, number>[] = [];
    if (length === 0) return rows;
    const answer = this.instance.reals(this.calls.answerOf(this.root));
    for (let at = 0; at < length;) {
      const row = {} as Record<Name, number>;
      for (const name of columns) row[name] = answer[at++]!;
      rows.push(row);
    }
    return rows;
  }
}

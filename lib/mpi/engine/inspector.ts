/** Looks at the ranks and requests of an application, which the core holds. */

import type { CoreApplication, SimulationCore } from "../../core/mod.ts";

const RANK_COLUMNS = [
  "stage",
  "kind",
  "line",
  "activity",
  "computingSeconds",
  "sleepingSeconds",
  "missedWaitCount",
] as const;

const REQUEST_COLUMNS = [
  "id",
  "flags",
  "owner",
  "peer",
  "source",
  "destination",
  "tag",
  "context",
  "sizeBytes",
  "elementBytes",
  "line",
  "date",
] as const;

/** A copy of the fields that have these names in the core's `Rank`. */
export type RankRow = Readonly<Record<typeof RANK_COLUMNS[number], number>>;
/** A copy of the fields that have these names in the core's `Request`. */
export type RequestRow = Readonly<Record<typeof REQUEST_COLUMNS[number], number>>;

export class Inspector {
  constructor(
    private readonly core: SimulationCore,
    private readonly application: CoreApplication,
  ) {}

  rank(rank: number): RankRow {
    const { core } = this;
    return core.rows(core.calls.listRank(core.root, this.application, rank), RANK_COLUMNS)[0]!;
  }

  request(id: number): RequestRow {
    return this.#requests("listRequest", id)[0]!;
  }

  /** The requests that have all of these flags, oldest first. It takes time in the size of the pool. */
  requestsWith(flags: number): RequestRow[] {
    return this.#requests("listRequestsWith", flags);
  }

  /** The requests that a rank's later actions may wait for, in the order of posting. */
  pendingRequests(rank: number): RequestRow[] {
    return this.#requests("listPendingRequests", rank);
  }

  /** The incomplete requests that a rank is blocked on. */
  awaitedRequests(rank: number): RequestRow[] {
    return this.#requests("listAwaitedRequests", rank);
  }

  #requests(
    call: "listRequest" | "listRequestsWith" | "listPendingRequests" | "listAwaitedRequests",
    subject: number,
  ): RequestRow[] {
    const { core } = this;
    return core.rows(core.calls[call](core.root, this.application, subject), REQUEST_COLUMNS);
  }
}

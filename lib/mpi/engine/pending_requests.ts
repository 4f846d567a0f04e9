/** The requests that each rank has posted without blocking, for the waits that will take them. */

import { invariant } from "../../base/mod.ts";
import type { RequestName } from "../action.ts";
import { KeyedQueues } from "./keyed_queues.ts";
import { LinkedLists } from "./linked_lists.ts";
import type { Rank } from "./rank.ts";
import { type Request, RequestFlag, type Requests, Scope } from "./requests.ts";

/** Each rank's lists of the program's complete requests. */
const enum Done {
  Complete,
  Spent,
  ListCount,
}

/** A trace need not wait for what it has tested, so only the latest such requests are kept. */
const MOST_SPENT_PER_RANK = 1024;

/**
 * A trace does not say whether a recorded `test` succeeded, and may go on to wait for the request.
 * So one that a test completes stays here, "spent", for the next wait or test that names it.
 */
export class PendingRequests {
  readonly #ranks: readonly Rank[];
  readonly #requests: Requests;
  /** A request enters only once a named wait has passed over it: waits in order cost no hashing. */
  readonly #index = new KeyedQueues();
  /** Absent until a test or a wait for any needs it. */
  #done: LinkedLists | undefined = undefined;

  constructor(ranks: readonly Rank[], requests: Requests) {
    this.#ranks = ranks;
    this.#requests = requests;
  }

  /** To the list of its scope. */
  add(rank: Rank, request: Request): void {
    if (request.scope === Scope.Call) return rank.callRequests.push(request);
    rank.programRequests.push(request);
    rank.firstFresh ??= request;
    rank.liveCount++;
  }

  /** To be called as each request of the program's scope completes. */
  noteComplete(rank: Rank, request: Request): void {
    this.#requests.stamp(request);
    this.#done?.push(rank.id * Done.ListCount + Done.Complete, request.row);
  }

  /** Forgets a complete request. */
  remove(rank: Rank, request: Request): void {
    if (request.scope === Scope.Call) return rank.callRequests.remove(request);
    this.#unlist(rank, request);
    this.#done?.remove(request.row);
    if (!request.has(RequestFlag.Spent)) rank.liveCount--;
  }

  /** The others follow it by `next`, in the order of posting. */
  oldest(rank: Rank, scope: Scope): Request | undefined {
    return (scope === Scope.Call ? rank.callRequests : rank.programRequests).first;
  }

  /** Of the program's requests that are not spent, the one that completed first. */
  firstComplete(rank: Rank): Request | undefined {
    const row = this.#doneLists().first(rank.id * Done.ListCount + Done.Complete);
    return row === 0 ? undefined : this.#requests.all[row];
  }

  /** The program's oldest request that was posted with these very values. */
  find(rank: Rank, source: number, destination: number, tag: number): Request | undefined {
    const index = this.#index, indexed = index.first(rank.id, source, destination, tag);
    if (indexed !== 0) return this.#requests.all[indexed];
    for (let fresh; (fresh = rank.firstFresh) !== undefined; rank.firstFresh = fresh.next) {
      if (fresh.source === source && fresh.destination === destination && fresh.tag === tag) break;
      fresh.flags |= RequestFlag.Indexed;
      index.push(fresh.row, rank.id, fresh.source, fresh.destination, fresh.tag);
    }
    return rank.firstFresh;
  }

  /** The program's requests, oldest first, but for the newest of its name for each of `spared`. */
  allBut(rank: Rank, spared: readonly RequestName[]): Request[] {
    const nameOf = ({ source, destination, tag }: RequestName) => `${source} ${destination} ${tag}`;
    const byName = Map.groupBy(spared, nameOf), others: Request[] = [];
    for (let request = rank.programRequests.last; request; request = request.previous) {
      if (byName.get(nameOf(request))?.pop() === undefined) others.push(request);
    }
    return others.reverse();
  }

  /** The current call's oldest request with that peer. */
  findInCall(rank: Rank, peer: number): Request {
    let request = rank.callRequests.first;
    while (request !== undefined && request.peer !== peer) request = request.next;
    invariant(request !== undefined, "a collective waits only for what it has posted");
    return request;
  }

  /** As in SimGrid, a tested request goes behind the others of its name. */
  moveToBack(rank: Rank, request: Request): void {
    this.#unlist(rank, request);
    rank.programRequests.push(request);
    rank.firstFresh ??= request;
  }

  /** Hands one of the program's requests to the waits of the current call. */
  moveToCall(rank: Rank, request: Request): void {
    this.#unlist(rank, request);
    if (request.has(RequestFlag.Complete)) this.#done?.remove(request.row);
    if (!request.has(RequestFlag.Spent)) rank.liveCount--;
    request.scope = Scope.Call;
    this.add(rank, request);
  }

  /** Keeps a request that a test has completed. */
  spend(rank: Rank, request: Request): void {
    const done = this.#doneLists(), spent = rank.id * Done.ListCount + Done.Spent;
    done.remove(request.row);
    done.push(spent, request.row);
    request.flags |= RequestFlag.Spent;
    rank.liveCount--;
    if (done.length(spent) <= MOST_SPENT_PER_RANK) return;
    const oldest = this.#requests.all[done.first(spent)]!;
    this.remove(rank, oldest);
    this.#requests.release(oldest);
  }

  #unlist(rank: Rank, request: Request): void {
    if (request.has(RequestFlag.Indexed)) {
      this.#index.remove(request.row);
      request.flags &= ~RequestFlag.Indexed;
    } else if (rank.firstFresh === request) rank.firstFresh = request.next;
    rank.programRequests.remove(request);
  }

  #doneLists(): LinkedLists {
    if (this.#done !== undefined) return this.#done;
    const done = this.#done = new LinkedLists(this.#ranks.length * Done.ListCount);
    for (const { id, programRequests } of this.#ranks) {
      const complete: Request[] = [];
      for (let request = programRequests.first; request !== undefined; request = request.next) {
        if (request.has(RequestFlag.Complete)) complete.push(request);
      }
      complete.sort((one, other) => one.order - other.order);
      for (const { row } of complete) done.push(id * Done.ListCount + Done.Complete, row);
    }
    return done;
  }
}

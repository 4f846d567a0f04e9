/** The requests that each rank has posted without blocking, for the waits that will take them. */

import { invariant } from "../base/errors.ts";
import { KeyedQueues } from "./keyed_queues.ts";
import { LinkedLists } from "./linked_lists.ts";
import { type Request, RequestFlag, type Requests } from "./requests.ts";

/** Which wait takes a request. */
export const enum Scope {
  /** None: the call that posts it blocks until it completes. */
  Blocking,
  /** One inside the same `sendRecv` or collective. */
  Call,
  /** A later action of the rank. */
  Program,
}

// Each rank's lists. A program's request is indexed only once a named wait has passed over it,
// so that waits in the order of posting cost no hashing. Indexed ones are older than fresh ones.
const CALL = 0, FRESH = 1, INDEXED = 2, POSTED_LISTS = 3;
const COMPLETE = 0, SPENT = 1, DONE_LISTS = 2;

/** A trace need not wait for what it has tested, so only the latest such requests are kept. */
const MOST_SPENT_PER_RANK = 1024;

/**
 * A trace does not say whether a recorded `test` succeeded, and may go on to wait for the request.
 * So one that a test completes stays here, "spent", for the next wait or test that names it.
 */
export class PendingRequests {
  readonly #posted: LinkedLists;
  readonly #done: LinkedLists;
  readonly #index = new KeyedQueues();

  constructor(rankCount: number, private readonly requests: Requests) {
    this.#posted = new LinkedLists(rankCount * POSTED_LISTS);
    this.#done = new LinkedLists(rankCount * DONE_LISTS);
  }

  add(rank: number, scope: Scope, request: Request): void {
    this.#posted.push(rank * POSTED_LISTS + (scope === Scope.Call ? CALL : FRESH), request);
  }

  /** To be called as each request of the program's scope completes. */
  noteComplete(rank: number, request: Request): void {
    this.#done.push(rank * DONE_LISTS + COMPLETE, request);
  }

  /** Forgets a complete request. */
  remove(scope: Scope, request: Request): void {
    this.#unlist(request);
    if (scope === Scope.Program) this.#done.remove(request);
  }

  oldest(rank: number, scope: Scope): Request {
    const lists = rank * POSTED_LISTS;
    if (scope === Scope.Call) return this.#posted.first(lists + CALL);
    return this.#posted.first(lists + INDEXED) || this.#posted.first(lists + FRESH);
  }

  /** The next in the order of posting, in the same rank and scope. */
  after(request: Request): Request {
    const next = this.#posted.next(request), list = this.#posted.listOf(request);
    if (next !== 0 || list % POSTED_LISTS !== INDEXED) return next;
    return this.#posted.first(list - INDEXED + FRESH);
  }

  newest(rank: number): Request {
    const lists = rank * POSTED_LISTS;
    return this.#posted.last(lists + FRESH) || this.#posted.last(lists + INDEXED);
  }

  /** Of the program's requests that are not spent, the one that completed first. */
  firstComplete(rank: number): Request {
    return this.#done.first(rank * DONE_LISTS + COMPLETE);
  }

  /** Whether the program has a request that is not spent. */
  hasLive(rank: number): boolean {
    const lists = rank * POSTED_LISTS;
    return this.#posted.length(lists + FRESH) + this.#posted.length(lists + INDEXED) >
      this.#done.length(rank * DONE_LISTS + SPENT);
  }

  /** The program's oldest request that was posted with these very values. */
  find(rank: number, source: number, destination: number, tag: number): Request {
    const { sources, destinations, tags } = this.requests, lists = rank * POSTED_LISTS;
    const indexed = this.#index.first(rank, source, destination, tag);
    if (indexed !== 0) return indexed;
    for (;;) {
      const request = this.#posted.first(lists + FRESH);
      if (
        request === 0 || (sources[request] === source && destinations[request] === destination &&
          tags[request] === tag)
      ) return request;
      this.#posted.remove(request);
      this.#posted.push(lists + INDEXED, request);
      this.#index.push(request, rank, sources[request]!, destinations[request]!, tags[request]!);
    }
  }

  /** The current call's oldest request with that peer. */
  findInCall(rank: number, peer: number): Request {
    let request = this.oldest(rank, Scope.Call);
    while (request !== 0 && this.requests.peerOf(request) !== peer) request = this.after(request);
    invariant(request !== 0, "a collective waits only for what it has posted");
    return request;
  }

  /** As in SimGrid, a tested request goes behind the others of its name. */
  moveToBack(rank: number, request: Request): void {
    this.#unlist(request);
    this.add(rank, Scope.Program, request);
  }

  /** Hands one of the program's requests to the waits of the current call. */
  moveToCall(rank: number, request: Request): void {
    this.#unlist(request);
    if (this.requests.has(request, RequestFlag.Complete)) this.#done.remove(request);
    this.requests.scopes[request] = Scope.Call;
    this.add(rank, Scope.Call, request);
  }

  /** Keeps a request that a test has completed. */
  spend(rank: number, request: Request): void {
    const spent = rank * DONE_LISTS + SPENT;
    this.#done.remove(request);
    this.#done.push(spent, request);
    if (this.#done.length(spent) <= MOST_SPENT_PER_RANK) return;
    const oldest = this.#done.first(spent);
    this.remove(Scope.Program, oldest);
    this.requests.release(oldest);
  }

  isSpent(request: Request): boolean {
    return this.requests.scopes[request] === Scope.Program &&
      this.requests.has(request, RequestFlag.Complete) &&
      this.#done.listOf(request) % DONE_LISTS === SPENT;
  }

  #unlist(request: Request): void {
    if (this.#posted.listOf(request) % POSTED_LISTS === INDEXED) this.#index.remove(request);
    this.#posted.remove(request);
  }
}

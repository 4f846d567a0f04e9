/** The requests that each rank has posted without blocking, for the waits that will take them. */

import { KeyedQueues } from "../collections/keyed_queues.ts";
import { int, invariant } from "../memory.ts";
import { Rank } from "./rank.ts";
import { Request, RequestFlag, Requests, Scope, SideTable } from "./request.ts";

/** Each rank's queues of the program's complete requests. */
const enum Done {
  Complete,
  Spent,
}

/** Stands for the source in the key of a request that has a `requestId`. No source is -1. */
const BY_ID: int = -1;

/** A trace need not wait for what it has tested, so only the latest such requests are kept. */
const MOST_SPENT_PER_RANK: int = 1024;

/**
 * A trace does not say whether a recorded `test` succeeded, and may go on to wait for the request.
 * So one that a test completes stays here, "spent", for the next wait or test that names it.
 */
export class PendingRequests {
  /** A request enters only once a named wait has passed over it: waits in order cost no hashing. */
  private readonly named: KeyedQueues<Request> = new KeyedQueues<Request>();
  /** By rank and `Done`. It is filled only once a test or a wait for any needs it. */
  private readonly done: KeyedQueues<Request> = new KeyedQueues<Request>();
  private keepsDone: boolean = false;

  constructor(private readonly requests: Requests) {}

  /** Adds a request to the list of its scope. */
  add(rank: Rank, request: Request): void {
    if (request.scope === Scope.Call) return rank.callRequests.push(request);
    this.list(rank, request);
    rank.liveCount++;
  }

  /** To be called as each request of the program's scope completes. */
  noteComplete(request: Request): void {
    this.requests.stamp(request);
    if (this.keepsDone) this.addDone(request, Done.Complete);
  }

  /** Takes a request off the list of its scope. */
  remove(rank: Rank, request: Request): void {
    if (request.scope === Scope.Call) return rank.callRequests.remove(request);
    this.unlist(rank, request);
    if (this.keepsDone && request.has(RequestFlag.Complete)) {
      this.done.remove(request.nodeFor(SideTable.Done));
    }
    if (request.has(RequestFlag.Spent)) rank.spentCount--;
    else rank.liveCount--;
  }

  /** Of the program's requests that are not spent, the one that completed first. */
  firstComplete(rank: Rank): Request | null {
    this.keepDone();
    const first = this.done.first(rank.id, Done.Complete, 0, 0);
    return first === null ? null : first.item;
  }

  /** The program's oldest request that was posted with these very values. */
  find(rank: Rank, source: int, destination: int, tag: int): Request | null {
    const indexed = this.named.first(rank.id, source, destination, tag);
    if (indexed !== null) return indexed.item;
    let fresh = rank.firstFresh;
    while (fresh !== null) {
      if (fresh.source === source && fresh.destination === destination && fresh.tag === tag) break;
      fresh.flags |= RequestFlag.Indexed;
      const node = fresh.nodeFor(SideTable.Named);
      this.named.push(node, rank.id, fresh.source, fresh.destination, fresh.tag);
      fresh = fresh.next;
    }
    rank.firstFresh = fresh;
    return fresh;
  }

  /** Gives a request of the program's scope the `requestId` by which `findById` knows it. */
  identify(rank: Rank, request: Request, requestId: int): void {
    request.flags |= RequestFlag.Indexed;
    this.named.push(request.nodeFor(SideTable.Named), rank.id, BY_ID, 0, requestId);
  }

  findById(rank: Rank, requestId: int): Request | null {
    const indexed = this.named.first(rank.id, BY_ID, 0, requestId);
    return indexed === null ? null : indexed.item;
  }

  /** The current call's oldest request with that peer. */
  findInCall(rank: Rank, peer: int): Request {
    let request = rank.callRequests.first;
    while (request !== null && request.peer !== peer) request = request.next;
    invariant(request !== null, "a collective waits only for what it has posted");
    return request!;
  }

  /** As in SimGrid, a tested request goes behind the others of its name. */
  moveToBack(rank: Rank, request: Request): void {
    this.unlist(rank, request);
    this.list(rank, request);
  }

  /** Hands one of the program's requests to the waits of the current call. */
  moveToCall(rank: Rank, request: Request): void {
    this.remove(rank, request);
    request.scope = Scope.Call;
    this.add(rank, request);
  }

  /** Keeps a request that a test has completed. */
  spend(rank: Rank, request: Request): void {
    this.keepDone();
    this.done.remove(request.nodeFor(SideTable.Done));
    this.addDone(request, Done.Spent);
    request.flags |= RequestFlag.Spent;
    rank.liveCount--;
    if (++rank.spentCount <= MOST_SPENT_PER_RANK) return;
    const oldest = this.done.first(rank.id, Done.Spent, 0, 0)!.item;
    this.remove(rank, oldest);
    this.requests.release(oldest);
  }

  private list(rank: Rank, request: Request): void {
    rank.programRequests.push(request);
    if (rank.firstFresh === null) rank.firstFresh = request;
  }

  private unlist(rank: Rank, request: Request): void {
    if (request.has(RequestFlag.Indexed)) {
      this.named.remove(request.nodeFor(SideTable.Named));
      request.flags &= ~RequestFlag.Indexed;
    }
    if (rank.firstFresh === request) rank.firstFresh = request.next;
    rank.programRequests.remove(request);
  }

  private addDone(request: Request, queue: Done): void {
    this.done.push(request.nodeFor(SideTable.Done), request.owner, queue, 0, 0);
  }

  private keepDone(): void {
    if (this.keepsDone) return;
    this.keepsDone = true;
    const complete = this.requests.select(RequestFlag.Complete | RequestFlag.HeldByOwner);
    for (let index = 0; index < complete.length; index++) {
      const request = complete.at(index);
      if (request.scope === Scope.Program) this.addDone(request, Done.Complete);
    }
    complete.dispose();
  }
}

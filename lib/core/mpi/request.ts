/** Sends and receives, and their pool. A send doubles as its message. */

import { Heap, HeapNode } from "../collections/heap.ts";
import { QueueNode } from "../collections/keyed_queues.ts";
import { List } from "../collections/list.ts";
import { free, int, invariant } from "../memory.ts";

export const enum RequestFlag {
  Send = 1,
  /** A send that waits for its receive, however small it is. */
  Synchronous = 2,
  /** A send that is complete once posted. */
  Detached = 4,
  /** Posted, and still without a partner. */
  Unmatched = 8,
  /** A send whose last byte has reached the other host. */
  Arrived = 16,
  Complete = 32,
  /** The rank that made it has not released it. */
  HeldByOwner = 64,
  /** A posted send that its receiver has not released. */
  HeldAsMessage = 128,
  /** A test has completed it, and a wait may yet name it. */
  Spent = 256,
  /** It has a `requestId`, or a named wait has passed over it. */
  Indexed = 512,
  /** A test has named it, which may have completed it in the recorded program. */
  Tested = 1024,
  /** It is one of those that its owner waits for any of. */
  Chosen = 2048,
  /** A send that is detached, however large it is. */
  Buffered = 4096,
  /** A receive that completes as its message is sent, and leaves that for the next. */
  Probe = 8192,
  /** No message, but a whole non-blocking collective. Its context and tag are those of its parts. */
  Collective = 16384,
}

/** Which wait takes a request. */
export const enum Scope {
  /** None: the call that posts it blocks until it completes. */
  Blocking,
  /** One inside the same `sendRecv` or collective. */
  Call,
  /** A later action of the rank. */
  Program,
  /** None: it is part of a non-blocking collective, which goes on by itself. */
  Background,
  /** None: the program has freed it. */
  Freed,
}

/** The tables that few requests ever enter. The first three are by their patterns of wildcards. */
export const enum SideTable {
  AnySource = 1,
  AnyTag = 2,
  AnyOfBoth = 3,
  Named,
  Done,
}

/** The size of a receive that takes a message of any size. */
export const ANY_SIZE: number = -1;

/** A request's place in a side table. */
class SideNode extends QueueNode<Request> {
  sibling: SideNode | null = null;
  table: int = 0;
}

/** It is used again once released. Fields that are read together stand together. */
export class Request {
  flags: int = 0;
  scope: Scope = Scope.Blocking;
  /** The other end once matched. If it is unused, the next that is. */
  partner: Request | null = null;
  /** Its neighbours in one of its owner's lists. */
  next: Request | null = null;
  previous: Request | null = null;
  /** In a receive, the source and tag stay as they were asked for, wildcards included. */
  source: int = 0;
  destination: int = 0;
  tag: int = 0;
  context: int = 0;
  /** The transfer of a send, while it is under way. */
  activity: int = 0;
  /** Its place among the unmatched. */
  node!: QueueNode<Request>;
  private firstSideNode: SideNode | null = null;
  sizeBytes: number = 0;
  elementBytes: number = 0;
  line: number = 0;
  date: number = 0;
  /**
   * When it last queued for a partner or completed, by `Requests.stamp`. A request that completes
   * while it queues is a detached send, which does both at once.
   */
  order: number = 0;

  /** @param id Its position in the pool, from 1 up. */
  constructor(readonly id: int) {}

  /** The rank that made it. */
  get owner(): int {
    return this.has(RequestFlag.Send) ? this.source : this.destination;
  }

  /** The rank at the other end, as the owner named it. */
  get peer(): int {
    return this.has(RequestFlag.Send) ? this.destination : this.source;
  }

  /** The send that a complete receive has matched, if it is still held. None for a send. */
  get message(): Request | null {
    return this.has(RequestFlag.Send) ? null : this.partner;
  }

  /** What the receives of a `Collective` cost the rank that takes it. It has no size of its own. */
  get owedSeconds(): number {
    return this.sizeBytes;
  }

  owe(seconds: number): void {
    this.sizeBytes += seconds;
  }

  has(flag: int): boolean {
    return (this.flags & flag) !== 0;
  }

  /** Its node for a `SideTable`, which is made when first asked for. */
  nodeFor(table: int): QueueNode<Request> {
    let node = this.firstSideNode;
    while (node !== null && node.table !== table) node = node.sibling;
    if (node !== null) return node;
    const added = new SideNode(this);
    added.table = table;
    added.sibling = this.firstSideNode;
    this.firstSideNode = added;
    return added;
  }
}

class OrderedRequest extends HeapNode {
  constructor(readonly request: Request) {
    super();
  }
}

export class Requests {
  /** By id. The first is never used, so that 0 can mean none. */
  readonly all: List<Request> = new List<Request>();
  private nextOrder: number = 0;
  private firstUnused: Request | null = null;

  constructor() {
    this.add();
  }

  open(
    flags: int,
    context: int,
    source: int,
    destination: int,
    tag: int,
    sizeBytes: number,
  ): Request {
    const unused = this.firstUnused, request = unused === null ? this.add() : unused;
    this.firstUnused = request.partner;
    request.flags = flags | RequestFlag.HeldByOwner;
    request.context = context;
    request.source = source;
    request.destination = destination;
    request.tag = tag;
    request.sizeBytes = sizeBytes;
    request.partner = null;
    return request;
  }

  /** The owner is done with a complete request, and with the message that it received. */
  release(request: Request): void {
    invariant(request.has(RequestFlag.Complete), "only a complete request is released");
    this.releaseMessage(request);
    this.drop(request, RequestFlag.HeldByOwner);
  }

  /** The owner of a complete request has no use for the message that it received, if any. */
  releaseMessage(request: Request): void {
    const message = request.message;
    if (message === null) return;
    request.partner = null;
    this.drop(message, RequestFlag.HeldAsMessage);
  }

  stamp(request: Request): void {
    request.order = this.nextOrder++;
  }

  /** Every request with all of these flags, oldest first, in a list for the caller to dispose of. */
  select(flags: int): List<Request> {
    const byOrder = new Heap<OrderedRequest>(), selected = new List<Request>();
    for (let id = 1; id < this.all.length; id++) {
      const request = this.all.at(id);
      if ((request.flags & flags) === flags) {
        byOrder.set(new OrderedRequest(request), request.order);
      }
    }
    while (byOrder.size !== 0) {
      const oldest = byOrder.pop();
      selected.push(oldest.request);
      free(oldest);
    }
    byOrder.dispose();
    return selected;
  }

  private drop(request: Request, hold: int): void {
    invariant(request.has(hold), "a request is released once");
    request.flags &= ~hold;
    if (request.has(RequestFlag.HeldByOwner | RequestFlag.HeldAsMessage)) return;
    request.flags = 0;
    request.partner = this.firstUnused;
    this.firstUnused = request;
  }

  private add(): Request {
    const request = new Request(this.all.length);
    request.node = new QueueNode<Request>(request);
    this.all.push(request);
    return request;
  }
}

/** Requests in the order they were added. Each is in one list at most. */
export class RequestList {
  first: Request | null = null;
  last: Request | null = null;

  push(request: Request): void {
    const last = this.last;
    request.next = null;
    request.previous = last;
    if (last === null) this.first = request;
    else last.next = request;
    this.last = request;
  }

  remove(request: Request): void {
    const next = request.next, previous = request.previous;
    if (previous === null) this.first = next;
    else previous.next = next;
    if (next === null) this.last = previous;
    else next.previous = previous;
  }
}

/** Sends and receives, and their pool. A send doubles as its message. */

import { grown, Handle, InputError, invariant, renewed } from "../../base/mod.ts";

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
  /** A named wait has passed over it. */
  Indexed = 512,
  /** A test has named it, which may have completed it in the recorded program. */
  Tested = 1024,
}

/** Which wait takes a request. */
export const enum Scope {
  /** None: the call that posts it blocks until it completes. */
  Blocking,
  /** One inside the same `sendRecv` or collective. */
  Call,
  /** A later action of the rank. */
  Program,
}

/** The size of a receive that takes a message of any size. */
export const ANY_SIZE = -1;

/** It is used again once released. Fields that are read together stand together. */
export class Request {
  /** A name to keep across events: after the release, `Requests.fromHandle` refuses it. */
  handle: number;
  flags = 0;
  /** The other end once matched, and before that the next of its queue. If free, the next free. */
  partner: Request | undefined = undefined;
  /** In one of its owner's lists. */
  next: Request | undefined = undefined;
  previous: Request | undefined = undefined;
  scope: Scope = Scope.Blocking;
  /** In a receive, the source and tag stay as they were asked for, wildcards included. */
  source = 0;
  destination = 0;
  sizeBytes = 0;
  /** The transfer of a send, while it is under way. */
  activity = 0;
  tag = 0;
  /** Only requests of one context match: a communicator, or the private side of one. */
  context = 0;
  elementBytes = 0;
  line = 0;
  /**
   * When it last queued for a partner or completed, by `Requests.stamp`. A request that completes
   * while it queues is a detached send, which does both at once.
   */
  order = 0;

  constructor(row: number) {
    this.handle = row << Handle.GenerationBits;
  }

  /** Its position in the pool, from 1 up. */
  get row(): number {
    return this.handle >> Handle.GenerationBits;
  }

  /** The rank that made it. */
  get owner(): number {
    return this.has(RequestFlag.Send) ? this.source : this.destination;
  }

  /** The rank at the other end, as the owner named it. */
  get peer(): number {
    return this.has(RequestFlag.Send) ? this.destination : this.source;
  }

  /** The send that a complete receive has matched, if it is still held. None for a send. */
  get message(): Request | undefined {
    return this.has(RequestFlag.Send) ? undefined : this.partner;
  }

  has(flag: RequestFlag): boolean {
    return (this.flags & flag) !== 0;
  }
}

export class Requests {
  /** By row. The first is never used, so that row 0 can mean none. */
  readonly all: Request[] = [new Request(0)];
  /** By row, for reports and timelines. They are kept apart, since a collective needs neither. */
  dates: Float64Array = new Float64Array(8);
  links: Float64Array = new Float64Array(8);
  #nextOrder = 0;
  #firstFree: Request | undefined = undefined;

  open(
    flags: number,
    context: number,
    source: number,
    destination: number,
    tag: number,
    sizeBytes: number,
  ): Request {
    const request = this.#firstFree ?? this.#add();
    this.#firstFree = request.partner;
    request.flags = flags | RequestFlag.HeldByOwner;
    request.context = context;
    request.source = source;
    request.destination = destination;
    request.tag = tag;
    request.sizeBytes = sizeBytes;
    request.partner = undefined;
    return request;
  }

  /** The owner is done with a complete request, and with the message that it received. */
  release(request: Request): void {
    invariant(request.has(RequestFlag.Complete), "only a complete request is released");
    this.releaseMessage(request);
    this.#drop(request, RequestFlag.HeldByOwner);
  }

  /** The owner of a complete request has no use for the message that it received, if any. */
  releaseMessage(request: Request): void {
    const { message } = request;
    if (message === undefined) return;
    request.partner = undefined;
    this.#drop(message, RequestFlag.HeldAsMessage);
  }

  stamp(request: Request): void {
    request.order = this.#nextOrder++;
  }

  fromHandle(handle: number): Request {
    const request = this.all[handle >> Handle.GenerationBits]!;
    invariant(request.handle === handle, "a request's handle is current");
    return request;
  }

  /** Every request with all of these flags, oldest first. It takes time in the size of the pool. */
  select(flags: number): Request[] {
    return this.all.filter((request) => (request.flags & flags) === flags)
      .sort((one, other) => one.order - other.order);
  }

  #drop(request: Request, hold: RequestFlag): void {
    invariant(request.has(hold), "a request is released once");
    request.flags &= ~hold;
    if (request.has(RequestFlag.HeldByOwner | RequestFlag.HeldAsMessage)) return;
    request.flags = 0;
    request.handle = renewed(request.handle);
    request.partner = this.#firstFree;
    this.#firstFree = request;
  }

  #add(): Request {
    const row = this.all.length;
    if (row > Handle.LastRow) {
      throw new InputError(`Cannot keep more than ${row - 1} sends and receives pending at once`);
    }
    if (row === this.dates.length) {
      this.dates = grown(this.dates, 2 * row);
      this.links = grown(this.links, 2 * row);
    }
    return this.all[row] = new Request(row);
  }
}

/** Requests in the order they were added. Each is in one list at most. */
export class RequestList {
  first: Request | undefined = undefined;
  last: Request | undefined = undefined;

  push(request: Request): void {
    const { last } = this;
    request.next = undefined;
    request.previous = last;
    if (last === undefined) this.first = request;
    else last.next = request;
    this.last = request;
  }

  remove(request: Request): void {
    const { next, previous } = request;
    if (previous === undefined) this.first = next;
    else previous.next = next;
    if (next === undefined) this.last = previous;
    else next.previous = previous;
  }
}

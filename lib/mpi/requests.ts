/** The pool of sends and receives. A send doubles as its message. */

import { grown } from "../base/arrays.ts";
import { InputError, invariant } from "../base/errors.ts";

/** A row of `Requests`, from 1 up. 0 is none. */
export type Request = number;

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
  /** A posted send whose receive has not been released. */
  HeldAsMessage = 128,
}

/** The size of a receive that takes a message of any size. */
export const ANY_SIZE = -1;

const ROW_BITS = 24;
const ROW_MASK = (1 << ROW_BITS) - 1;
const GENERATION_MASK = 127;
const FIRST_CAPACITY = 8;

/** The columns are replaced as the pool grows, so none may be kept across `open`. */
export class Requests {
  flags = new Uint8Array(FIRST_CAPACITY);
  /** Only requests of one context match: a communicator, or the private side of one. */
  contexts = new Int32Array(FIRST_CAPACITY);
  /** In a receive, the source and tag stay as they were asked for, wildcards included. */
  sources = new Int32Array(FIRST_CAPACITY);
  destinations = new Int32Array(FIRST_CAPACITY);
  tags = new Int32Array(FIRST_CAPACITY);
  sizesBytes = new Float64Array(FIRST_CAPACITY);
  /** The other end, once matched. In a free row, the next free row. */
  partners = new Int32Array(FIRST_CAPACITY);
  /** The transfer of a send, while it is under way. */
  activities = new Int32Array(FIRST_CAPACITY);
  /** The order of posting. */
  sequences = new Float64Array(FIRST_CAPACITY);

  // The owner's notes, which matching and transfers never read.
  scopes = new Uint8Array(FIRST_CAPACITY);
  lines = new Float64Array(FIRST_CAPACITY);
  dates = new Float64Array(FIRST_CAPACITY);
  elementsBytes = new Uint8Array(FIRST_CAPACITY);
  links = new Float64Array(FIRST_CAPACITY);

  /** One more than the last row ever used. */
  end = 1;
  #generations = new Uint8Array(FIRST_CAPACITY);
  #firstFree: Request = 0;

  open(
    flags: number,
    context: number,
    source: number,
    destination: number,
    tag: number,
    sizeBytes: number,
  ): Request {
    let request = this.#firstFree;
    if (request !== 0) this.#firstFree = this.partners[request]!;
    else request = this.#addRow();
    this.flags[request] = flags | RequestFlag.HeldByOwner;
    this.contexts[request] = context;
    this.sources[request] = source;
    this.destinations[request] = destination;
    this.tags[request] = tag;
    this.sizesBytes[request] = sizeBytes;
    this.partners[request] = 0;
    return request;
  }

  has(request: Request, flag: RequestFlag): boolean {
    return (this.flags[request]! & flag) !== 0;
  }

  /** The rank that made the request. */
  ownerOf(request: Request): number {
    return (this.has(request, RequestFlag.Send) ? this.sources : this.destinations)[request]!;
  }

  /** The rank at the other end, as the owner named it. */
  peerOf(request: Request): number {
    return (this.has(request, RequestFlag.Send) ? this.destinations : this.sources)[request]!;
  }

  /** The send that a receive has matched, if any. None for a send. */
  messageOf(request: Request): Request {
    return this.has(request, RequestFlag.Send) ? 0 : this.partners[request]!;
  }

  /** The owner is done with a complete request, and with the message that it received. */
  release(request: Request): void {
    invariant(this.has(request, RequestFlag.Complete), "only a complete request is released");
    const message = this.messageOf(request);
    if (message !== 0) this.#drop(message, RequestFlag.HeldAsMessage);
    this.#drop(request, RequestFlag.HeldByOwner);
  }

  /** A name to keep across events: once the row is reused, `fromHandle` refuses it. */
  handleOf(request: Request): number {
    return this.#generations[request]! << ROW_BITS | request;
  }

  fromHandle(handle: number): Request {
    const request = handle & ROW_MASK;
    invariant(this.#generations[request] === handle >> ROW_BITS, "a request's handle is current");
    return request;
  }

  /** Every request with all of these flags, oldest first. It takes time in the size of the pool. */
  select(flags: number): Request[] {
    const found: Request[] = [];
    for (let request = 1; request < this.end; request++) {
      if ((this.flags[request]! & flags) === flags) found.push(request);
    }
    return found.sort((one, other) => this.sequences[one]! - this.sequences[other]!);
  }

  #drop(request: Request, hold: RequestFlag): void {
    invariant(this.has(request, hold), "a request is released once");
    this.flags[request]! &= ~hold;
    if (this.has(request, RequestFlag.HeldByOwner | RequestFlag.HeldAsMessage)) return;
    this.flags[request] = 0;
    this.#generations[request] = (this.#generations[request]! + 1) & GENERATION_MASK;
    this.partners[request] = this.#firstFree;
    this.#firstFree = request;
  }

  #addRow(): Request {
    const request = this.end++;
    if (request > ROW_MASK) {
      throw new InputError(`Cannot keep more than ${ROW_MASK} sends and receives pending at once`);
    }
    if (request < this.flags.length) return request;
    const capacity = 2 * request;
    this.flags = grown(this.flags, capacity);
    this.contexts = grown(this.contexts, capacity);
    this.sources = grown(this.sources, capacity);
    this.destinations = grown(this.destinations, capacity);
    this.tags = grown(this.tags, capacity);
    this.sizesBytes = grown(this.sizesBytes, capacity);
    this.partners = grown(this.partners, capacity);
    this.activities = grown(this.activities, capacity);
    this.sequences = grown(this.sequences, capacity);
    this.scopes = grown(this.scopes, capacity);
    this.lines = grown(this.lines, capacity);
    this.dates = grown(this.dates, capacity);
    this.elementsBytes = grown(this.elementsBytes, capacity);
    this.links = grown(this.links, capacity);
    this.#generations = grown(this.#generations, capacity);
    return request;
  }
}

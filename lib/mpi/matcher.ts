/** MPI's matching rule: the oldest unmatched request of the other side that fits. */

import { ANY_SOURCE, ANY_TAG } from "./action.ts";
import { KeyedQueues } from "./keyed_queues.ts";
import { type Request, RequestFlag, type Requests } from "./requests.ts";

// A receive's pattern is the sum of its wildcards.
const EXACT = 0, WILD_SOURCE = 1, WILD_TAG = 2;

/**
 * Receives queue under the key they ask for. Sends queue under their own key, and again under each
 * pattern of wildcards that some receive has used, so that no match ever searches.
 */
export class Matcher {
  readonly #receives = new KeyedQueues();
  readonly #sends = new KeyedQueues();
  readonly #wildSends: { readonly pattern: number; readonly queues: KeyedQueues }[] = [];
  #nextSequence = 0;

  constructor(
    private readonly requests: Requests,
    private readonly pickSender?: (count: number) => number,
  ) {}

  /** Takes the receive that a new send matches, or queues the send and gives none. */
  postSend(send: Request): Request {
    const { requests } = this, wildSends = this.#wildSends;
    let receive = this.#first(this.#receives, send, EXACT);
    for (let index = 0; index < wildSends.length; index++) {
      const { pattern } = wildSends[index]!;
      const rival = this.#fits(send, pattern) ? this.#first(this.#receives, send, pattern) : 0;
      if (rival === 0) continue;
      if (receive === 0 || requests.sequences[rival]! < requests.sequences[receive]!) {
        receive = rival;
      }
    }
    if (receive !== 0) {
      this.#leave(this.#receives, receive);
      return receive;
    }
    this.#join(this.#sends, send);
    for (let index = 0; index < wildSends.length; index++) {
      const { pattern, queues } = wildSends[index]!;
      if (this.#fits(send, pattern)) this.#push(queues, send, pattern);
    }
    return 0;
  }

  /** Takes the send that a new receive matches, or queues the receive and gives none. */
  postReceive(receive: Request): Request {
    const send = this.probe(receive), wildSends = this.#wildSends;
    if (send === 0) {
      this.#join(this.#receives, receive);
      return 0;
    }
    this.#leave(this.#sends, send);
    for (let index = 0; index < wildSends.length; index++) {
      const { pattern, queues } = wildSends[index]!;
      if (this.#fits(send, pattern)) queues.remove(send);
    }
    return send;
  }

  /** The send that a receive would match if it were posted now. */
  probe(receive: Request): Request {
    const pattern = (this.requests.sources[receive] === ANY_SOURCE ? WILD_SOURCE : 0) |
      (this.requests.tags[receive] === ANY_TAG ? WILD_TAG : 0);
    if (pattern === EXACT) return this.#first(this.#sends, receive, EXACT);
    const queues = this.#sendsBy(pattern), oldest = this.#first(queues, receive, EXACT);
    if (oldest === 0 || this.pickSender === undefined) return oldest;
    // One sender's messages never overtake each other.
    const bySender = [
      ...Map.groupBy(queues.list(oldest), (send) => this.requests.sources[send]).values(),
    ];
    return bySender[this.pickSender(bySender.length)]![0]!;
  }

  #sendsBy(pattern: number): KeyedQueues {
    for (let index = 0; index < this.#wildSends.length; index++) {
      const known = this.#wildSends[index]!;
      if (known.pattern === pattern) return known.queues;
    }
    const queues = new KeyedQueues();
    for (const send of this.requests.select(RequestFlag.Send | RequestFlag.Unmatched)) {
      if (this.#fits(send, pattern)) this.#push(queues, send, pattern);
    }
    this.#wildSends.push({ pattern, queues });
    return queues;
  }

  /** Any tag means any that is not negative. */
  #fits(send: Request, pattern: number): boolean {
    return (pattern & WILD_TAG) === 0 || this.requests.tags[send]! >= 0;
  }

  #join(queues: KeyedQueues, request: Request): void {
    this.requests.flags[request]! |= RequestFlag.Unmatched;
    this.requests.sequences[request] = this.#nextSequence++;
    this.#push(queues, request, EXACT);
  }

  #leave(queues: KeyedQueues, request: Request): void {
    this.requests.flags[request]! &= ~RequestFlag.Unmatched;
    queues.remove(request);
  }

  #first(queues: KeyedQueues, request: Request, pattern: number): Request {
    const { requests } = this;
    return queues.first(
      requests.contexts[request]!,
      requests.destinations[request]!,
      pattern & WILD_SOURCE ? ANY_SOURCE : requests.sources[request]!,
      pattern & WILD_TAG ? ANY_TAG : requests.tags[request]!,
    );
  }

  #push(queues: KeyedQueues, request: Request, pattern: number): void {
    const { requests } = this;
    queues.push(
      request,
      requests.contexts[request]!,
      requests.destinations[request]!,
      pattern & WILD_SOURCE ? ANY_SOURCE : requests.sources[request]!,
      pattern & WILD_TAG ? ANY_TAG : requests.tags[request]!,
    );
  }
}

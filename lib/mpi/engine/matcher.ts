/** MPI's matching rule: the oldest unmatched request of the other side that fits. */

import { ANY_SOURCE, ANY_TAG } from "../action.ts";
import { KeyedQueues } from "./keyed_queues.ts";
import { type Request, RequestFlag, type Requests } from "./requests.ts";
import { Unmatched } from "./unmatched.ts";

/** A receive's pattern is the sum of its wildcards. */
const enum Wild {
  None = 0,
  Source = 1,
  Tag = 2,
}

/**
 * Requests queue under their own key, wildcards included. A queue holds sends or receives but never
 * both, since those would have matched. Sends queue again under each pattern of wildcards that some
 * receive has used, so that no match ever searches.
 */
export class Matcher {
  readonly #requests: Requests;
  readonly #pickSender: ((count: number) => number) | undefined;
  readonly #unmatched: Unmatched;
  readonly #wildSends: { readonly pattern: number; readonly queues: KeyedQueues }[] = [];

  constructor(requests: Requests, pickSender?: (count: number) => number) {
    this.#requests = requests;
    this.#pickSender = pickSender;
    this.#unmatched = new Unmatched(requests);
  }

  /** Takes the request that a new one matches, or queues the new one and gives none. */
  post(request: Request): Request | undefined {
    const { context, destination, source, tag } = request, unmatched = this.#unmatched;
    let bucket = unmatched.find(context, destination, source, tag);
    let partner = ofOtherSide(unmatched.oldest(bucket), request);
    if (this.#wildSends.length > 0 || source === ANY_SOURCE || tag === ANY_TAG) {
      partner = request.has(RequestFlag.Send)
        ? this.#matchSendWildly(request, partner)
        : this.#matchReceiveWildly(request);
      // Whatever matches is the oldest of its own key, since an older one would have fitted too.
      bucket = this.#bucketOf(partner ?? request, Wild.None);
    }
    if (partner === undefined) unmatched.push(bucket, request);
    else unmatched.shift(bucket);
    return partner;
  }

  /** The send that a receive would match if it were posted now. */
  probe(receive: Request): Request | undefined {
    const { context, destination, source, tag } = receive, { all } = this.#requests;
    const pattern = (source === ANY_SOURCE ? Wild.Source : 0) | (tag === ANY_TAG ? Wild.Tag : 0);
    if (pattern === Wild.None) {
      return ofOtherSide(this.#unmatched.oldest(this.#bucketOf(receive, pattern)), receive);
    }
    const queues = this.#sendsBy(pattern), oldest = queues.first(context, destination, source, tag);
    if (oldest === 0) return undefined;
    if (this.#pickSender === undefined) return all[oldest];
    // One sender's messages never overtake each other.
    const bySender = [...Map.groupBy(queues.list(oldest), (row) => all[row]!.source).values()];
    return all[bySender[this.#pickSender(bySender.length)]![0]!];
  }

  #matchSendWildly(send: Request, exact: Request | undefined): Request | undefined {
    let receive = exact;
    for (const { pattern } of this.#wildSends) {
      const rival = fits(send, pattern) && this.#unmatched.oldest(this.#bucketOf(send, pattern));
      if (rival && (receive === undefined || rival.order < receive.order)) receive = rival;
    }
    if (receive !== undefined) return receive;
    for (const { pattern, queues } of this.#wildSends) pushUnder(pattern, queues, send);
    return undefined;
  }

  #matchReceiveWildly(receive: Request): Request | undefined {
    const send = this.probe(receive);
    if (send === undefined) return undefined;
    for (const { pattern, queues } of this.#wildSends) {
      if (fits(send, pattern)) queues.remove(send.row);
    }
    return send;
  }

  #bucketOf(request: Request, pattern: number): number {
    const source = pattern & Wild.Source ? ANY_SOURCE : request.source;
    const tag = pattern & Wild.Tag ? ANY_TAG : request.tag;
    return this.#unmatched.find(request.context, request.destination, source, tag);
  }

  #sendsBy(pattern: number): KeyedQueues {
    for (const known of this.#wildSends) if (known.pattern === pattern) return known.queues;
    const queues = new KeyedQueues();
    for (const send of this.#requests.select(RequestFlag.Send | RequestFlag.Unmatched)) {
      pushUnder(pattern, queues, send);
    }
    this.#wildSends.push({ pattern, queues });
    return queues;
  }
}

/** Any tag means any that is not negative. */
function fits(send: Request, pattern: number): boolean {
  return (pattern & Wild.Tag) === 0 || send.tag >= 0;
}

function ofOtherSide(queued: Request | undefined, request: Request): Request | undefined {
  const isOther = queued !== undefined && ((queued.flags ^ request.flags) & RequestFlag.Send) !== 0;
  return isOther ? queued : undefined;
}

function pushUnder(pattern: number, queues: KeyedQueues, send: Request): void {
  const source = pattern & Wild.Source ? ANY_SOURCE : send.source;
  const tag = pattern & Wild.Tag ? ANY_TAG : send.tag;
  if (fits(send, pattern)) queues.push(send.row, send.context, send.destination, source, tag);
}

/** MPI's matching rule: the oldest unmatched request of the other side that fits. */

import { KeyedQueues, QueueNode } from "../collections/keyed_queues.ts";
import { List } from "../collections/list.ts";
import { freeTable, int, newInts } from "../memory.ts";
import { ANY_SOURCE, ANY_TAG } from "./action.ts";
import { Request, RequestFlag, SideTable } from "./request.ts";
import { Feature, Setup } from "./setup.ts";

/** A receive's pattern is the sum of its wildcards, as in `SideTable`. */
const NO_WILDCARD: int = 0;

/**
 * Requests queue under their own key, wildcards included. A queue holds sends or receives but never
 * both, since those would have matched. Sends queue again under each pattern of wildcards that some
 * receive has used, so that no match ever searches.
 */
export class Matcher {
  private readonly unmatched: KeyedQueues<Request> = new KeyedQueues<Request>();
  private readonly wildSends: KeyedQueues<Request> = new KeyedQueues<Request>();
  /** A bit for each pattern that a receive has used. */
  private usedPatterns: int = 0;

  constructor(private readonly setup: Setup) {}

  /** Takes the request that a new one matches, or queues the new one and gives none. */
  post(request: Request): Request | null {
    const context = request.context, destination = request.destination;
    const first = this.unmatched.first(context, destination, request.source, request.tag);
    let partner = ofOtherSide(first, request);
    if (this.usedPatterns !== 0 || patternOf(request) !== NO_WILDCARD) {
      partner = request.has(RequestFlag.Send)
        ? this.matchSendWildly(request, partner)
        : this.matchReceiveWildly(request);
    }
    if (partner === null) {
      request.flags |= RequestFlag.Unmatched;
      this.setup.requests.stamp(request);
      this.unmatched.pushBehind(
        first,
        request.node,
        context,
        destination,
        request.source,
        request.tag,
      );
    } else {
      partner.flags &= ~RequestFlag.Unmatched;
      this.unmatched.remove(partner.node);
    }
    return partner;
  }

  /** The send that a receive would match if it were posted now. */
  probe(receive: Request): Request | null {
    const pattern = patternOf(receive);
    if (pattern === NO_WILDCARD) {
      return ofOtherSide(firstUnder(pattern, this.unmatched, receive), receive);
    }
    if (!this.isUsed(pattern)) this.use(pattern);
    const oldest = firstUnder(pattern, this.wildSends, receive);
    if (oldest === null) return null;
    return this.setup.has(Feature.Shuffled) ? this.pickAmong(oldest) : oldest.item;
  }

  private matchSendWildly(send: Request, exact: Request | null): Request | null {
    let receive = exact;
    for (let pattern: int = 1; pattern <= SideTable.AnyOfBoth; pattern++) {
      const rival = this.isListed(send, pattern) ? firstUnder(pattern, this.unmatched, send) : null;
      if (rival !== null && (receive === null || rival.item.order < receive.order)) {
        receive = rival.item;
      }
    }
    if (receive !== null) return receive;
    for (let pattern: int = 1; pattern <= SideTable.AnyOfBoth; pattern++) this.list(send, pattern);
    return null;
  }

  private matchReceiveWildly(receive: Request): Request | null {
    const send = this.probe(receive);
    if (send === null) return null;
    for (let pattern: int = 1; pattern <= SideTable.AnyOfBoth; pattern++) {
      if (this.isListed(send, pattern)) this.wildSends.remove(send.nodeFor(pattern));
    }
    return send;
  }

  private isUsed(pattern: int): boolean {
    return (this.usedPatterns & 1 << pattern) !== 0;
  }

  /** Whether an unmatched send queues under a pattern. Any tag means any that is not negative. */
  private isListed(send: Request, pattern: int): boolean {
    return this.isUsed(pattern) && ((pattern & SideTable.AnyTag) === 0 || send.tag >= 0);
  }

  private use(pattern: int): void {
    const sends = this.setup.requests.select(RequestFlag.Send | RequestFlag.Unmatched);
    this.usedPatterns |= 1 << pattern;
    for (let index = 0; index < sends.length; index++) this.list(sends.at(index), pattern);
    sends.dispose();
  }

  private list(send: Request, pattern: int): void {
    if (!this.isListed(send, pattern)) return;
    const source = sourceUnder(pattern, send), tag = tagUnder(pattern, send);
    this.wildSends.push(send.nodeFor(pattern), send.context, send.destination, source, tag);
  }

  /** The oldest message of a sender that the host picks. One sender's never overtake each other. */
  private pickAmong(first: QueueNode<Request>): Request {
    const isSeen = newInts(this.setup.ranks.length), oldests = new List<Request>();
    let node = first;
    do {
      if (isSeen[node.item.source] === 0) oldests.push(node.item);
      isSeen[node.item.source] = 1;
      node = node.next;
    } while (node !== first);
    const picked = oldests.at(this.setup.host.pickSender(oldests.length));
    freeTable(isSeen);
    oldests.dispose();
    return picked;
  }
}

function patternOf(request: Request): int {
  return (request.source === ANY_SOURCE ? SideTable.AnySource : 0) |
    (request.tag === ANY_TAG ? SideTable.AnyTag : 0);
}

function sourceUnder(pattern: int, request: Request): int {
  return (pattern & SideTable.AnySource) !== 0 ? ANY_SOURCE : request.source;
}

function tagUnder(pattern: int, request: Request): int {
  return (pattern & SideTable.AnyTag) !== 0 ? ANY_TAG : request.tag;
}

function firstUnder(
  pattern: int,
  queues: KeyedQueues<Request>,
  request: Request,
): QueueNode<Request> | null {
  const source = sourceUnder(pattern, request), tag = tagUnder(pattern, request);
  return queues.first(request.context, request.destination, source, tag);
}

function ofOtherSide(queued: QueueNode<Request> | null, request: Request): Request | null {
  if (queued === null) return null;
  return ((queued.item.flags ^ request.flags) & RequestFlag.Send) === 0 ? null : queued.item;
}

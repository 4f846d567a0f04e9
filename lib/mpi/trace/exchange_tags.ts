/**
 * Finds the tags of each `sendRecv`, which no trace records, from the plain calls at the other end.
 * Tag 0 serves wherever two of them meet.
 */

import {
  type Action,
  ActionKind,
  ACTIONS,
  ANY_SOURCE,
  ANY_TAG,
  MAX_TAG,
  NO_RANK,
} from "../action.ts";

/** The tag of one side of a `sendRecv`, until it is known. */
const LOST = -1;

/** A send or a receive. */
interface End {
  readonly line: number;
  readonly isOfExchange: boolean;
  readonly isBlocking: boolean;
  /** 0 if unknown. */
  readonly sizeBytes: number;
  tag: number;
  isPaired: boolean;
}

/** What one rank sends to another, or what that one receives from it or from any rank. */
class Side {
  /** Of its tags, in their order. */
  hash = 0;
  readonly ends: End[] = [];
}

class Channel {
  readonly sends = new Side();
  readonly receives = new Side();
  hasExchange = false;
  isKept = false;

  constructor(readonly source: number, readonly destination: number, readonly context: number) {}
}

/** Each rank's actions, from its first. */
export type Reading = (rank: number) => Iterable<Action>;

export class ExchangeTags {
  /** By rank, then by line, wherever the tag is not 0. */
  readonly #sendTags = new Map<number, Map<number, number>>();
  readonly #receiveTags = new Map<number, Map<number, number>>();
  /** By receiver, then by communicator and sender. */
  readonly #channels: Map<number, Channel>[];

  /** Reads the whole trace, and again if the two sides of some channel differ. */
  constructor(private readonly rankCount: number, startReading: () => Reading) {
    this.#channels = Array.from({ length: rankCount }, () => new Map());
    this.#read(startReading());
    const inboxes = this.#channels
      .flatMap((channels) => [...Map.groupBy(channels.values(), ({ context }) => context).values()])
      .filter((inbox) => inbox.some(({ hasExchange }) => hasExchange))
      .map((inbox) => inbox.filter(({ sends, receives }) => sends.hash !== receives.hash));
    const doubtful = inboxes.flat();
    for (const channel of doubtful) channel.isKept = true;
    if (doubtful.length > 0) this.#read(startReading());
    for (const inbox of inboxes) settleInbox(inbox);
    for (const { source, destination, sends, receives } of doubtful) {
      keepTags(this.#sendTags, source, sends);
      keepTags(this.#receiveTags, destination, receives);
    }
    this.#channels.length = 0;
  }

  fill(rank: number, exchange: Action): void {
    exchange.tag = this.#sendTags.get(rank)?.get(exchange.line) ?? 0;
    exchange.receiveTag = this.#receiveTags.get(rank)?.get(exchange.line) ?? 0;
  }

  #read(actionsOf: Reading): void {
    for (let rank = 0; rank < this.rankCount; rank++) {
      for (const action of actionsOf(rank)) {
        const { kind, source, destination } = action, { sends, receives } = ACTIONS[kind];
        if (sends && receives && source === rank && destination === rank) continue;
        if (sends && destination !== NO_RANK) this.#note(rank, destination, action, true);
        if (receives) this.#note(source, rank, action, false);
      }
    }
  }

  #note(source: number, destination: number, action: Action, isSend: boolean): void {
    const { kind, context, line } = action, channels = this.#channels[destination]!;
    const key = context * (this.rankCount + 1) + (source === ANY_SOURCE ? this.rankCount : source);
    let channel = channels.get(key);
    if (!channel) channels.set(key, channel = new Channel(source, destination, context));
    const side = isSend ? channel.sends : channel.receives;
    const isOfExchange = kind === ActionKind.SendRecv, tag = isOfExchange ? LOST : action.tag;
    channel.hasExchange ||= isOfExchange;
    side.hash = Math.imul(side.hash ^ side.hash >>> 15, 0x9e3779b1) + tag + 2 | 0;
    if (!channel.isKept) return;
    const sizeBytes = isSend
      ? action.sendCount * action.sendElementBytes
      : Math.max(0, action.receiveCount * action.receiveElementBytes);
    const isBlocking = kind !== ActionKind.Isend && kind !== ActionKind.Irecv;
    side.ends.push({ line, isOfExchange, isBlocking, sizeBytes, tag, isPaired: false });
  }
}

function keepTags(byRank: Map<number, Map<number, number>>, rank: number, { ends }: Side): void {
  if (!byRank.has(rank)) byRank.set(rank, new Map());
  for (const { isOfExchange, line, tag } of ends) {
    if (isOfExchange && tag !== LOST && tag !== 0) byRank.get(rank)!.set(line, tag);
  }
}

/** The unpaired ends of one side, by tag, oldest first. */
class Unpaired {
  /** Newest first. */
  readonly #byTag: Map<number, End[]>;

  constructor(ends: readonly End[]) {
    this.#byTag = Map.groupBy(ends.toReversed(), ({ tag }) => tag);
  }

  count(tag: number): number {
    return this.#byTag.get(tag)?.length ?? 0;
  }

  oldest(tag: number): End | undefined {
    return this.#byTag.get(tag)?.at(-1);
  }

  take(tag: number): End | undefined {
    const end = this.#byTag.get(tag)?.pop();
    if (end !== undefined) end.isPaired = true;
    return end;
  }
}

/** Of the channels into one rank, on one communicator. */
function settleInbox(inbox: readonly Channel[]): void {
  const fromAny = inbox.find(({ source }) => source === ANY_SOURCE)?.receives.ends ?? [];
  const wild = new Unpaired(fromAny);
  const left = inbox.flatMap((channel) => pairChannel(channel, wild));
  // What its own channel does not receive goes to a receive from any source.
  const unclaimed = left.filter(({ tag }) =>
    tag !== LOST && !wild.take(tag) && !wild.take(ANY_TAG)
  );
  const wanted = fromAny.filter(({ isPaired, tag }) => !isPaired && tag >= 0);
  const tags = new Set(unclaimed.map(({ tag }) => tag));
  const sharedTag = tags.size === 1 ? unclaimed[0]!.tag : 0;
  left.filter(({ tag }) => tag === LOST)
    .forEach((send, at) => send.tag = wanted[at]?.tag ?? sharedTag);
  for (const receive of fromAny) {
    if (receive.isOfExchange) receive.tag = tags.size > 1 ? ANY_TAG : sharedTag;
  }
}

/** Pairs sends with receives in their order, and returns the sends that are left. */
function pairChannel(channel: Channel, wild: Unpaired): End[] {
  const sends = new Unpaired(channel.sends.ends), receives = new Unpaired(channel.receives.ends);
  const left: End[] = [], queue = channel.receives.ends;
  const isWildlyWanted = (tag: number) => wild.count(tag) + wild.count(ANY_TAG) > 0;
  /** Positive if some send of that tag can meet no plain receive, negative for a receive. */
  const surplus = (tag: number) => sends.count(tag) - receives.count(tag);
  /** Of the latest pair of tag 0. Two exchanges that come before it need a tag of their own. */
  let zeroSendLine = 0, zeroReceiveLine = 0, at = 0;
  const pair = (sendTag: number, receiveTag: number) => {
    const send = sends.take(sendTag)!, receive = receives.take(receiveTag);
    if (receive === undefined) return void left.push(send);
    const passesZero = send.line < zeroSendLine || receive.line < zeroReceiveLine;
    const tag = sendTag !== LOST
      ? sendTag
      : receiveTag >= 0
      ? receiveTag
      : passesZero
      ? MAX_TAG
      : 0;
    if (send.isOfExchange) send.tag = tag;
    if (receive.isOfExchange) receive.tag = tag;
    if (tag === 0) [zeroSendLine, zeroReceiveLine] = [send.line, receive.line];
  };
  /** Given the oldest of each side, the tags of the send and the receive that pair next. */
  const nextTags = (send: End, receive: End): [number, number] => {
    const sent = send.tag, asked = receive.tag;
    if (sent === asked || asked === ANY_TAG) return [sent, asked];
    if (sent === LOST) {
      const meets = surplus(asked) < 0 || meetsInTurn(send, receive, sends.oldest(asked));
      return [meets ? LOST : asked, asked];
    }
    const needsOtherTag = surplus(sent) > 0 &&
      !(isWildlyWanted(sent) && receives.count(LOST) <= sends.count(LOST));
    if (asked === LOST) {
      const meets = needsOtherTag ||
        (receives.count(sent) > 0 && meetsInTurn(send, receive, receives.oldest(sent)));
      return [sent, meets ? LOST : sent];
    }
    // Of two plain calls, the one that does not block is the one whose partner may come late.
    if (surplus(asked) >= 0 && (!receive.isBlocking || needsOtherTag)) return [asked, asked];
    return [sent, !needsOtherTag ? sent : receives.count(LOST) > 0 ? LOST : ANY_TAG];
  };
  for (const send of channel.sends.ends) {
    while (!send.isPaired) {
      while (queue[at]?.isPaired) at++;
      const receive = queue[at];
      if (receive === undefined) pair(send.tag, send.tag);
      else pair(...nextTags(send, receive));
    }
  }
  return left;
}

/**
 * Whether a plain call meets the `sendRecv` whose turn it is, although a plain `rival` comes later.
 * A call that blocks could not wait for that one, and with tag 0 SimGrid's replay does not. Only the
 * sizes can speak against it.
 */
function meetsInTurn(send: End, receive: End, rival: End | undefined): boolean {
  const plain = send.isOfExchange ? receive : send;
  if (!plain.isBlocking && plain.tag !== 0) return false;
  if (send.sizeBytes === receive.sizeBytes) return true;
  const fits = send.sizeBytes < receive.sizeBytes || receive.sizeBytes === 0;
  return fits && rival?.sizeBytes !== plain.sizeBytes;
}

/** Counts what a trace holds, and finds what can have no partner whatever the timing. */

import { InputError, type OnFault } from "../../base/mod.ts";
import {
  Action,
  ActionKind,
  ACTIONS,
  type ActionSource,
  ANY_SOURCE,
  ANY_TAG,
  NO_RANK,
} from "../action.ts";

/** The messages from one rank with one tag, on their way to the rank that keeps this. */
interface Channel {
  readonly source: number;
  readonly tag: number;
  sendCount: number;
  receiveCount: number;
  lastSendLine: number;
  lastReceiveLine: number;
}

export class Census {
  actionCount = 0;
  flops = 0;
  messageCount = 0;
  sentBytes = 0;
  collectiveCount = 0;
  /** By receiver, then by communicator, sender and tag. */
  readonly #channels: Map<string, Channel>[];
  /** By rank: its calls of collectives that span all ranks, and its last line. */
  readonly #collectiveCounts: Float64Array;
  readonly #lastLines: Float64Array;

  /** Reads the whole trace. */
  constructor(private readonly trace: ActionSource) {
    const { rankCount } = trace, action = new Action(rankCount);
    this.#channels = Array.from({ length: rankCount }, () => new Map());
    this.#collectiveCounts = new Float64Array(rankCount);
    this.#lastLines = new Float64Array(rankCount);
    for (let rank = 0; rank < rankCount; rank++) {
      while (trace.next(rank, action)) this.#count(rank, action);
    }
  }

  /** Each two ranks of which the first sends to the second outside collectives. */
  *pairs(): Generator<[source: number, destination: number]> {
    for (const [destination, channels] of this.#channels.entries()) {
      const sending = channels.values().filter(({ sendCount }) => sendCount > 0);
      for (const source of new Set(sending.map(({ source }) => source))) {
        yield [source, destination];
      }
    }
  }

  reportUnmatched(onFault: OnFault): void {
    const report = (rank: number, line: number, causeAndFix: string) =>
      onFault(new InputError(causeAndFix, this.trace.placeOf(rank, line || 1)));
    this.#channels.forEach((byKey, rank) => {
      const channels = [...byKey.values()];
      const hasWildcards = channels.some(({ source, tag }) =>
        source === ANY_SOURCE || tag === ANY_TAG
      );
      // Which receive takes which message then depends on the timing, but the totals do not.
      for (const channel of hasWildcards ? [totalOf(channels)] : channels) {
        const { source, tag, sendCount, receiveCount } = channel;
        if (sendCount === receiveCount) continue;
        const which = hasWildcards ? "" : ` from rank ${source}`;
        const counts =
          `messages${which} to rank ${rank}${hasWildcards ? "" : ` with tag ${tag}`}, ` +
          `${sendCount} sent and ${receiveCount} received`;
        if (sendCount > receiveCount) {
          const fix = "add the receive, or mend a peer or a tag";
          report(source, channel.lastSendLine, `A send has no receive (${counts}): ${fix}`);
        } else {
          const fix = "add the send, or mend a peer or a tag";
          report(rank, channel.lastReceiveLine, `A receive has no send (${counts}): ${fix}`);
        }
      }
    });
    const counts = this.#collectiveCounts, most = counts.reduce((a, b) => Math.max(a, b));
    const busiest = counts.indexOf(most), rank = counts.findIndex((count) => count < most);
    if (rank < 0) return;
    report(
      rank,
      this.#lastLines[rank]!,
      `Rank ${rank} ends after ${counts[rank]} of the ${most} collectives that rank ${busiest} ` +
        "calls: every rank must call each, see whether its trace was cut short",
    );
  }

  #count(rank: number, action: Action): void {
    const { kind } = action, { isCollective, sends, receives } = ACTIONS[kind];
    this.actionCount++;
    this.#lastLines[rank] = action.line;
    if (kind === ActionKind.Compute) this.flops += action.amount;
    if (isCollective) {
      this.collectiveCount++;
      if (action.group === undefined) this.#collectiveCounts[rank]!++;
    }
    if (sends && action.destination !== NO_RANK) {
      const channel = this.#channel(rank, action.destination, action.context, action.tag);
      channel.sendCount++;
      channel.lastSendLine = action.line;
      this.messageCount++;
      this.sentBytes += action.sendCount * action.sendElementBytes;
    }
    if (receives && action.source !== NO_RANK) {
      const tag = sends ? action.receiveTag : action.tag;
      const channel = this.#channel(action.source, rank, action.context, tag);
      channel.receiveCount++;
      channel.lastReceiveLine = action.line;
    }
  }

  #channel(source: number, destination: number, context: number, tag: number): Channel {
    const channels = this.#channels[destination]!, key = `${context} ${source} ${tag}`;
    let channel = channels.get(key);
    if (channel === undefined) {
      channel = { source, tag, sendCount: 0, receiveCount: 0, lastSendLine: 0, lastReceiveLine: 0 };
      channels.set(key, channel);
    }
    return channel;
  }
}

/** It stands at the send of a channel that has too many, and at the last receive. */
function totalOf(channels: readonly Channel[]): Channel {
  const sum = (part: "sendCount" | "receiveCount") =>
    channels.reduce((total, channel) => total + channel[part], 0);
  return {
    ...channels.findLast(({ sendCount, receiveCount }) => sendCount > receiveCount) ?? channels[0]!,
    sendCount: sum("sendCount"),
    receiveCount: sum("receiveCount"),
    lastReceiveLine: channels.reduce((last, it) => Math.max(last, it.lastReceiveLine), 0),
  };
}

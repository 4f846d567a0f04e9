/** When a message travels, and when each of its two requests completes. It never blocks a rank. */

import { int } from "../memory.ts";
import { isOfCollective, NO_RANK } from "./action.ts";
import { Completions } from "./completions.ts";
import { Matcher } from "./matcher.ts";
import { ANY_SIZE, Request, RequestFlag } from "./request.ts";
import { Recorded, Setup } from "./setup.ts";

/** What travels with each message, besides its contents. */
export const ENVELOPE_BYTES: number = 16;

export class PointToPoint {
  /** How many messages are on the network. */
  transferCount: int = 0;

  constructor(
    private readonly setup: Setup,
    private readonly matcher: Matcher,
    private readonly completions: Completions,
  ) {}

  /** Whether a send will be complete as soon as it is posted. */
  isDetached(send: Request): boolean {
    if (send.sizeBytes >= this.setup.detachedBelowBytes) return send.has(RequestFlag.Buffered);
    return !send.has(RequestFlag.Synchronous);
  }

  postSend(send: Request): void {
    if (send.destination === NO_RANK) return this.completions.complete(send);
    const watcher = this.setup.watcher, isDetached = this.isDetached(send);
    if (watcher !== null) watcher.onPost(send.id, send.source, send.line);
    send.flags |= RequestFlag.HeldAsMessage | (isDetached ? RequestFlag.Detached : 0);
    let receive = this.matcher.post(send);
    if (receive !== null && receive.has(RequestFlag.Probe)) {
      this.completions.complete(receive);
      receive = this.matcher.post(send);
    }
    if (receive !== null) this.pair(send, receive);
    if (receive !== null || (isDetached && send.sizeBytes < this.setup.eagerBelowBytes)) {
      this.transfer(send);
    }
    if (isDetached) this.completions.complete(send);
  }

  postReceive(receive: Request): void {
    if (receive.source === NO_RANK) return this.completions.complete(receive);
    const send = this.matcher.post(receive);
    if (send === null) return;
    this.pair(send, receive);
    if (send.has(RequestFlag.Arrived)) this.completions.complete(receive);
    else if (send.activity === 0) this.transfer(send);
  }

  postProbe(probe: Request): void {
    probe.flags |= RequestFlag.Probe;
    if (this.probe(probe)) this.completions.complete(probe);
    else this.matcher.post(probe);
  }

  /** Whether a receive would find its message if it were posted now. */
  probe(receive: Request): boolean {
    return receive.source === NO_RANK || this.matcher.probe(receive) !== null;
  }

  /** The last byte of a message has reached the other host. */
  arrive(send: Request): void {
    const watcher = this.setup.watcher;
    this.setup.record(Recorded.Arrival, send.source, send.destination, send.sizeBytes, 0);
    if (watcher !== null) watcher.onTransferEnd(send.id);
    this.transferCount--;
    send.activity = 0;
    send.flags |= RequestFlag.Arrived;
    if (!send.has(RequestFlag.Detached)) this.completions.complete(send);
    if (!send.has(RequestFlag.Unmatched)) this.completions.complete(send.partner!);
  }

  private pair(send: Request, receive: Request): void {
    const watcher = this.setup.watcher;
    send.partner = receive;
    receive.partner = send;
    if (isOdd(send, receive)) this.setup.host.onOddMatch(send.id, receive.id);
    if (watcher !== null) watcher.onMatch(send.id, receive.id, send.destination);
  }

  private transfer(send: Request): void {
    const setup = this.setup, watcher = setup.watcher, sizeBytes = send.sizeBytes + ENVELOPE_BYTES;
    const from = setup.ranks.at(send.source).host, to = setup.ranks.at(send.destination).host;
    send.activity = setup.transfer(from, to, sizeBytes, send.id);
    if (watcher !== null) watcher.onTransferStart(send.id, send.destination, sizeBytes);
    this.transferCount++;
  }
}

/** Whether a match may be a truncation or a mix of types. Bytes match any type. */
function isOdd(send: Request, receive: Request): boolean {
  if (isOfCollective(send.context)) return false;
  if (receive.sizeBytes !== ANY_SIZE && receive.sizeBytes < send.sizeBytes) return true;
  return send.elementBytes !== receive.elementBytes && send.elementBytes > 1 &&
    receive.elementBytes > 1;
}

/** When a message travels, and when each of its two requests completes. It never blocks a rank. */

import type { Listener, ListenerId } from "../kernel/kernel.ts";
import type { Machine } from "../kernel/machine.ts";
import { NO_RANK } from "./action.ts";
import type { CauseWatcher } from "./causes.ts";
import { Matcher } from "./matcher.ts";
import type { Protocol } from "./protocol.ts";
import { Recorded, TEMPLATES } from "./recorded_events.ts";
import { type Request, RequestFlag, type Requests } from "./requests.ts";

/** What travels with each message, besides its contents. */
export const ENVELOPE_BYTES = 16;

export interface RequestWatcher {
  onMatch(send: Request, receive: Request): void;
  /** May come before `post` returns. It must not release the request. */
  onComplete(request: Request): void;
}

export class PointToPoint implements Listener {
  /** How many messages are on the network. */
  transferCount = 0;

  readonly #matcher: Matcher;
  readonly #listener: ListenerId;
  readonly #arrivalKind: number;
  readonly #eagerBelowBytes: number;
  readonly #detachedBelowBytes: number;

  /** @param hosts The host of each rank that a request may name. */
  constructor(
    private readonly machine: Machine,
    private readonly hosts: Int32Array,
    protocol: Protocol,
    private readonly requests: Requests,
    private readonly watcher: RequestWatcher,
    pickSender?: (count: number) => number,
    private readonly causes?: CauseWatcher,
  ) {
    this.#matcher = new Matcher(requests, pickSender);
    this.#listener = machine.kernel.addListener(this);
    this.#arrivalKind = machine.kernel.recorder.define(TEMPLATES) + Recorded.Arrival;
    this.#eagerBelowBytes = protocol.eagerBelowBytes;
    this.#detachedBelowBytes = protocol.detachedBelowBytes;
  }

  /** Whether a send will be complete as soon as it is posted. */
  isDetached(send: Request): boolean {
    return this.requests.sizesBytes[send]! < this.#detachedBelowBytes &&
      !this.requests.has(send, RequestFlag.Synchronous);
  }

  postSend(send: Request): void {
    const { requests } = this;
    if (requests.destinations[send] === NO_RANK) return this.#complete(send);
    this.causes?.post(send, requests.sources[send]!);
    const isDetached = this.isDetached(send);
    requests.flags[send]! |= RequestFlag.HeldAsMessage | (isDetached ? RequestFlag.Detached : 0);
    const receive = this.#matcher.postSend(send);
    if (receive !== 0) this.#pair(send, receive);
    if (receive !== 0 || (isDetached && requests.sizesBytes[send]! < this.#eagerBelowBytes)) {
      this.#transfer(send);
    }
    if (isDetached) this.#complete(send);
  }

  postReceive(receive: Request): void {
    const { requests } = this;
    if (requests.sources[receive] === NO_RANK) return this.#complete(receive);
    const send = this.#matcher.postReceive(receive);
    if (send === 0) return;
    this.#pair(send, receive);
    if (requests.has(send, RequestFlag.Arrived)) this.#complete(receive);
    else if (requests.activities[send] === 0) this.#transfer(send);
  }

  /** Whether a receive would find its message if it were posted now. */
  probe(receive: Request): boolean {
    return this.requests.sources[receive] === NO_RANK || this.#matcher.probe(receive) !== 0;
  }

  /** Takes every message off the network, for good. */
  cancelTransfers(): void {
    const { activities, end } = this.requests;
    for (let send = 1; send < end; send++) {
      if (activities[send] !== 0) this.machine.kernel.cancel(activities[send]!);
      activities[send] = 0;
    }
    this.transferCount = 0;
  }

  dispose(): void {
    this.machine.kernel.removeListener(this.#listener);
  }

  onEvent(handle: number): void {
    const { requests } = this, send = requests.fromHandle(handle);
    const source = requests.sources[send]!, destination = requests.destinations[send]!;
    const { recorder } = this.machine.kernel;
    recorder.add(this.#arrivalKind, source, destination, requests.sizesBytes[send]!, 0);
    this.causes?.endTransfer(send);
    this.transferCount--;
    requests.activities[send] = 0;
    requests.flags[send]! |= RequestFlag.Arrived;
    if (!requests.has(send, RequestFlag.Detached)) this.#complete(send);
    if (requests.partners[send] !== 0) this.#complete(requests.partners[send]!);
  }

  describeEvent(handle: number): string {
    const { sources, destinations, sizesBytes } = this.requests;
    const send = this.requests.fromHandle(handle);
    return `${sizesBytes[send]} B from rank ${sources[send]} reach rank ${destinations[send]}`;
  }

  #pair(send: Request, receive: Request): void {
    this.requests.partners[send] = receive;
    this.requests.partners[receive] = send;
    this.causes?.match(send, this.requests.destinations[send]!);
    this.watcher.onMatch(send, receive);
  }

  #transfer(send: Request): void {
    const { requests, hosts } = this, sizeBytes = requests.sizesBytes[send]! + ENVELOPE_BYTES;
    requests.activities[send] = this.machine.transfer(
      hosts[requests.sources[send]!]!,
      hosts[requests.destinations[send]!]!,
      sizeBytes,
      this.#listener,
      requests.handleOf(send),
    );
    this.causes?.beginTransfer(send, requests.destinations[send]!, sizeBytes);
    this.transferCount++;
  }

  #complete(request: Request): void {
    this.requests.flags[request]! |= RequestFlag.Complete;
    this.watcher.onComplete(request);
  }
}

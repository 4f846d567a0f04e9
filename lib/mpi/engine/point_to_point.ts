/** When a message travels, and when each of its two requests completes. It never blocks a rank. */

import type { FlightRecorder } from "../../diagnostics/mod.ts";
import type { Listener, ListenerId } from "../../kernel/mod.ts";
import type { Machine } from "../../models/mod.ts";
import { NO_RANK } from "../action.ts";
import type { CauseWatcher } from "./causes.ts";
import { Matcher } from "./matcher.ts";
import type { RankScheduler } from "./rank_scheduler.ts";
import { Recorded, TEMPLATES } from "./recorded_events.ts";
import { type Request, RequestFlag, type Requests } from "./requests.ts";
import type { ApplicationSetup } from "./setup.ts";

/** What travels with each message, besides its contents. */
export const ENVELOPE_BYTES = 16;

export interface RequestWatcher {
  onMatch(send: Request, receive: Request): void;
  /** May come before `post` returns. It may release a message, but not the request. */
  onComplete(request: Request): void;
}

export class PointToPoint implements Listener {
  /** How many messages are on the network. */
  transferCount = 0;

  readonly #machine: Machine;
  readonly #hosts: Int32Array;
  readonly #causes: CauseWatcher | undefined;
  readonly #requests: Requests;
  readonly #scheduler: RankScheduler;
  readonly #watcher: RequestWatcher;
  readonly #matcher: Matcher;
  readonly #listener: ListenerId;
  readonly #recorder: FlightRecorder;
  readonly #arrivalKind: number;
  readonly #eagerBelowBytes: number;
  readonly #detachedBelowBytes: number;

  constructor(
    { machine, hosts, causes, live, protocol }: ApplicationSetup,
    requests: Requests,
    scheduler: RankScheduler,
    watcher: RequestWatcher,
  ) {
    this.#machine = machine;
    this.#hosts = hosts;
    this.#causes = causes;
    this.#requests = requests;
    this.#scheduler = scheduler;
    this.#watcher = watcher;
    this.#matcher = new Matcher(requests, live?.pickSender);
    this.#listener = machine.kernel.addListener(this);
    this.#recorder = machine.kernel.recorder;
    this.#arrivalKind = this.#recorder.define(TEMPLATES) + Recorded.Arrival;
    this.#eagerBelowBytes = protocol.eagerBelowBytes;
    this.#detachedBelowBytes = protocol.detachedBelowBytes;
  }

  /** Whether a send will be complete as soon as it is posted. */
  isDetached(send: Request): boolean {
    return send.sizeBytes < this.#detachedBelowBytes && !send.has(RequestFlag.Synchronous);
  }

  postSend(send: Request): void {
    if (send.destination === NO_RANK) return this.#complete(send);
    this.#causes?.post(send, send.source);
    const isDetached = this.isDetached(send);
    send.flags |= RequestFlag.HeldAsMessage | (isDetached ? RequestFlag.Detached : 0);
    const receive = this.#matcher.post(send);
    if (receive !== undefined) this.#pair(send, receive);
    if (receive !== undefined || (isDetached && send.sizeBytes < this.#eagerBelowBytes)) {
      this.#transfer(send);
    }
    if (isDetached) this.#complete(send);
  }

  postReceive(receive: Request): void {
    if (receive.source === NO_RANK) return this.#complete(receive);
    const send = this.#matcher.post(receive);
    if (send === undefined) return;
    this.#pair(send, receive);
    if (send.has(RequestFlag.Arrived)) this.#complete(receive);
    else if (send.activity === 0) this.#transfer(send);
  }

  /** Whether a receive would find its message if it were posted now. */
  probe(receive: Request): boolean {
    return receive.source === NO_RANK || this.#matcher.probe(receive) !== undefined;
  }

  /** Takes every message off the network, for good. */
  cancelTransfers(): void {
    for (const send of this.#requests.all) {
      if (send.activity !== 0) this.#machine.kernel.cancel(send.activity);
      send.activity = 0;
    }
    this.transferCount = 0;
  }

  dispose(): void {
    this.#machine.kernel.removeListener(this.#listener);
  }

  onEvent(handle: number): void {
    const send = this.#requests.fromHandle(handle);
    this.#recorder.add(this.#arrivalKind, send.source, send.destination, send.sizeBytes, 0);
    this.#causes?.endTransfer(send);
    this.transferCount--;
    send.activity = 0;
    send.flags |= RequestFlag.Arrived;
    this.#scheduler.beginEvent();
    if (!send.has(RequestFlag.Detached)) this.#complete(send);
    if (!send.has(RequestFlag.Unmatched)) this.#complete(send.partner!);
    this.#scheduler.endEvent();
  }

  describeEvent(handle: number): string {
    const { source, destination, sizeBytes } = this.#requests.fromHandle(handle);
    return `${sizeBytes} B from rank ${source} reach rank ${destination}`;
  }

  #pair(send: Request, receive: Request): void {
    send.partner = receive;
    receive.partner = send;
    this.#causes?.match(send, send.destination);
    this.#watcher.onMatch(send, receive);
  }

  #transfer(send: Request): void {
    const from = this.#hosts[send.source]!, to = this.#hosts[send.destination]!;
    const sizeBytes = send.sizeBytes + ENVELOPE_BYTES;
    send.activity = this.#machine.transfer(from, to, sizeBytes, this.#listener, send.handle);
    this.#causes?.beginTransfer(send, send.destination, sizeBytes);
    this.transferCount++;
  }

  #complete(request: Request): void {
    request.flags |= RequestFlag.Complete;
    this.#watcher.onComplete(request);
  }
}

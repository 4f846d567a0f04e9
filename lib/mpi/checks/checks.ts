/** What the ranks do wrong, or perhaps not as their program did. */

import { formatPlace, type Place } from "../../base/mod.ts";
import { ANY_SIZE, isOfCollective, RequestFlag } from "../../core/mod.ts";
import type { Site } from "../../sanitizer/mod.ts";
import { CollectiveChecks } from "./collective_checks.ts";
import type { Inspector, RequestRow } from "../engine/inspector.ts";
import type { ApplicationSetup } from "../engine/setup.ts";
import { describeMessage, requestLeak, unreceivedMessage } from "./misuse.ts";
import { describeTransfer, siteOf } from "./sites.ts";
import { WaitLedger } from "./wait_ledger.ts";

const MOST_LISTED = 5;

export class Checks {
  readonly collectives: CollectiveChecks;
  /** Only under `--sanitize`, for a source whose waits do not name their very requests. */
  readonly ledger: WaitLedger | undefined;
  #leakCount = 0;
  #typesAgree = true;

  constructor(
    private readonly setup: ApplicationSetup,
    private readonly inspector: Inspector,
  ) {
    this.collectives = new CollectiveChecks(setup);
    this.ledger = setup.sanitizer.isThorough && !setup.source.isLossless
      ? new WaitLedger(setup)
      : undefined;
  }

  /** Of a match outside a collective, whose sizes or types may not agree. */
  noteOddMatch(sendId: number, receiveId: number): void {
    const send = this.inspector.request(sendId), receive = this.inspector.request(receiveId);
    const roomBytes = receive.sizeBytes;
    const sentBytes = send.elementBytes, receivedBytes = receive.elementBytes;
    // Elements of no size are of a derived type, whose size was not recorded.
    if (roomBytes !== ANY_SIZE && roomBytes < send.sizeBytes && receivedBytes > 0) {
      this.#reportTruncation(send, receive);
    }
    // Bytes match any type.
    if (
      sentBytes !== receivedBytes && sentBytes > 1 && receivedBytes > 1 && send.sizeBytes > 0 &&
      this.#typesAgree
    ) {
      this.#typesAgree = false;
      this.setup.warn(
        `This receive of ${receivedBytes}-byte elements gets ${sentBytes}-byte ones in the ` +
          `${describeSend(send)}, sent at ${formatPlace(this.#placeOf(send))}. ` +
          "The sender's size decides the time. Later cases are not reported",
        this.#placeOf(receive),
      );
    }
  }

  noteLastAction(rank: number, line: number): void {
    this.collectives.noteLastAction(rank, line);
    if (!this.setup.live) this.#warnOfLeaks(rank);
  }

  /** To be called once nothing more can happen. A send that still blocks is a deadlock instead. */
  warnOfUnreceived(): void {
    const sends = this.inspector.requestsWith(RequestFlag.Detached | RequestFlag.Unmatched);
    const { sanitizer } = this.setup;
    // A collective that is left short is reported as a mismatch or a deadlock.
    const unreceived = sends.filter((send) => !isOfCollective(send.context));
    for (const send of unreceived.slice(0, MOST_LISTED)) {
      const { name, detail } = unreceivedMessage(describeSend(send));
      sanitizer.warn(name, detail, this.#placeOf(send));
    }
    if (unreceived.length > MOST_LISTED) {
      const total = `In all, ${unreceived.length} messages are never received`;
      sanitizer.warn("unreceived-message", total);
    }
    if (this.#leakCount > MOST_LISTED) {
      sanitizer.warn("request-leak", `In all, ${this.#leakCount} requests are never waited for`);
    }
  }

  #warnOfLeaks(rank: number): void {
    const pending = this.inspector.pendingRequests(rank);
    let excusedCount = pending.length === 0 ? 0 : this.inspector.rank(rank).missedWaitCount;
    for (const left of pending) {
      if ((left.flags & RequestFlag.Tested) !== 0 || excusedCount-- > 0) continue;
      if (++this.#leakCount > MOST_LISTED) continue;
      const { name, detail } = requestLeak(rank, this.#transferOf(left));
      this.setup.sanitizer.warn(name, detail, this.#placeOf(left));
    }
  }

  #reportTruncation(send: RequestRow, receive: RequestRow): void {
    const { sanitizer } = this.setup;
    if (!sanitizer.wants("truncation")) return;
    const room = `${receive.sizeBytes} bytes`;
    sanitizer.report({
      name: "truncation",
      detail: `A receive of ${room} truncates the ${describeSend(send)}`,
      operation: this.#site(receive, `has room for ${room} to ${this.#transferOf(receive)}`),
      created: this.#site(send, `sent the message of ${send.sizeBytes} bytes`),
    });
  }

  #transferOf(request: RequestRow): string {
    if ((request.flags & RequestFlag.Collective) !== 0) return "take part in a collective";
    return describeTransfer(isSend(request), request.peer, request.tag);
  }

  #placeOf(request: RequestRow): Place {
    return this.setup.source.placeOf(request.owner, request.line);
  }

  #site(request: RequestRow, what: string): Site {
    const rank = request.owner;
    const action = isSend(request) ? "send" : "recv";
    const step = { rank, line: request.line, date: request.date, action };
    return siteOf(this.setup, step, what);
  }
}

export function describeSend({ sizeBytes, source, destination, context, tag }: RequestRow): string {
  return describeMessage(sizeBytes, source, destination, isOfCollective(context) ? undefined : tag);
}

function isSend({ flags }: RequestRow): boolean {
  return (flags & RequestFlag.Send) !== 0;
}

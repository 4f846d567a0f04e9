/** What the ranks do wrong, or perhaps not as their program did. */

import { type DebugLine, formatFixed, formatPlace, type Place } from "../../base/mod.ts";
import type { Site } from "../../sanitizer/mod.ts";
import { type Action, ActionKind } from "../action.ts";
import { CollectiveChecks } from "./collective_checks.ts";
import { isOfCollective } from "../group.ts";
import type { Rank } from "../engine/rank.ts";
import { ANY_SIZE, type Request, RequestFlag, type Requests } from "../engine/requests.ts";
import type { ApplicationSetup } from "../engine/setup.ts";
import { describeMessage, requestLeak, unreceivedMessage } from "./misuse.ts";
import { describeTransfer, siteOf } from "./sites.ts";
import { WaitLedger } from "./wait_ledger.ts";

const MOST_LISTED = 5;

export class Checks {
  readonly collectives: CollectiveChecks;
  /** Only for a trace, under `--sanitize`. A program's waits name their very requests. */
  readonly ledger: WaitLedger | undefined;
  readonly #debug: DebugLine | undefined;
  /** By rank, how many waits and tests found no request, because the replay took it earlier. */
  readonly #missedWaitCounts: Float64Array;
  #leakCount = 0;
  #typesAgree = true;

  constructor(
    private readonly setup: ApplicationSetup,
    private readonly requests: Requests,
  ) {
    this.collectives = new CollectiveChecks(setup);
    this.ledger = setup.sanitizer.isThorough && !setup.live ? new WaitLedger(setup) : undefined;
    this.#debug = setup.debugLog("mpi");
    this.#missedWaitCounts = new Float64Array(setup.hosts.length);
  }

  noteMatch(send: Request, receive: Request): void {
    if (this.#debug !== undefined) {
      const date = formatFixed(this.setup.machine.kernel.now, 9);
      this.#debug(`${date} ${this.#describe(send)} matches ${formatPlace(this.#placeOf(receive))}`);
    }
    if (isOfCollective(send.context)) return;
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
          `${this.#describe(send)}, sent at ${formatPlace(this.#placeOf(send))}. ` +
          "The sender's size decides the time. Later cases are not reported",
        this.#placeOf(receive),
      );
    }
  }

  /** Of a `wait` or a `test`, and the request that it has found, if any. */
  noteUse(rank: number, action: Action, request: Request | undefined): void {
    this.ledger?.noteUse(rank, action);
    if (request === undefined) this.#missedWaitCounts[rank]!++;
    else if (action.kind === ActionKind.Test) request.flags |= RequestFlag.Tested;
  }

  noteLastAction(rank: Rank): void {
    this.collectives.noteLastAction(rank.id, rank.line);
    if (!this.setup.live) this.#warnOfLeaks(rank);
  }

  /** To be called once nothing more can happen. A send that still blocks is a deadlock instead. */
  warnOfUnreceived(): void {
    const sends = this.requests.select(RequestFlag.Detached | RequestFlag.Unmatched);
    const { sanitizer } = this.setup;
    // A collective that is left short is reported as a mismatch or a deadlock.
    const unreceived = sends.filter((send) => !isOfCollective(send.context));
    for (const send of unreceived.slice(0, MOST_LISTED)) {
      const { name, detail } = unreceivedMessage(this.#describe(send));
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

  #warnOfLeaks({ id: rank, programRequests }: Rank): void {
    let excusedCount = this.#missedWaitCounts[rank]!;
    for (let left = programRequests.first; left; left = left.next) {
      if (left.has(RequestFlag.Tested) || excusedCount-- > 0) continue;
      if (++this.#leakCount > MOST_LISTED) continue;
      const { name, detail } = requestLeak(rank, this.#transferOf(left));
      this.setup.sanitizer.warn(name, detail, this.#placeOf(left));
    }
  }

  #reportTruncation(send: Request, receive: Request): void {
    const { sanitizer } = this.setup;
    if (!sanitizer.wants("truncation")) return;
    const room = `${receive.sizeBytes} bytes`;
    sanitizer.report({
      name: "truncation",
      detail: `A receive of ${room} truncates the ${this.#describe(send)}`,
      operation: this.#site(receive, `has room for ${room} to ${this.#transferOf(receive)}`),
      created: this.#site(send, `sent the message of ${send.sizeBytes} bytes`),
    });
  }

  #describe(send: Request): string {
    const tag = isOfCollective(send.context) ? undefined : send.tag;
    return describeMessage(send.sizeBytes, send.source, send.destination, tag);
  }

  #transferOf(request: Request): string {
    const isSend = request.has(RequestFlag.Send);
    return describeTransfer(isSend, request.peer, request.tag);
  }

  #placeOf(request: Request): Place {
    return this.setup.source.placeOf(request.owner, request.line);
  }

  #site(request: Request, what: string): Site {
    const rank = request.owner;
    const action = request.has(RequestFlag.Send) ? "send" : "recv";
    const step = { rank, line: request.line, date: this.requests.dates[request.row]!, action };
    return siteOf(this.setup, step, what);
  }
}

/** Warnings about a trace that can be replayed, but perhaps not as its program ran. */

import type { DebugLine } from "../base/debug_log.ts";
import { formatPlace } from "../base/errors.ts";
import { type Action, ACTION_NAMES, ActionKind } from "./action.ts";
import { isOfCollective } from "./group.ts";
import { ANY_SIZE, type Request, RequestFlag, type Requests } from "./requests.ts";
import type { ApplicationSetup } from "./setup.ts";

const MOST_UNRECEIVED_LISTED = 5;
const NO_ROOT = -1;

/** A collective as the first rank to reach it called it. */
interface Collective {
  readonly kind: ActionKind;
  readonly root: number;
  readonly rank: number;
  readonly line: number;
  absentCount: number;
}

function rootOf({ kind, root }: Action): number {
  const hasRoot = kind === ActionKind.Bcast || kind === ActionKind.Reduce ||
    (kind >= ActionKind.Gather && kind <= ActionKind.Scatterv);
  return hasRoot ? root : NO_ROOT;
}

function nameOf(kind: ActionKind, root: number): string {
  return ACTION_NAMES[kind] + (root === NO_ROOT ? "" : ` with root ${root}`);
}

/** Each kind of fault is reported once, where it first shows. */
export class Checks {
  readonly #debug: DebugLine | undefined;
  /** By rank, how many collectives it has entered. */
  readonly #collectiveCounts: Float64Array;
  /** By their number, those that some rank has yet to enter. */
  readonly #openCollectives = new Map<number, Collective>();
  #finishedRank = -1;
  #collectivesAgree = true;
  #sizesAgree = true;
  #typesAgree = true;

  constructor(private readonly setup: ApplicationSetup, private readonly requests: Requests) {
    this.#debug = setup.debugLog("mpi");
    this.#collectiveCounts = new Float64Array(setup.hosts.length);
  }

  noteMatch(send: Request, receive: Request): void {
    const { contexts, sizesBytes, elementsBytes } = this.requests;
    if (this.#debug !== undefined) {
      const date = this.setup.machine.kernel.now.toFixed(9);
      this.#debug(`${date} ${this.#describe(send)} matches ${this.#placeText(receive)}`);
    }
    if (isOfCollective(contexts[send]!)) return;
    const roomBytes = sizesBytes[receive]!;
    if (this.#sizesAgree && roomBytes !== ANY_SIZE && roomBytes < sizesBytes[send]!) {
      this.#sizesAgree = false;
      this.#warnOfMatch(send, receive, `This receive of ${roomBytes} bytes truncates`);
    }
    // Bytes match any type.
    const sentBytes = elementsBytes[send]!, receivedBytes = elementsBytes[receive]!;
    if (
      sentBytes !== receivedBytes && sentBytes > 1 && receivedBytes > 1 && sizesBytes[send]! > 0 &&
      this.#typesAgree
    ) {
      this.#typesAgree = false;
      const fault = `This receive of ${receivedBytes}-byte elements gets ${sentBytes}-byte ones in`;
      this.#warnOfMatch(send, receive, fault);
    }
  }

  noteCollective(rank: number, action: Action): void {
    if (!this.#collectivesAgree) return;
    const number = this.#collectiveCounts[rank]!++, { kind, line } = action, root = rootOf(action);
    let first = this.#openCollectives.get(number);
    if (first === undefined) {
      first = { kind, root, rank, line, absentCount: this.#collectiveCounts.length };
      if (this.#finishedRank >= 0) return this.#warnOfAbsence(first, this.#finishedRank);
      this.#openCollectives.set(number, first);
    }
    if (first.kind !== kind || first.root !== root) {
      const place = formatPlace(this.setup.source.placeOf(rank, line));
      this.#warnOfCollective(first, `rank ${rank} calls ${nameOf(kind, root)} at ${place}`);
    } else if (--first.absentCount === 0) this.#openCollectives.delete(number);
  }

  noteLastAction(rank: number): void {
    this.#finishedRank = rank;
    const missed = this.#openCollectives.get(this.#collectiveCounts[rank]!);
    if (missed !== undefined) this.#warnOfAbsence(missed, rank);
  }

  /** To be called once nothing more can happen. A send that still blocks is a deadlock instead. */
  warnOfUnreceived(): void {
    const sends = this.requests.select(RequestFlag.Detached | RequestFlag.Unmatched);
    const { contexts, sources, lines } = this.requests, { source, warn } = this.setup;
    // A collective that is left short has been reported as a mismatch or a deadlock.
    const unreceived = sends.filter((send) => !isOfCollective(contexts[send]!));
    for (const send of unreceived.slice(0, MOST_UNRECEIVED_LISTED)) {
      const place = source.placeOf(sources[send]!, lines[send]!);
      warn(`The ${this.#describe(send)} is never received`, place);
    }
    const unlistedCount = unreceived.length - MOST_UNRECEIVED_LISTED;
    if (unlistedCount > 0) warn(`In all, ${unreceived.length} messages are never received`);
  }

  #describe(send: Request): string {
    const { contexts, sources, destinations, tags, sizesBytes } = this.requests;
    const channel = !isOfCollective(contexts[send]!) ? `with tag ${tags[send]}` : "in a collective";
    return `message of ${sizesBytes[send]} bytes from rank ${sources[send]} ` +
      `to rank ${destinations[send]} ${channel}`;
  }

  #placeText(request: Request): string {
    const { requests } = this;
    return formatPlace(
      this.setup.source.placeOf(requests.ownerOf(request), requests.lines[request]!),
    );
  }

  #warnOfMatch(send: Request, receive: Request, fault: string): void {
    const { destinations, lines } = this.requests;
    this.setup.warn(
      `${fault} the ${this.#describe(send)}, sent at ${this.#placeText(send)}. ` +
        "The sender's size decides the time. Later cases are not reported",
      this.setup.source.placeOf(destinations[receive]!, lines[receive]!),
    );
  }

  #warnOfAbsence(collective: Collective, absentRank: number): void {
    this.#warnOfCollective(collective, `rank ${absentRank} finishes without calling it`);
  }

  #warnOfCollective({ kind, root, rank, line }: Collective, difference: string): void {
    this.#collectivesAgree = false;
    this.#openCollectives.clear();
    this.setup.warn(
      `Collectives differ between ranks: rank ${rank} calls ${nameOf(kind, root)} here, but ` +
        `${difference}. If the program uses sub-communicators, which traces do not record, ` +
        "the replayed times are wrong",
      this.setup.source.placeOf(rank, line),
    );
  }
}

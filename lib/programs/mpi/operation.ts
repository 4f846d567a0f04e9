/** One send, receive or non-blocking collective of a program, with the value that the engine knows nothing of. */

import { type Action, describeTransfer, type Group, NO_RANK } from "../../mpi/mod.ts";
import type { Moment, Site } from "../../sanitizer/mod.ts";
import type { Message, MpiRequest } from "./api.ts";
import type { Round } from "./rounds.ts";

export class Operation {
  /** The id of the engine's request, until the operation is taken. */
  request: number | undefined = undefined;
  partner: Operation | undefined = undefined;
  /** Counts up over the application as operations complete. 0 until then. */
  completion = 0;
  /** A send that was complete as soon as it was posted. */
  isDetached = false;
  /** Whether a later call must complete it. */
  isImmediate = false;
  /** Who posted it, in which of its calls, and where. */
  strandId = -1;
  line = 0;
  posting: Moment | undefined = undefined;
  /** The wait or test that completed it. */
  taking: { readonly call: string; readonly moment: Moment } | undefined = undefined;

  /** Ranks are those of the whole application. `sizeBytes` is the room of a receive. */
  constructor(
    readonly kind: MpiRequest["kind"],
    readonly group: Group | undefined,
    readonly rank: number,
    readonly peer: number,
    readonly tag: number,
    readonly sizeBytes: number,
    /** It moves from the send to the receive as they match. */
    public value: unknown = undefined,
  ) {}

  /** The sending end of its message, if it has one. */
  get send(): Operation | undefined {
    return this.kind === "send" ? this : this.partner;
  }

  get isUnreceived(): boolean {
    return this.kind === "send" && this.peer !== NO_RANK && this.partner === undefined;
  }

  /** The ranks that it cannot complete without. */
  get awaitedRanks(): readonly number[] {
    return this.peer < 0 ? [] : [this.peer];
  }

  /** Of a send. */
  pairWith(receive: Operation): void {
    this.partner = receive;
    receive.partner = this;
    receive.value = this.value;
    this.value = undefined;
  }

  describeIn(action: Action): void {
    action.tag = this.tag;
    action.sendElementBytes = action.receiveElementBytes = 1;
    if (this.kind === "send") {
      action.destination = this.peer;
      action.sendCount = this.sizeBytes;
    } else {
      action.source = this.peer;
      action.receiveCount = this.sizeBytes;
    }
  }

  describe(): string {
    return describeTransfer(this.kind === "send", this.peer, this.tag);
  }

  creation(): Site {
    return { ...this.posting!, what: `created the request to ${this.describe()}` };
  }

  /** Only once it is complete. */
  message(): Message {
    const { send, group } = this;
    if (send === undefined || send.peer < 0) {
      return { value: undefined, source: -1, tag: 0, bytes: 0 };
    }
    const source = group?.positionOf(send.rank) ?? send.rank;
    const value = send === this ? undefined : this.value;
    return { value, source, tag: send.tag, bytes: send.sizeBytes };
  }
}

export class CollectiveOperation extends Operation {
  /** @param name As the program calls it. */
  constructor(
    group: Group | undefined,
    rank: number,
    private readonly name: string,
    private readonly round: Round,
    private readonly result: (round: Round) => unknown,
  ) {
    super("collective", group, rank, rank, 0, 0);
    this.isImmediate = true;
  }

  override get awaitedRanks(): readonly number[] {
    return this.round.someAbsent();
  }

  override describe(): string {
    return `take part in ${this.name}`;
  }

  override message(): Message {
    return { ...super.message(), value: this.result(this.round) };
  }
}

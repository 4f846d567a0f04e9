/** Meeting points of senders and receivers. The bytes start to flow once both are there. */

import type { Activity as KernelActivity, Failure } from "../../kernel/mod.ts";
import type { Appointment } from "../runtime/agenda.ts";
import { TransferError } from "../api.ts";
import { failureError } from "../runtime/faults.ts";
import { LinkedQueue, type QueueNode } from "../runtime/linked_queue.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Strand } from "../runtime/strand.ts";
import { ActorActivity } from "./tasks.ts";

/** A named meeting point. At any time, those who wait in it are all senders or all receivers. */
export class Mailbox {
  readonly waiting = new LinkedQueue<Party>();
  /** The last to use the mailbox, whom a deadlock's report expects to come again. */
  lastSender: Strand | undefined = undefined;
  lastReceiver: Strand | undefined = undefined;

  constructor(readonly name: string) {}

  get hasMail(): boolean {
    return this.waiting.first?.isSender ?? false;
  }
}

/** One side of a message. The sender's holds the flow. */
export class Party extends ActorActivity implements Appointment {
  isSender = false;
  #payload: unknown = undefined;
  #sizeBytes = 0;
  #node: QueueNode<Party> | undefined = undefined;
  #peer: Party | undefined = undefined;
  #flow: KernelActivity = 0;
  #token = 0;

  constructor(runtime: Runtime, strand: Strand, call: string, readonly mailbox: Mailbox) {
    super(runtime, strand, call);
  }

  override get isIdle(): boolean {
    return !this.isSender && this.#peer === undefined;
  }

  send(payload: unknown, sizeBytes: number): this {
    this.isSender = true;
    this.#payload = payload;
    this.#sizeBytes = sizeBytes;
    this.mailbox.lastSender = this.strand;
    return this.#meet();
  }

  receive(): this {
    this.mailbox.lastReceiver = this.strand;
    return this.#meet();
  }

  describe(): string {
    const size = this.isSender ? `, ${this.#sizeBytes} bytes` : "";
    return `${this.call}(${JSON.stringify(this.mailbox.name)}${size})`;
  }

  waitsFor(): readonly number[] {
    const other = this.isSender ? this.mailbox.lastReceiver : this.mailbox.lastSender;
    return other === undefined || other === this.strand ? [] : [other.id];
  }

  cancel(): void {
    const peer = this.#peer;
    if (peer === undefined) return this.mailbox.waiting.remove(this.#node!);
    const sender = this.isSender ? this : peer;
    this.runtime.agenda.cancel(sender.#flow, sender.#token);
    const message = `${peer.describe()} failed: ${this.strand.who} gave up in mid-transfer`;
    peer.complete(undefined, () => new TransferError(message));
  }

  onDue(): void {
    const receiver = this.#peer!;
    receiver.complete(this.#payload);
    this.complete(undefined);
    this.#payload = this.#peer = receiver.#peer = undefined;
  }

  onFailure(failure: Failure): void {
    this.runtime.agenda.cancel(this.#flow, this.#token);
    for (const party of [this.#peer!, this]) {
      party.complete(undefined, () => failureError(party.describe(), failure));
    }
  }

  describeEvent(): string {
    return `a message of ${this.#sizeBytes} bytes from ${this.strand.who} reaches ` +
      this.#peer!.strand.who;
  }

  #meet(): this {
    const { waiting } = this.mailbox, peer = waiting.first;
    if (peer === undefined || peer.isSender === this.isSender) {
      this.#node = waiting.push(this);
      return this;
    }
    waiting.shift();
    this.#peer = peer;
    peer.#peer = this;
    peer.#node = undefined;
    if (this.isSender) this.#startFlow(peer);
    else peer.#startFlow(this);
    return this;
  }

  #startFlow(receiver: Party): void {
    const { agenda, machine } = this.runtime;
    const from = this.strand.host, to = receiver.strand.host;
    this.#token = agenda.hold(this);
    try {
      this.#flow = machine.transfer(from, to, this.#sizeBytes, agenda.listener, this.#token);
    } catch (error) {
      this.runtime.fail(error); // The platform has no such route.
    }
  }
}

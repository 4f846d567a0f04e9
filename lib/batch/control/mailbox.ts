/** The one queue through which everything reaches the controller on the master. */

import type { Kernel, Listener, ListenerId } from "../../kernel/kernel.ts";
import type { Execution } from "../execution/runner.ts";
import type { TrackedJob } from "./job.ts";

export interface Sender<Content> {
  /** What the controller does with the message when it arrives. */
  deliver(content: Content): void;
  /** The sender goes on. By then the controller has seen whether the queue is empty. */
  resume?(): void;
}

export interface Controller {
  /** A message has been delivered, and no other is seen to wait. */
  onEmptyQueue(): void;
}

/** Why a message is sent now, which can decide its place among those of the same instant. */
export const enum Occasion {
  /** Its date has come, or its sender's last message has arrived. */
  Due,
  /** The scheduler has just answered. */
  Reply,
  Kill,
  /** A host has ended its switch of power state. */
  Switch,
}

/** Messages travel one at a time. */
export interface Mailbox {
  /** How long the messages delivered so far have travelled. */
  readonly busySeconds: number;
  /** From the host with this id, or else from the master. */
  send<Content>(
    sender: Sender<Content>,
    content: Content,
    occasion?: Occasion,
    hostId?: number,
  ): void;
  /** From a job whose execution has just ended. */
  sendEnd(sender: Sender<TrackedJob>, job: TrackedJob, execution: Execution): void;
}

/** The event of a mailbox, in a debugger's words. */
export const ARRIVAL = "a message to the controller arrives";

interface Message {
  readonly sender: Sender<unknown>;
  readonly content: unknown;
  next: Message | undefined;
}

/** Delivers in the order of sending. A message takes no time, but all else that is due comes first. */
export class InstantMailbox implements Mailbox, Listener {
  readonly busySeconds = 0;

  readonly #kernel: Kernel;
  readonly #controller: Controller;
  readonly #listener: ListenerId;
  /** The message under way. */
  #first: Message | undefined = undefined;
  #last: Message | undefined = undefined;

  constructor(kernel: Kernel, controller: Controller) {
    this.#kernel = kernel;
    this.#controller = controller;
    this.#listener = kernel.addListener(this);
  }

  send<Content>(sender: Sender<Content>, content: Content): void {
    const message = { sender, content, next: undefined };
    if (this.#last === undefined) this.#depart(message);
    else this.#last.next = message;
    this.#last = message;
  }

  sendEnd(sender: Sender<TrackedJob>, job: TrackedJob): void {
    this.send(sender, job);
  }

  onEvent(): void {
    const { sender, content, next } = this.#first!;
    if (next === undefined) this.#first = this.#last = undefined;
    else this.#depart(next);
    sender.deliver(content);
    if (this.#first === undefined) this.#controller.onEmptyQueue();
    sender.resume?.();
  }

  describeEvent(): string {
    return ARRIVAL;
  }

  #depart(message: Message): void {
    this.#first = message;
    this.#kernel.sleep(0, this.#listener, 0);
  }
}

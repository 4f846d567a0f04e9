/** The one queue through which everything reaches the controller on the master. */

import type { IdSet } from "../../base/mod.ts";
import type { Kernel, Listener, ListenerId } from "../../kernel/mod.ts";

export interface Sender<Content> {
  /** What the controller does with the message when it arrives. */
  deliver(content: Content): void;
  /** Lets the sender go on, once the controller has seen whether the queue is empty. */
  resume?(): void;
}

export interface Controller {
  /** Called when a message has been delivered, and the controller sees no other waiting. */
  onEmptyQueue(): void;
}

/** Why a message is sent now, which can decide its place among those of the same instant. */
export const enum Occasion {
  /** The message's date has come, or its sender's previous message has arrived. */
  Due,
  /** The scheduler has just answered. */
  Reply,
  Kill,
  /** A host has ended its switch of power state. */
  Switch,
}

/** What a mailbox may need to know of a job that reports its end. */
export interface EndedJob {
  readonly hosts: IdSet;
  readonly startDate: number;
  readonly finishDate: number;
  /** The workflow that submitted the job, if one did. */
  readonly owner: unknown;
}

export interface EndedExecution {
  /** Whether the job's last step was a parallel task. */
  readonly isInTask: boolean;
  /** A task that outlives the job. The mailbox stops it when the job's report arrives. */
  readonly leftover: Stoppable | undefined;
}

export interface Stoppable {
  stop(): void;
}

/** Carries messages to the controller, one at a time. */
export interface Mailbox {
  /** How long the messages delivered so far have travelled. */
  readonly busySeconds: number;
  /** Sends a message from the host `hostId`, or else from the master. */
  send<Content>(
    sender: Sender<Content>,
    content: Content,
    occasion?: Occasion,
    hostId?: number,
  ): void;
  /** Sends the report of a job whose execution has just ended. */
  sendEnd<Job extends EndedJob>(sender: Sender<Job>, job: Job, execution: EndedExecution): void;
  /** Sends a message on the master that goes before all others. Call it during a delivery. */
  sendFirst<Content>(sender: Sender<Content>, content: Content): void;
  /** Forgets every message. Call it during a delivery, once the kernel's activities are cancelled. */
  clear(): void;
}

/** The event of a mailbox, in a debugger's words. */
export const ARRIVAL = "a message to the controller arrives";

interface Message {
  readonly sender: Sender<unknown>;
  readonly content: unknown;
  next: Message | undefined;
}

/** A first-in, first-out mailbox. A message takes no time, but all else that is due comes first. */
export class InstantMailbox implements Mailbox, Listener {
  readonly busySeconds = 0;

  private readonly listener: ListenerId;
  /** The message under way. */
  private first: Message | undefined = undefined;
  private last: Message | undefined = undefined;

  constructor(private readonly kernel: Kernel, private readonly controller: Controller) {
    this.listener = kernel.addListener(this);
  }

  send<Content>(sender: Sender<Content>, content: Content): void {
    const message = { sender, content, next: undefined };
    if (this.last === undefined) this.depart(message);
    else this.last.next = message;
    this.last = message;
  }

  sendEnd<Job>(sender: Sender<Job>, job: Job): void {
    this.send(sender, job);
  }

  /** Where messages take no time, one that goes first has arrived. */
  sendFirst<Content>(sender: Sender<Content>, content: Content): void {
    sender.deliver(content);
  }

  clear(): void {
    this.first = this.last = undefined;
  }

  onEvent(): void {
    const { sender, content, next } = this.first!;
    if (next === undefined) this.first = this.last = undefined;
    else this.depart(next);
    sender.deliver(content);
    if (this.first === undefined) this.controller.onEmptyQueue();
    sender.resume?.();
  }

  describeEvent(): string {
    return ARRIVAL;
  }

  private depart(message: Message): void {
    this.first = message;
    this.kernel.sleep(0, this.listener, 0);
  }
}

/**
 * The order in which Batsim's controller gets its messages. Those of one instant queue by the round
 * in which they are sent. The controller looks at its queue before the first of them is in.
 */

import type { Kernel, Listener, ListenerId } from "../../kernel/mod.ts";
import {
  ARRIVAL,
  type Controller,
  type EndedExecution,
  type EndedJob,
  type Mailbox,
  Occasion,
  type Sender,
  type Stoppable,
} from "../control/mailbox.ts";
import type { Hardware } from "../timing.ts";
import { Meters } from "./meters.ts";
import { SENDING_ROUNDS } from "./rounds.ts";
import { type Path, pathToMaster, Wire } from "./wire.ts";

/** A message in the queue. The record serves another once it has been delivered. */
class Message {
  content: unknown = undefined;
  /** Why the message is sent. The report of a job's end has no occasion. */
  occasion: Occasion | undefined = undefined;
  /** The sender's host, unless that is the master. */
  hostId: number | undefined = undefined;
  /** Whether the controller first passes the message on to a workflow, on the master. */
  isRelayed = false;
  leftover: Stoppable | undefined = undefined;
  next: Message | undefined = undefined;

  constructor(public sender: Sender<unknown>, public path: Path) {}
}

/** The token of a late look at the queue. That of an arrival is 0. */
const LOOK = 1;

export class TimedMailbox implements Mailbox, Listener {
  busySeconds = 0;

  private readonly kernel: Kernel;
  private readonly listener: ListenerId;
  private readonly wire: Wire;
  private readonly masterPath: Path;
  private readonly pathsById: (Path | undefined)[];
  private firstUnused: Message | undefined = undefined;
  /** The queue. Its first message is on the wire, or will be when this instant ends. */
  private first: Message | undefined = undefined;
  private last: Message | undefined = undefined;
  private isCarrying = false;
  /** The first message that was sent at this instant, and the one before it in the queue. */
  private firstNew: Message | undefined = undefined;
  private lastOld: Message | undefined = undefined;
  private readonly meters: Meters | undefined;

  constructor(private readonly hardware: Hardware, private readonly controller: Controller) {
    this.kernel = hardware.kernel;
    this.meters = hardware.energy && new Meters(hardware.resources.platformHosts.length);
    this.listener = hardware.kernel.addListener(this);
    this.wire = new Wire(hardware, this.listener, this);
    this.pathsById = new Array(hardware.resources.platformHosts.length).fill(undefined);
    this.masterPath = pathToMaster(hardware, hardware.resources.masterHost);
  }

  send<Content>(
    sender: Sender<Content>,
    content: Content,
    occasion: Occasion = Occasion.Due,
    hostId?: number,
  ): void {
    this.add(this.newMessage(sender, content, occasion, hostId));
  }

  sendEnd<Job extends EndedJob>(
    sender: Sender<Job>,
    job: Job,
    { isInTask, leftover }: EndedExecution,
  ): void {
    this.meters?.noteEnd(job, isInTask && leftover === undefined);
    const message = this.add(this.newMessage(sender, job, undefined, job.hosts.first!));
    message.leftover = leftover;
    message.isRelayed = job.owner !== undefined;
  }

  sendFirst<Content>(sender: Sender<Content>, content: Content): void {
    const message = this.newMessage(sender, content, Occasion.Due, undefined);
    message.next = this.first;
    this.first = message;
    this.last ??= message;
    this.lastOld ??= message;
  }

  clear(): void {
    this.first =
      this.last =
      this.firstNew =
      this.lastOld =
        undefined;
  }

  /** Orders this instant's messages, and puts the first on the wire if that is free. */
  endInstant(): void {
    if (this.firstNew?.next !== undefined) this.orderNewMessages();
    this.firstNew = undefined;
    this.meters?.endInstant();
    if (this.isCarrying || this.first === undefined) return;
    this.isCarrying = true;
    this.wire.carry(this.first.path);
  }

  onEvent(token: number): void {
    if (token === LOOK) return this.lookLate();
    const message = this.first!, { sender, content, occasion, path, next } = message;
    this.isCarrying = false;
    this.busySeconds += path.latencySeconds + 1 / path.bytesPerSecond;
    message.leftover?.stop();
    message.leftover = undefined;
    if (message.isRelayed) {
      message.isRelayed = false;
      message.path = this.masterPath;
      return;
    }
    this.meters?.noteArrival(message.hostId);
    const isLastOld = next === this.firstNew;
    this.first = next;
    if (next === undefined) this.last = undefined;
    if (isLastOld) this.lastOld = undefined;
    message.next = this.firstUnused;
    this.firstUnused = message;
    sender.deliver(content);
    if (isLastOld && occasion === Occasion.Switch) this.kernel.post(this.listener, LOOK);
    else if (isLastOld) this.controller.onEmptyQueue();
    sender.resume?.();
  }

  describeEvent(token: number): string {
    return token === LOOK ? "the controller looks for further messages" : ARRIVAL;
  }

  /** After a switch the controller first reads the meters, and others send meanwhile. */
  private lookLate(): void {
    let message = this.first;
    while (message !== undefined && message.occasion === undefined) message = message.next;
    if (message === undefined) this.controller.onEmptyQueue();
  }

  private newMessage(
    sender: Sender<unknown>,
    content: unknown,
    occasion: Occasion | undefined,
    hostId: number | undefined,
  ): Message {
    const message = this.firstUnused ?? new Message(sender, this.masterPath);
    this.firstUnused = message.next;
    message.sender = sender;
    message.content = content;
    message.occasion = occasion;
    message.hostId = hostId;
    message.path = hostId === undefined ? this.masterPath : this.pathFrom(hostId);
    return message;
  }

  private add(message: Message): Message {
    if (this.firstNew === undefined) {
      this.firstNew = message;
      this.lastOld = this.last;
    }
    this.append(message);
    return message;
  }

  private append(message: Message): void {
    message.next = undefined;
    if (this.last === undefined) this.first = message;
    else this.last.next = message;
    this.last = message;
  }

  private orderNewMessages(): void {
    const messages: Message[] = [];
    for (let message = this.firstNew; message; message = message.next) {
      messages.push(message);
    }
    const roundOfEnds = this.meters?.lastRound() ?? 0;
    const roundOf = ({ occasion }: Message) =>
      occasion === undefined ? roundOfEnds : SENDING_ROUNDS[occasion];
    this.last = this.lastOld;
    for (const message of messages.sort((one, other) => roundOf(one) - roundOf(other))) {
      this.append(message);
    }
  }

  private pathFrom(id: number): Path {
    const { hardware } = this, { linkChangeCount } = hardware.tasks;
    if (this.pathsById[id]?.linkChangeCount !== linkChangeCount) this.pathsById[id] = undefined;
    return this.pathsById[id] ??= pathToMaster(hardware, hardware.resources.platformHosts[id]!);
  }
}

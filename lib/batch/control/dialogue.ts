/** Calls the scheduler, and plays its replies out in simulated time. */

import type { DebugLine } from "../../base/mod.ts";
import type { Kernel, Listener, ListenerId } from "../../kernel/mod.ts";
import type { Decider, Decision, Reply, SchedulerEvent } from "../messages.ts";
import type { World } from "../setup.ts";
import { describeDecision } from "./illegal.ts";
import { type Mailbox, Occasion, type Sender } from "./mailbox.ts";
import { RecordedEvents } from "./recorded_events.ts";
import { badDate } from "./verdict.ts";
import { formatDate } from "./wording.ts";

const CALL = 0;
const SEND = 1;

/** `tell` puts a new list in its place. */
const NO_NEWS: SchedulerEvent[] = [];
const NO_REPLY: Reply = { now: 0, decisions: [] };

/** Sends the controller one message for each decision, and an empty one to end the reply. */
export class Dialogue implements Listener, Sender<Decision | undefined> {
  /** True from a request until the end of its reply has been delivered. */
  isBusy = false;
  /** Whether the scheduler has answered the last request of all. */
  isOver = false;
  /** The `now` of the latest request. */
  requestDate = 0;

  private readonly kernel: Kernel;
  private readonly listener: ListenerId;
  private readonly recorded: RecordedEvents;
  private readonly debug: DebugLine | undefined;
  private events = NO_NEWS;
  private reply = NO_REPLY;
  private sentCount = 0;

  constructor(
    private readonly world: World,
    private readonly mailbox: Mailbox,
    private readonly decider: Decider,
    private readonly executor: { apply(decision: Decision): void },
  ) {
    this.kernel = world.kernel;
    this.listener = world.kernel.addListener(this);
    this.recorded = new RecordedEvents(world.kernel.recorder);
    this.debug = world.debugLog("batch");
  }

  /** What the scheduler has yet to hear. */
  get news(): readonly SchedulerEvent[] {
    return this.events;
  }

  get hasNews(): boolean {
    return this.events.length > 0;
  }

  tell(event: SchedulerEvent): void {
    // Most requests hold one event, and a first `push` would make room for 17.
    if (this.events.length === 0) this.events = [event];
    else this.events.push(event);
  }

  /** Sends the news, once the sender of the message just delivered has gone on. */
  call(): void {
    this.isBusy = true;
    this.kernel.post(this.listener, CALL);
  }

  /** Drops the news and the rest of the reply, whose messages and timer the caller cancels. */
  abandon(): void {
    this.events = NO_NEWS;
    this.isBusy = false;
  }

  onEvent(token: number): void {
    if (token === CALL) this.ask();
    else this.send(Occasion.Due);
  }

  describeEvent(token: number): string {
    if (token === CALL) {
      return `the scheduler is told: ${this.events.map(describeEvent).join(", ")}`;
    }
    const decision = this.reply.decisions[this.sentCount];
    return decision ? `the scheduler sends ${describeDecision(decision)}` : "the scheduler is done";
  }

  deliver(decision: Decision | undefined): void {
    if (decision === undefined) {
      this.isBusy = false;
      return;
    }
    // The next decision queues before any message that this one causes.
    this.sendNext(Occasion.Due);
    this.debug?.(`${formatDate(this.kernel.now)}: decision ${describeDecision(decision)}`);
    this.recorded.decision(decision);
    this.executor.apply(decision);
  }

  private ask(): void {
    const { events } = this, now = this.requestDate = this.kernel.now;
    this.events = NO_NEWS;
    this.isOver = events[0]!.type === "ends";
    this.debug?.(`${formatDate(now)}: request ${events.map(describeEvent).join(", ")}`);
    this.recorded.call(events);
    const reply = this.decider.decide({ now, events });
    if (reply instanceof Promise) this.kernel.pauseFor(reply.then((came) => this.play(came)));
    else this.play(reply);
  }

  private play(reply: Reply): void {
    this.recorded.reply(reply.decisions.length);
    if (this.isOver) {
      const late = reply.decisions.find((decision) => "jobId" in decision || "hosts" in decision);
      if (late) this.world.warn(`${describeDecision(late)} is ignored: the simulation is over`);
      return;
    }
    this.reply = reply;
    this.sentCount = 0;
    this.sendNext(Occasion.Reply);
  }

  private send(occasion: Occasion): void {
    this.mailbox.send(this, this.reply.decisions[this.sentCount++], occasion);
  }

  private sendNext(occasion: Occasion): void {
    const decision = this.reply.decisions[this.sentCount], { now } = this.kernel;
    const date = decision === undefined ? this.reply.now : decision.date;
    if (date <= now) this.send(occasion);
    else if (date < Infinity) this.kernel.at(date, this.listener, SEND);
    else throw badDate(this.world, decision, date);
  }
}

function describeEvent(event: SchedulerEvent): string {
  if ("job" in event) return `${event.type} ${event.job.id}`;
  if ("jobs" in event) return `${event.type} ${event.jobs.map(({ job }) => job.id).join(" ")}`;
  return "hosts" in event ? `${event.type} ${event.hosts}` : event.type;
}

/** The one queue through which everything reaches the controller on the master. */

import type { Kernel, Listener, ListenerId } from "../../kernel/kernel.ts";
import { NoRouteError, Route } from "../../platform/route.ts";
import type { World } from "../setup.ts";

export interface Sender<Content> {
  /** What the controller does with the message when it arrives. */
  deliver(content: Content): void;
  /** The sender goes on. By then the controller has seen whether the queue is empty. */
  resume?(): void;
}

export interface Controller {
  /** A message has been delivered, and no other waits. */
  onEmptyQueue(): void;
}

interface Message {
  readonly sender: Sender<unknown>;
  readonly content: unknown;
  readonly latencySeconds: number;
  next: Message | undefined;
}

const LATENCY_OVER = 0;
const ARRIVED = 1;

/** Messages travel one at a time, in the order in which they were sent. */
export class Mailbox implements Listener {
  /** The latency of a message that the master sends to itself. */
  readonly masterSeconds: number;
  /** How long the messages delivered so far have travelled. */
  busySeconds = 0;

  readonly #world: World;
  readonly #kernel: Kernel;
  readonly #controller: Controller;
  readonly #listener: ListenerId;
  readonly #route = new Route();
  /** NaN until a host first sends. */
  readonly #latenciesById: Float64Array;
  /** The message under way. */
  #first: Message | undefined = undefined;
  #last: Message | undefined = undefined;

  constructor(world: World, controller: Controller) {
    this.#world = world;
    this.#kernel = world.kernel;
    this.#controller = controller;
    this.#listener = world.kernel.addListener(this);
    this.#latenciesById = new Float64Array(world.resources.platformHosts.length).fill(NaN);
    this.masterSeconds = this.#routeLatency(world.resources.masterHost);
  }

  /** The latency of a message from the host with this id. */
  secondsFrom(id: number): number {
    if (Number.isNaN(this.#latenciesById[id])) {
      this.#latenciesById[id] = this.#routeLatency(this.#world.resources.platformHosts[id]!);
    }
    return this.#latenciesById[id]!;
  }

  send<Content>(
    sender: Sender<Content>,
    content: Content,
    latencySeconds: number = this.masterSeconds,
  ): void {
    const message = { sender, content, latencySeconds, next: undefined };
    if (this.#last === undefined) this.#depart(message);
    else this.#last.next = message;
    this.#last = message;
  }

  onEvent(stage: number): void {
    // The message's one byte takes a step of its own, so all else due at this date comes first.
    if (stage === LATENCY_OVER) this.#kernel.at(this.#kernel.now, this.#listener, ARRIVED);
    else this.#arrive(this.#first!);
  }

  describeEvent(stage: number): string {
    return `a message to the controller ${stage === ARRIVED ? "arrives" : "ends its latency"}`;
  }

  #arrive({ sender, content, latencySeconds, next }: Message): void {
    this.busySeconds += latencySeconds;
    if (next === undefined) this.#first = this.#last = undefined;
    else this.#depart(next);
    sender.deliver(content);
    if (this.#first === undefined) this.#controller.onEmptyQueue();
    sender.resume?.();
  }

  #depart(message: Message): void {
    this.#first = message;
    const stage = message.latencySeconds > 0 ? LATENCY_OVER : ARRIVED;
    this.#kernel.at(this.#kernel.now + message.latencySeconds, this.#listener, stage);
  }

  #routeLatency(host: number): number {
    try {
      this.#world.platform.route(host, this.#world.resources.masterHost, this.#route);
      return this.#route.latencySeconds;
    } catch (error) {
      if (error instanceof NoRouteError && error.isUndeclared) return 0; // As in Batsim.
      throw error;
    }
  }
}

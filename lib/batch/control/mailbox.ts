/** The one queue through which everything reaches the controller on the master. */

import type { Listener, ListenerId } from "../../kernel/kernel.ts";
import { NoRouteError, Route } from "../../platform/route.ts";
import type { World } from "../setup.ts";
import { type Delay, Wire } from "./wire.ts";

export interface Sender<Content> {
  /** What the controller does with the message when it arrives. */
  deliver(content: Content): void;
  /** The sender goes on. By then the controller has seen whether the queue is empty. */
  resume?(): void;
}

interface Controller {
  /** A message has been delivered, and no other waits. */
  onEmptyQueue(): void;
}

interface Message {
  readonly sender: Sender<unknown>;
  readonly content: unknown;
  readonly delay: Delay;
  next: Message | undefined;
}

const NO_DELAY: Delay = { latencySeconds: 0, byteSeconds: 0 };

/** Messages travel one at a time, in the order in which they were sent. */
export class Mailbox implements Listener {
  /** How long the messages delivered so far have travelled. */
  busySeconds = 0;

  readonly #world: World;
  readonly #controller: Controller;
  readonly #listener: ListenerId;
  readonly #wire: Wire;
  readonly #route = new Route();
  readonly #masterDelay: Delay;
  readonly #delaysById = new Map<number, Delay>();
  /** The message under way. */
  #first: Message | undefined = undefined;
  #last: Message | undefined = undefined;

  constructor(world: World, controller: Controller) {
    this.#world = world;
    this.#controller = controller;
    this.#listener = world.kernel.addListener(this);
    this.#wire = new Wire(world.kernel);
    this.#masterDelay = this.#routeDelay(world.resources.masterHost);
  }

  /** The delay of a message from the host with this id. */
  delayFrom(id: number): Delay {
    let delay = this.#delaysById.get(id);
    if (delay === undefined) {
      delay = this.#routeDelay(this.#world.resources.platformHosts[id]!);
      this.#delaysById.set(id, delay);
    }
    return delay;
  }

  /** The same when the master then passes the message on to itself. */
  relayedDelayFrom(id: number): Delay {
    const { latencySeconds, byteSeconds } = this.delayFrom(id), relay = this.#masterDelay;
    return {
      latencySeconds: latencySeconds + relay.latencySeconds,
      byteSeconds: byteSeconds + relay.byteSeconds,
    };
  }

  send<Content>(sender: Sender<Content>, content: Content, delay: Delay = this.#masterDelay): void {
    const message = { sender, content, delay, next: undefined };
    if (this.#last === undefined) this.#depart(message);
    else this.#last.next = message;
    this.#last = message;
  }

  onEvent(): void {
    const { sender, content, delay, next } = this.#first!;
    this.busySeconds += delay.latencySeconds + delay.byteSeconds;
    if (next === undefined) this.#first = this.#last = undefined;
    else this.#depart(next);
    sender.deliver(content);
    if (this.#first === undefined) this.#controller.onEmptyQueue();
    sender.resume?.();
  }

  describeEvent(): string {
    return "a message to the controller arrives";
  }

  #depart(message: Message): void {
    this.#first = message;
    this.#wire.carry(message.delay, this.#listener);
  }

  #routeDelay(host: number): Delay {
    const { kernel, platform, resources } = this.#world, route = this.#route;
    if (!kernel.countsDown) return NO_DELAY;
    try {
      platform.route(host, resources.masterHost, route);
    } catch (error) {
      if (error instanceof NoRouteError && error.isUndeclared) return NO_DELAY; // As in Batsim.
      throw error;
    }
    let bytesPerSecond = Infinity;
    for (let hop = 0; hop < route.length; hop++) {
      bytesPerSecond = Math.min(bytesPerSecond, platform.linkBandwidth(route.links[hop]!));
    }
    return { latencySeconds: route.latencySeconds, byteSeconds: 1 / bytesPerSecond };
  }
}

/** The calls that a scheduler asks for. */

import { roundFixed } from "../../base/mod.ts";
import type { Listener, ListenerId } from "../../kernel/mod.ts";
import type { Context } from "./context.ts";
import { IllegalDecision } from "./illegal.ts";
import type { Sender } from "./mailbox.ts";
import { formatDate } from "./wording.ts";

const SHORTEST_WAIT_SECONDS = 1e-5;
/** How far a scheduler's present may lag behind the simulation's, since it sees rounded dates. */
const ROUNDING_SECONDS = 1e-6;

export class WakeUps implements Listener, Sender<string | undefined> {
  pendingCount = 0;

  readonly #context: Context;
  readonly #listener: ListenerId;
  /** The ids of the calls that have one, by the token of their timers. The others have token 0. */
  readonly #ids = new Map<number, string>();
  #lastToken = 0;

  constructor(context: Context) {
    this.#context = context;
    this.#listener = context.world.kernel.addListener(this);
  }

  /** `requestDate` is the `now` of the request that the scheduler is answering. */
  add(wakeDate: number, requestDate: number): void {
    const { kernel } = this.#context.world;
    if (!Number.isFinite(wakeDate)) {
      throw new IllegalDecision("bad-date", `its date is ${wakeDate}`);
    }
    if (wakeDate < requestDate && wakeDate < roundFixed(requestDate, 6)) {
      throw new IllegalDecision(
        "past-wake-up",
        `it asks for ${wakeDate} s, and the request's now was ${formatDate(requestDate)}`,
      );
    }
    this.#schedule(wakeDate, wakeDate < kernel.now - ROUNDING_SECONDS, 0);
  }

  /** Adds a call that will be told by its id. If its date has come, it is due at once. */
  addNamed(wakeDate: number, id: string): void {
    this.#ids.set(++this.#lastToken, id);
    this.#schedule(wakeDate, wakeDate <= this.#context.world.kernel.now, this.#lastToken);
  }

  onEvent(token: number): void {
    this.#context.mailbox.send(this, this.#ids.get(token));
    this.#ids.delete(token);
  }

  describeEvent(): string {
    return "a call that the scheduler asked for is due";
  }

  deliver(id: string | undefined): void {
    this.pendingCount--;
    this.#context.scheduler.tell({ date: this.#context.world.kernel.now, type: "wake-up", id });
  }

  #schedule(wakeDate: number, isDue: boolean, token: number): void {
    const { kernel } = this.#context.world, listener = this.#listener;
    this.pendingCount++;
    if (isDue) kernel.post(listener, token);
    else if (wakeDate - kernel.now >= SHORTEST_WAIT_SECONDS) kernel.at(wakeDate, listener, token);
    else kernel.sleep(SHORTEST_WAIT_SECONDS, listener, token);
  }
}

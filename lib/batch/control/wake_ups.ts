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

export class WakeUps implements Listener, Sender<undefined> {
  pendingCount = 0;

  readonly #context: Context;
  readonly #listener: ListenerId;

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
    this.pendingCount++;
    if (wakeDate < kernel.now - ROUNDING_SECONDS) kernel.post(this.#listener, 0);
    else if (wakeDate - kernel.now >= SHORTEST_WAIT_SECONDS) kernel.at(wakeDate, this.#listener, 0);
    else kernel.sleep(SHORTEST_WAIT_SECONDS, this.#listener, 0);
  }

  onEvent(): void {
    this.#context.mailbox.send(this, undefined);
  }

  describeEvent(): string {
    return "a call that the scheduler asked for is due";
  }

  deliver(): void {
    this.pendingCount--;
    this.#context.scheduler.tell({ date: this.#context.world.kernel.now, type: "wake-up" });
  }
}

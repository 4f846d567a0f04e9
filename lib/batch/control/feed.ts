/** Sends the jobs of a workload, or the events of a file, as their dates come. */

import type { Kernel, Listener, ListenerId } from "../../kernel/kernel.ts";
import { submitterSleep } from "../batsim4/rounding.ts";
import type { Mailbox, Sender } from "./mailbox.ts";

export interface Source<Item> {
  /** In the order of their dates. */
  readonly items: readonly Item[];
  dateOf(item: Item): number;
  /** The first one is about to be sent. */
  begin?(): void;
  /** The controller receives one. */
  take(item: Item): void;
  /** The controller learns that there are no more. */
  finish(): void;
}

/** The content of a message is how many items have been sent with it, or this. */
const GOODBYE = -1;

export class Feed<Item> implements Listener, Sender<number> {
  readonly #kernel: Kernel;
  readonly #mailbox: Mailbox;
  readonly #source: Source<Item>;
  readonly #listener: ListenerId;
  #takenCount = 0;
  /** When it last woke up. NaN until its greeting has arrived. */
  #wakeDate = NaN;
  #isFinished = false;

  /** Greets the controller, with a message that holds no item. */
  constructor(kernel: Kernel, mailbox: Mailbox, source: Source<Item>) {
    this.#kernel = kernel;
    this.#mailbox = mailbox;
    this.#source = source;
    this.#listener = kernel.addListener(this);
    mailbox.send(this, 0);
  }

  deliver(sentCount: number): void {
    const source = this.#source;
    while (this.#takenCount < sentCount) source.take(source.items[this.#takenCount++]!);
    if (sentCount !== GOODBYE) return;
    this.#isFinished = true;
    source.finish();
  }

  resume(): void {
    if (this.#isFinished) return;
    const { now, countsDown } = this.#kernel, next = this.#source.items[this.#takenCount];
    if (next === undefined) return this.#mailbox.send(this, GOODBYE);
    if (Number.isNaN(this.#wakeDate)) this.#wakeDate = now;
    const date = this.#source.dateOf(next);
    if (date <= this.#wakeDate) return this.onEvent();
    // Batsim counts the sleep from the last waking, so it runs late by the time the send took.
    if (countsDown) this.#kernel.sleep(submitterSleep(this.#wakeDate, date), this.#listener, 0);
    else if (now === this.#wakeDate) this.#kernel.at(date, this.#listener, 0);
    else this.#kernel.sleep(date - this.#wakeDate, this.#listener, 0);
  }

  /** Sends all that is due. */
  onEvent(): void {
    const source = this.#source, { items } = source;
    let end = this.#takenCount;
    if (end === 0) source.begin?.();
    // A timer may fire a little early. Batsim then sleeps again before others of the same date.
    const { now, countsDown } = this.#kernel, date = source.dateOf(items[end++]!);
    this.#wakeDate = countsDown ? now : Math.max(now, date);
    while (end < items.length && source.dateOf(items[end]!) <= this.#wakeDate) end++;
    this.#mailbox.send(this, end);
  }

  describeEvent(): string {
    return "the next jobs of a workload, or external events, are due";
  }
}

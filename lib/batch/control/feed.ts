/** Sends the jobs of a workload, or the events of a file, as their dates come. */

import type { Kernel, Listener, ListenerId } from "../../kernel/mod.ts";
import type { World } from "../setup.ts";
import type { Timing } from "../timing.ts";
import type { Mailbox, Sender } from "./mailbox.ts";

export interface Source<Item> {
  /** The jobs or events, in the order of their dates. */
  readonly items: readonly Item[];
  dateOf(item: Item): number;
  /** Called just before the first item is sent. */
  begin?(): void;
  /** Called when the controller receives an item. */
  take(item: Item): void;
  /** Called when the controller learns that no item is left. */
  finish(): void;
}

/** The content of a feed's last message. The others hold how many items have been sent so far. */
const GOODBYE = -1;

export class Feed<Item> implements Listener, Sender<number> {
  private readonly kernel: Kernel;
  private readonly timing: Timing;
  private readonly listener: ListenerId;
  private takenCount = 0;
  /** When the feed last woke up. NaN until its greeting has arrived. */
  private wakeDate = NaN;
  private isFinished = false;

  /** Greets the controller, with a message that holds no item. */
  constructor(
    { kernel, timing }: World,
    private readonly mailbox: Mailbox,
    private readonly source: Source<Item>,
  ) {
    this.kernel = kernel;
    this.timing = timing;
    this.listener = kernel.addListener(this);
    mailbox.send(this, 0);
  }

  deliver(sentCount: number): void {
    const { source } = this;
    while (this.takenCount < sentCount) source.take(source.items[this.takenCount++]!);
    if (sentCount !== GOODBYE) return;
    this.isFinished = true;
    source.finish();
  }

  resume(): void {
    if (this.isFinished) return;
    const next = this.source.items[this.takenCount];
    if (next === undefined) return this.mailbox.send(this, GOODBYE);
    if (Number.isNaN(this.wakeDate)) this.wakeDate = this.kernel.now;
    const date = this.source.dateOf(next);
    if (date <= this.wakeDate) this.onEvent();
    else this.timing.sleepBetween(this.wakeDate, date, this.listener);
  }

  /** Sends all the items that are due. */
  onEvent(): void {
    const { source } = this, { items } = source;
    let end = this.takenCount;
    if (end === 0) source.begin?.();
    this.wakeDate = this.timing.wakeDateFor(source.dateOf(items[end++]!));
    while (end < items.length && source.dateOf(items[end]!) <= this.wakeDate) end++;
    this.mailbox.send(this, end);
  }

  describeEvent(): string {
    return "the next jobs of a workload, or external events, are due";
  }
}

/** Joins headings that name no process to the stacks that follow them. */

import type { Report } from "../crash.ts";
import { PlainStacks } from "./plain_stacks.ts";

export class AnnouncedStacks extends PlainStacks {
  /** Headings whose stacks have yet to start. */
  #waiting: Report[] = [];
  #areCausesMixed = false;

  get isWaiting(): boolean {
    return this.#waiting.length > 0;
  }

  announce(report: Report): void {
    this.#areCausesMixed = this.isWaiting &&
      (this.#areCausesMixed || report.cause !== this.#waiting[0]!.cause);
    this.#waiting.push(report);
  }

  /** The stack of one of the headings starts. */
  openAnnounced(): void {
    const report = this.#waiting.pop();
    if (report && this.#areCausesMixed) this.emit({ ...report, isMixed: true });
    this.open(this.#areCausesMixed ? undefined : report);
  }

  /** Headings that got no stack count too. */
  endAll(): void {
    this.end();
    for (const report of this.#waiting.splice(0)) this.emit(report);
  }
}

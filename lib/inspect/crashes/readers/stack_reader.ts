/** What the readers of stacks in a shared log have in common. */

import { MOST_STRAY_LINES, type ReportReader } from "../crash.ts";

/** Ends its reports once the log has long been about other things. */
export abstract class StackReader implements ReportReader {
  #strayLines = Infinity;

  /** Whether a report is under way. If none is, `take` need only look for a heading. */
  protected get isReading(): boolean {
    return this.#strayLines <= MOST_STRAY_LINES;
  }

  read(line: string): void {
    if (this.take(line)) this.#strayLines = 0;
    else if (line !== "" && this.isReading && ++this.#strayLines > MOST_STRAY_LINES) this.end();
  }

  /** Says whether the line belongs to a report of this format. */
  protected abstract take(line: string): boolean;

  abstract end(): void;
}

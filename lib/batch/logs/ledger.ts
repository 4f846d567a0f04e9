/** The account of a log's rows: how many were skipped or adjusted, and why. */

/** `unreadable` rows are skipped too. A `noted` row is used as it is. */
export type Treatment = "unreadable" | "skipped" | "adjusted" | "noted";

export interface Example {
  readonly line: number;
  readonly id?: number | string | undefined;
}

export interface Entry {
  readonly treatment: Treatment;
  /** It never quotes the log, which holds people's names. */
  readonly reason: string;
  count: number;
  /** The first in the file. */
  example: Example;
}

export class Ledger {
  /** Counted apart from the entries, so that their sum can be checked. */
  readCount = 0;
  readonly #entriesByReason = new Map<string, Entry>();

  add(treatment: Treatment, reason: string, { line, id }: Example): void {
    const entry = this.#entriesByReason.get(reason);
    if (entry === undefined) {
      this.#entriesByReason.set(reason, { treatment, reason, count: 1, example: { line, id } });
      return;
    }
    entry.count++;
    if (line < entry.example.line) entry.example = { line, id };
  }

  /** The most frequent first. */
  entries(...treatments: Treatment[]): Entry[] {
    return [...this.#entriesByReason.values()]
      .filter(({ treatment }) => treatments.includes(treatment))
      .sort((one, other) => other.count - one.count);
  }

  count(...treatments: Treatment[]): number {
    return this.entries(...treatments).reduce((sum, { count }) => sum + count, 0);
  }
}

/** What `--explain` adds under the scheduler `slurm`: its reasons over time, and the priority. */

import { briefSeconds, duration, percent, table } from "../../base/mod.ts";
import type { PendingState } from "../../batch/mod.ts";

const MOST_LISTED = 20;

const TERM_NAMES = {
  age: "age",
  fairShare: "fair share",
  jobSize: "job size",
  partition: "partition",
  qos: "QOS",
  association: "association",
  tres: "TRES",
  nice: "nice",
} as const;

export class ReasonHistory {
  /** The first state of each stretch with one reason. */
  readonly #changes: PendingState[] = [];
  #firstEligible: PendingState | undefined;
  #lastEligible: PendingState | undefined;

  get isEmpty(): boolean {
    return this.#changes.length === 0;
  }

  note(state: PendingState): void {
    const changes = this.#changes;
    if (changes.at(-1)?.date === state.date) changes.pop();
    if (changes.at(-1)?.reason !== state.reason) changes.push(state);
    if (state.priority === undefined) return;
    this.#firstEligible ??= state;
    this.#lastEligible = state;
  }

  /** @param endDate When the wait ended. */
  format(endDate: number): string {
    const changes = this.#changes, waited = endDate - changes[0]!.date;
    const stretches = changes.map((state, at) => ({
      ...state,
      seconds: (changes[at + 1]?.date ?? endDate) - state.date,
    })).filter(({ seconds }) => seconds > 0);
    const rows = stretches.slice(0, MOST_LISTED).map(({ date, seconds, reason, priority }) => [
      `from ${briefSeconds(date, 6)}`,
      duration(seconds),
      reason + (priority ? `, at place ${priority.position} of the queue` : ""),
    ]);
    const totals = Array.from(Map.groupBy(stretches, ({ reason }) => reason), ([reason, alike]) => {
      const seconds = alike.reduce((sum, { seconds }) => sum + seconds, 0);
      return [duration(seconds), percent(seconds / waited), reason];
    });
    const moreCount = stretches.length - MOST_LISTED;
    const rest = moreCount > 0 ? `  and ${moreCount} more changes\nIn all:\n${table(totals)}` : "";
    return table(rows) + rest + this.#formatPriority();
  }

  #formatPriority(): string {
    const first = this.#firstEligible, last = this.#lastEligible;
    if (first === undefined || last === undefined) return "";
    const { terms } = last.priority!, both = [first.priority!, last.priority!];
    if (terms === undefined) return "Its priority followed the order of arrival.\n";
    const names = Object.keys(TERM_NAMES) as (keyof typeof terms)[];
    const rows = names.filter((name) => both.some((it) => it.terms![name] !== 0))
      .map((name) => [...both.map((it) => `${Math.round(it.terms![name])}`), TERM_NAMES[name]]);
    return "Its priority, when it became eligible and at the end of its wait:\n" +
      table([...rows, [...both.map(({ value }) => `${value}`), "in all"]]);
  }
}

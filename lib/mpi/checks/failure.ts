/** The report on a replay that a failure has ended. A trace cannot say how its program would go on. */

import { formatPlace, formatSeconds, plural, VerdictError } from "../../base/mod.ts";
import { Alarm, describeFailure, type Failure, type Kernel } from "../../kernel/mod.ts";
import type { Application } from "../engine/application.ts";

const MOST_SHOWN = 20;

/** Gathers all who are hit at one instant, and then throws a `VerdictError`. */
export class FailureReport {
  readonly #alarm: Alarm;
  /** What has gone down, and the lines on who was hit by each. */
  readonly #hits: [failure: Failure, describe: () => string | undefined][] = [];

  constructor(
    private readonly kernel: Kernel,
    private readonly application: Application,
    private readonly hosts: Int32Array,
  ) {
    this.#alarm = new Alarm(kernel, "a failure ends the replay", () => this.#conclude());
    application.onMessageFailed = (message, failure) => this.#add(failure, () => message);
  }

  noteHostDown(host: number, failure: Failure): void {
    this.hosts.forEach((its, rank) => {
      if (its === host) this.#add(failure, () => this.#describeRank(rank));
    });
  }

  #add(failure: Failure, describe: () => string | undefined): void {
    this.#hits.push([failure, describe]);
    this.#alarm.setNow();
  }

  /** A rank that has finished loses nothing. */
  #describeRank(rank: number): string | undefined {
    const state = this.application.stateOf(rank);
    if (state === undefined) return undefined;
    return state.line === 0
      ? `rank ${rank} dies before its first action`
      : `rank ${rank} dies in ${state.action}, at ${formatPlace(state.place)}`;
  }

  #conclude(): void {
    const hits = this.#hits.splice(0).flatMap(([failure, describe]) => {
      const line = describe();
      return line === undefined ? [] : [`${describeFailure(failure)}: ${line}`];
    });
    if (hits.length === 0) return;
    const { unfinishedCount } = this.application, hiddenCount = hits.length - MOST_SHOWN;
    throw new VerdictError([
      `Failure at ${formatSeconds(this.kernel.now)}, with ${unfinishedCount} of ` +
      `${plural(this.hosts.length, "rank")} unfinished`,
      ...hits.slice(0, MOST_SHOWN),
      ...hiddenCount > 0 ? [`and ${hiddenCount} more`] : [],
    ].join("\n  "));
  }
}

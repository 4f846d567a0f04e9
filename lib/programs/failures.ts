/** What a host that goes down does to the actors of a program. */

import { formatSeconds, plural, type Warn } from "../base/mod.ts";
import { describeFailure, type Failure } from "../kernel/mod.ts";
import type { Stage } from "./actors/stage.ts";
import type { Strand } from "./runtime/strand.ts";

/** Kills the host's actors, and drops what they have posted that nobody has begun to receive. */
export function failHost({ runtime, mailboxes }: Stage, host: number, failure: Failure): void {
  for (const strand of runtime.strands) if (strand.host === host) runtime.kill(strand, failure);
  for (const { waiting } of mailboxes.values()) {
    for (const party of waiting.toArray()) if (party.strand.host === host) party.cancel();
  }
}

/** A makespan alone would not show that some of the work was never done. */
export function warnOfVictims(strands: readonly Strand[], warn: Warn): void {
  const victims = strands.filter(({ failure }) => failure !== undefined);
  if (victims.length === 0) return;
  const first = victims.reduce((one, other) => other.finishDate < one.finishDate ? other : one);
  warn(
    `Failures killed ${plural(victims.length, "actor")}, first ${first.who} at ` +
      `${formatSeconds(first.finishDate)}: ${describeFailure(first.failure!)}`,
  );
}

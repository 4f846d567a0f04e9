/** Judges the calls that the recorder has only counted and timed. */

import { InputError, percent, plural, shortTime } from "../../base/mod.ts";
import type { End, Tally } from "./format.ts";

/** Calls that hold up no other rank cannot matter below this share of every rank's time. */
const NEGLIGIBLE_SHARE = 0.01;
const MOST_LISTED = 6;

/** A note on them, if there are any. Unless `areComputation`, it throws if they could matter. */
export function judgeUnmodelled(
  ends: readonly End[],
  areComputation: boolean,
  folder: string,
): string | undefined {
  const tallies = ends.flatMap(({ unmodelled }) => unmodelled);
  if (tallies.length === 0) return undefined;
  const share = ends.reduce(
    (most, { unmodelled, nanoseconds = 0 }) =>
      Math.max(most, total(unmodelled, "nanoseconds") / Math.max(1, nanoseconds)),
    0,
  );
  const calls = `${listCalls(tallies)}. They took up to ${percent(share)} of a rank's time`;
  const communicates = tallies.some(({ communicates }) => communicates);
  if (areComputation || (!communicates && share < NEGLIGIBLE_SHARE)) {
    return `Calls that are not modelled are taken as computation: ${calls}.`;
  }
  throw new InputError(
    `The program makes calls that are not modelled: ${calls}` +
      `${communicates ? ", and ranks may wait for each other in them" : ""}. ` +
      "Give --assume unmodelled:compute to take their recorded time as computation",
    { file: folder },
  );
}

function listCalls(tallies: readonly Tally[]): string {
  const byName = [...Map.groupBy(tallies, ({ name }) => name)]
    .sort(([, one], [, other]) => total(other, "nanoseconds") - total(one, "nanoseconds"));
  const listed = byName.slice(0, MOST_LISTED).map(([name, same]) =>
    `${name} (${plural(total(same, "count"), "call")}, ${
      shortTime(total(same, "nanoseconds") / 1e9)
    })`
  );
  const restCount = byName.length - listed.length;
  return listed.join(", ") + (restCount > 0 ? ` and ${restCount} more` : "");
}

function total(tallies: readonly Tally[], field: "count" | "nanoseconds"): number {
  return tallies.reduce((sum, tally) => sum + tally[field], 0);
}

/** Says who waits for whom. */

import { formatSeconds } from "../base/mod.ts";
import { listNames, shortened } from "./lists.ts";
import type { Finding, Site } from "./report.ts";

/** An actor or a rank that can never go on. */
export interface Waiter {
  readonly id: number;
  /** Follows the noun: a rank's number, or an actor's name in quotes. */
  readonly name: string;
  /** What the waiter is doing, such as `in recv`. Waiters that do the same are grouped. */
  readonly doing: string;
  /** The ids of those who could end its wait. Those of others than waiters are ignored. */
  readonly waitsFor: readonly number[];
  /** Asked of the few that are shown: the wait first, then any that explain it, such as a lock. */
  sites(): readonly [Site, ...Site[]];
}

interface Deadlock {
  readonly date: number;
  readonly noun: "actor" | "rank";
  /** How many ranks or actors there are, including those that have finished. */
  readonly totalCount: number;
  /** The blocked ranks or actors, by ascending id. There is at least one. */
  readonly waiters: readonly Waiter[];
}

// Limits that keep a report on a million waiters to a screen or two.
const MOST_GROUPS = 8;
const MOST_EXAMPLES = 3;
const MOST_OF_CYCLE = 4;

export function deadlockFinding({ date, noun, totalCount, waiters }: Deadlock): Finding {
  const namesOf = (some: readonly Waiter[]) => some.map(({ name }) => name);
  const cycle = findCycle(waiters), round = [...shortened(namesOf(cycle)), cycle[0]?.name];
  // Small groups come first: they are the cause.
  const groups = [...Map.groupBy(waiters, ({ doing }) => doing).values()]
    .sort((one, other) => one.length - other.length);
  const listed = groups.slice(0, MOST_GROUPS);
  const others = groups.slice(MOST_GROUPS).flat().sort((one, other) => one.id - other.id);
  const shown = new Set([
    ...cycle.slice(0, MOST_OF_CYCLE),
    ...listed.flatMap((group) => group.slice(0, MOST_EXAMPLES)),
  ]);
  const [operation, ...earlier] = [...shown].flatMap((waiter) => waiter.sites());
  const detail = [
    `Deadlock at ${
      formatSeconds(date)
    }: ${waiters.length} of ${totalCount} ${noun}s can never finish`,
    ...cycle.length > 0 ? [`cycle of ${noun}s: ${round.join(" -> ")}`] : [],
    ...listed.map((group) => {
      const hiddenCount = group.filter((waiter) => !shown.has(waiter)).length;
      const more = hiddenCount > 0 ? ` (those below, and ${hiddenCount} more alike)` : "";
      return `${listNames(noun, namesOf(group))} ${group[0]!.doing}${more}`;
    }),
    ...others.length > 0 ? [`${listNames(noun, namesOf(others))} in other waits`] : [],
  ].join("\n");
  return { name: "deadlock", detail, operation: operation!, earlier };
}

/** A search by depth, without recursion: a ring may have a million members. Empty if none. */
function findCycle(waiters: readonly Waiter[]): Waiter[] {
  const unexplored = new Map(waiters.map((waiter) => [waiter.id, waiter]));
  const path: Waiter[] = [], cursors: number[] = [], depths = new Map<number, number>();
  const enter = (waiter: Waiter) => {
    unexplored.delete(waiter.id);
    depths.set(waiter.id, path.length);
    path.push(waiter);
    cursors.push(0);
  };
  for (const start of unexplored.values()) {
    enter(start);
    while (path.length > 0) {
      const id = path.at(-1)!.waitsFor[cursors[path.length - 1]!++];
      if (id === undefined) {
        depths.delete(path.pop()!.id);
        cursors.pop();
      } else if (depths.has(id)) return path.slice(depths.get(id));
      else if (unexplored.has(id)) enter(unexplored.get(id)!);
    }
  }
  return [];
}

/** What `prony run` prints by default. */

import { plural } from "../../base/mod.ts";
import type { SimulationResult } from "../../programs/mod.ts";
import { formatMakespan } from "./makespan.ts";

export function formatSummary(result: SimulationResult): string {
  const { makespan, actors } = result;
  const hostCount = new Set(actors.map(({ host }) => host)).size;
  const killedCount = actors.filter(({ killed }) => killed).length;
  const last = actors.findLast(({ finish, killed }) => finish === makespan && !killed);
  const placement = `${actors.length} on ${plural(hostCount, "host")}` +
    (killedCount > 0 ? `, ${killedCount} killed` : "");
  return `makespan   ${formatMakespan(result)}\n` +
    `actors     ${actors.length > 0 ? placement : "none: the program spawned no actor"}\n` +
    (last ? `last       ${last.name} on ${last.host}\n` : "");
}

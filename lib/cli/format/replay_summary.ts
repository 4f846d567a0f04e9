/** What `prony replay` prints by default. */

import { formatSeconds, labelledLines, percent, plural } from "../../base/mod.ts";
import type { RankResult, RealRun, ReplayResult } from "../../mpi/mod.ts";
import { formatMakespan } from "./makespan.ts";

const SLOWEST_SHOWN = 3;

export function formatSummary(result: ReplayResult): string {
  const { dialect, recorded, ranks, notes = [] } = result;
  const meanOf = (part: "finish" | "computing" | "sleeping" | "waiting") =>
    ranks.reduce((sum, rank) => sum + rank[part], 0) / ranks.length;
  const meanFinish = meanOf("finish");
  const meanLine = (mean: number) =>
    `${formatSeconds(mean)} per rank` +
    (meanFinish > 0 ? ` (${percent(mean / meanFinish)})` : "");
  const hostCount = new Set(ranks.map(({ host }) => host)).size;
  const slowest = ranks.toSorted((one, other) => other.finish - one.finish).slice(0, SLOWEST_SHOWN);
  const rows = [
    ["makespan", formatMakespan(result)],
    ...recorded ? [["recorded", describeRealRun(recorded)]] : [],
    ["ranks", `${ranks.length} on ${plural(hostCount, "host")}`],
    ["computing", meanLine(meanOf("computing"))],
    ...meanOf("sleeping") > 0 ? [["sleeping", meanLine(meanOf("sleeping"))]] : [],
    ["waiting", meanLine(meanOf("waiting"))],
    ...slowest.map((rank, index) => [index === 0 ? "slowest" : "", describeRank(rank)]),
    ...recorded ? [] : [["dialect", dialect]],
  ];
  return labelledLines(rows, 11) + notes.map((note) => `${note}\n`).join("");
}

function describeRealRun({ wallTime, clock }: RealRun): string {
  const timing = clock === "none" ? "left out" : `timed by the ${clock} clock`;
  return `${formatSeconds(wallTime)} of wall time, with computation ${timing}`;
}

function describeRank({ rank, host, finish, computing, waiting }: RankResult): string {
  return `rank ${rank} on ${host} finishes at ${formatSeconds(finish)} ` +
    `(computing ${formatSeconds(computing)}, waiting ${formatSeconds(waiting)})`;
}

/** What `prony replay` prints by default. */

import type { RankResult, ReplayResult } from "../mpi/replay.ts";

const SLOWEST_SHOWN = 3;

export function formatSummary({ makespan, dialect, ranks }: ReplayResult): string {
  const meanOf = (part: "finish" | "computing" | "sleeping" | "waiting") =>
    ranks.reduce((sum, rank) => sum + rank[part], 0) / ranks.length;
  const meanFinish = meanOf("finish");
  const meanLine = (mean: number) =>
    `${seconds(mean)} per rank` +
    (meanFinish > 0 ? ` (${(100 * mean / meanFinish).toFixed(1)}%)` : "");
  const hostCount = new Set(ranks.map(({ host }) => host)).size;
  const slowest = ranks.toSorted((one, other) => other.finish - one.finish).slice(0, SLOWEST_SHOWN);
  const rows = [
    ["makespan", seconds(makespan)],
    ["ranks", `${ranks.length} on ${hostCount} ${hostCount === 1 ? "host" : "hosts"}`],
    ["computing", meanLine(meanOf("computing"))],
    ...meanOf("sleeping") > 0 ? [["sleeping", meanLine(meanOf("sleeping"))]] : [],
    ["waiting", meanLine(meanOf("waiting"))],
    ...slowest.map((rank, index) => [index === 0 ? "slowest" : "", describeRank(rank)]),
    ["dialect", dialect],
  ];
  return rows.map(([label, value]) => `${label!.padEnd(11)}${value}\n`).join("") +
    "Collectives are taken to span all ranks, since SimGrid does not record communicators.\n";
}

function describeRank({ rank, host, finish, computing, waiting }: RankResult): string {
  return `rank ${rank} on ${host} finishes at ${seconds(finish)} ` +
    `(computing ${seconds(computing)}, waiting ${seconds(waiting)})`;
}

export function seconds(value: number): string {
  return `${value.toFixed(9)} s`;
}

import { assert, assertEquals } from "@std/assert";
import { ActionKind } from "../../../lib/mpi/action.ts";
import { ALGORITHMS } from "../../../lib/mpi/collectives/catalogue.ts";
import { isPowerOfTwo } from "../../../lib/mpi/collectives/shapes.ts";
import { Random } from "../../support/random.ts";
import { type Call, type Learnt, planAll, rehearse } from "./rehearsal.ts";

const KINDS = {
  allgather: ActionKind.Allgather,
  allgatherv: ActionKind.Allgatherv,
  allreduce: ActionKind.Allreduce,
  alltoall: ActionKind.Alltoall,
  alltoallv: ActionKind.Alltoallv,
  barrier: ActionKind.Barrier,
  bcast: ActionKind.Bcast,
  gather: ActionKind.Gather,
  gatherv: ActionKind.Gatherv,
  reduce: ActionKind.Reduce,
  reduce_scatter: ActionKind.ReduceScatter,
  scan: ActionKind.Scan,
  scatter: ActionKind.Scatter,
  scatterv: ActionKind.Scatterv,
};

/** Whose data a rank needs, as bits, and the fewest elements that can bring it. */
function needs(collective: string, { rankCount, count, root = 0 }: Call, rank: number) {
  const counts = typeof count === "number" ? Array<number>(rankCount).fill(count) : count;
  const own = counts[rank]!;
  const others = counts.reduce((total, each) => total + each) - own;
  const everyone = (1n << BigInt(rankCount)) - 1n;
  const one = rankCount > 1 ? own : 0;
  if (collective === "barrier") return { news: everyone, count: 0 };
  if (collective === "scan") return { news: (1n << BigInt(rank)) - 1n, count: rank > 0 ? own : 0 };
  if (/^(bcast|scatter)/.test(collective)) {
    return { news: 1n << BigInt(root), count: rank === root ? 0 : own };
  }
  if (/^(gather|reduce$)/.test(collective) && rank !== root) return { news: 0n, count: 0 };
  if (collective.includes("gather")) return { news: everyone, count: others };
  return { news: everyone, count: collective.includes("alltoall") ? own * (rankCount - 1) : one };
}

function assertDelivered(collective: string, call: Call, learnt: Learnt[], label: string): void {
  learnt.forEach(({ news, receivedBytes }, rank) => {
    const needed = needs(collective, call, rank);
    assertEquals(news & needed.news, needed.news, `${label}: rank ${rank} misses someone`);
    assert(receivedBytes >= needed.count * call.elementBytes!, `${label}: rank ${rank} lacks data`);
  });
}

/** One rank per host, several on each in blocks or by turns, or any number anywhere. */
function randomHosts(random: Random, rankCount: number): number[] {
  const width = random.integer(1, Math.min(rankCount, 6));
  const hostOf = random.pick([
    (rank: number) => rank,
    (rank: number) => Math.floor(rank / width),
    (rank: number) => rank % width,
    () => random.integer(0, width),
  ]);
  return Array.from({ length: rankCount }, (_, rank) => hostOf(rank));
}

for (const [collective, kind] of Object.entries(KINDS)) {
  const algorithms = collective in ALGORITHMS
    ? Object.keys(ALGORITHMS[collective as keyof typeof ALGORITHMS])
    : ["default"];
  Deno.test(`every ${collective} algorithm delivers its data with no deadlock on 1 to 33 ranks`, () => {
    const random = new Random(kind);
    const isVector = /v$|_scatter/.test(collective);
    for (const algorithm of algorithms) {
      for (let rankCount = 1; rankCount <= 33; rankCount++) {
        if (algorithm === "pair" && !isPowerOfTwo(rankCount)) continue;
        for (const hasEmptyBlocks of [false, false, true]) {
          const draw = () =>
            hasEmptyBlocks && random.chance(0.5) ? 0 : Math.floor(random.magnitude(1, 1e5));
          const call = {
            kind,
            rankCount,
            count: isVector && random.chance(0.8)
              ? Array.from({ length: rankCount }, draw)
              : draw(),
            hosts: randomHosts(random, rankCount),
            root: random.integer(0, rankCount - 1),
            elementBytes: random.pick(hasEmptyBlocks ? [0, 1, 8] : [1, 4, 8]),
          };
          const label = `${collective} ${algorithm} ${JSON.stringify(call)}`;
          const learnt = rehearse(planAll({ [collective]: algorithm }, call), label);
          if (!hasEmptyBlocks) assertDelivered(collective, call, learnt, label);
        }
      }
    }
  });
}

Deno.test("every rooted algorithm works from every root", () => {
  for (const collective of ["bcast", "gather", "reduce", "scatter"] as const) {
    for (const algorithm of Object.keys(ALGORITHMS[collective])) {
      for (let rankCount = 1; rankCount <= 33; rankCount++) {
        for (let root = 0; root < rankCount; root++) {
          const call = { kind: KINDS[collective], rankCount, root, count: 1100, elementBytes: 8 };
          const label = `${collective} ${algorithm} ${JSON.stringify(call)}`;
          const learnt = rehearse(planAll({ [collective]: algorithm }, call), label);
          assertDelivered(collective, call, learnt, label);
        }
      }
    }
  }
});

/** Open MPI's choice of an algorithm, by the number of ranks and the size. */

import type { CollectiveName } from "../../models/mod.ts";
import * as allgather from "./allgather.ts";
import * as allreduce from "./allreduce.ts";
import * as alltoall from "./alltoall.ts";
import * as barrier from "./barrier.ts";
import * as bcast from "./bcast.ts";
import * as segmented from "./bcast_segmented.ts";
import * as rooted from "./gather_scatter.ts";
import * as reduce from "./reduce.ts";
import * as reduceScatter from "./reduce_scatter.ts";
import { type DecisionTable, decisionTable } from "./decision_table.ts";
import type { Algorithm } from "./participant.ts";

const ALLGATHER = decisionTable({
  bruck: allgather.allgatherBruck,
  doubling: allgather.allgatherDoubling,
  neighbours: allgather.allgatherNeighbours,
  pairwise: allgather.allgatherPairwise,
  ring: allgather.allgatherRing,
}, {
  1: "pairwise",
  3: "doubling",
  32: "doubling, 1K neighbours, 64K ring",
  64: "doubling, 512 neighbours, 64K ring",
  128: "doubling, 512 neighbours, 128K ring, 512K neighbours, 1M ring",
  256: "doubling, 32 bruck, 128 doubling, 1K neighbours, 128K ring, 512K neighbours, 1M ring",
  512: "doubling, 64 bruck, 256 doubling, 2K neighbours",
  1024: "doubling, 4 bruck, 8 doubling, 16 bruck, " +
    "32 doubling, 256 bruck, 512 doubling, 4K neighbours",
  2048: "bruck, 32 doubling, 128 bruck, 512 doubling, 4K neighbours",
  4096: "doubling, 2 bruck, 8 doubling, 16 bruck, 512 doubling, 4K neighbours",
});

const ALLGATHERV = decisionTable({
  bruck: allgather.allgatherBruck,
  gatherBcast: allgather.allgatherThroughRankZero,
  neighbours: allgather.allgatherNeighbours,
  pairwise: allgather.allgatherPairwise,
  relay: allgather.allgatherRelay,
}, {
  1: "relay, 2K pairwise, 4K relay, 8K pairwise",
  3: "gatherBcast, 256 neighbours, 4K relay, 8K neighbours, 16K bruck, 256K neighbours",
  8: "gatherBcast, 1K bruck",
  16: "gatherBcast, 128 bruck, 256K relay",
  32: "gatherBcast, 256 bruck, 8K relay",
  64: "gatherBcast, 256 bruck, 4K relay",
  128: "bruck, 1K neighbours, 64K relay",
  256: "bruck, 1K relay",
  512: "bruck, 512 gatherBcast, 1K bruck, 4K neighbours, 1M relay",
  1024: "bruck, 4K neighbours",
});

const ALLREDUCE = decisionTable({
  doubling: allreduce.allreduceDoubling,
  halving: allreduce.allreduceHalving,
  reduceBcast: allreduce.allreduceByChosenPair,
  ring: allreduce.allreduceRing,
  segmented: allreduce.allreduceSegmentedRing,
}, {
  1: "ring, 8 doubling, 4K ring, 8K doubling, 16K ring, 64K segmented, 256K halving",
  4: "ring, 16 doubling, 8K halving",
  8: "doubling, 8K halving",
  16: "segmented, 64 doubling, 4K halving",
  32: "segmented, 128 halving",
  64: "doubling, 256K halving",
  128: "reduceBcast, 128K doubling, 256K halving",
  256: "reduceBcast, 4K halving",
  512: "reduceBcast, 2K doubling, 16K halving",
  2048: "reduceBcast, 2K segmented, 4K doubling, 16K halving",
  4096: "reduceBcast, 2K segmented, 16K doubling, 32K halving",
});

const ALLTOALL = decisionTable({
  bruck: alltoall.alltoallBruck,
  linear: alltoall.alltoallLinear,
  pairwise: alltoall.alltoallPairwise,
}, {
  1: "pairwise, 2 linear, 4 pairwise, 16 linear, 64 pairwise, " +
    "256 linear, 4K pairwise, 32K linear, 1M pairwise",
  3: "linear, 512K pairwise, 1M linear",
  8: "linear",
  16: "linear, 4 bruck, 512 linear",
  32: "bruck, 512 linear",
  64: "bruck, 1K linear, 256K pairwise",
  256: "bruck, 1K linear, 32K pairwise",
  512: "bruck, 512 linear, 256K pairwise",
  1024: "bruck, 512 linear",
  2048: "bruck, 1K linear",
  4096: "bruck, 2K linear",
});

const ALLTOALLV = decisionTable({
  ascending: alltoall.alltoallvAscending,
  pairwise: alltoall.alltoallPairwise,
}, {
  1: "pairwise",
  4: "ascending",
  64: "pairwise",
  128: "ascending",
  256: "pairwise",
  1024: "ascending",
});

const BARRIER = decisionTable({
  bruck: barrier.barrierBruck,
  doubling: barrier.barrierDoubling,
  linear: barrier.barrierLinear,
  tree: barrier.barrierTree,
}, {
  1: "doubling",
  4: "linear",
  8: "doubling",
  64: "bruck",
  256: "tree",
  512: "bruck",
  1024: "tree",
  4096: "bruck",
});

const BCAST = decisionTable({
  binary: segmented.bcastStreamedBinary,
  binomial: bcast.bcastBinomial,
  chain: segmented.bcastStreamedChain,
  knomial: bcast.bcastFourNomial,
  pipeline: segmented.bcastPipeline,
  scatter: bcast.bcastScatterThenDoubling,
  split: segmented.bcastSplitBinary,
}, {
  1: "pipeline, 32 binary, 256 pipeline, 512 knomial, 1K chain, " +
    "32K binary, 128K pipeline, 256K chain, 512K binomial, 1M binary",
  4: "binary, 64 binomial, 128 binary, 2K binomial, 8K chain, 1M pipeline",
  8: "knomial, 8 binary, 64 knomial, 4K binary, 16K binomial, 32K chain",
  16: "knomial, 4K binomial, 1M scatter",
  32: "binomial, 2K knomial",
  64: "knomial",
  128: "binomial, 2 binary, 16K chain, 32K binary, 64K knomial",
  256: "knomial, 16K split, 32K knomial",
  1024: "knomial, 512K scatter",
  2048: "knomial, 256K scatter",
  4096: "knomial, 8K binary, 16K knomial, 256K scatter",
});

const GATHER = decisionTable({
  binomial: rooted.gatherBinomial,
  inTurn: rooted.gatherInTurn,
  onCall: rooted.gatherOnCall,
}, {
  1: "onCall, 2 inTurn, 4 binomial, 32K inTurn, 64K binomial, 128K onCall",
  4: "binomial, 1K inTurn, 8K binomial, 32K inTurn, 256K onCall",
  8: "binomial",
  256: "binomial, 2K inTurn, 8K binomial",
  512: "binomial",
});

const REDUCE = decisionTable({
  binary: reduce.reduceSegmentedBinary,
  binomial: reduce.reduceSegmentedBinomial,
  chains: reduce.reduceSegmentedChains,
  inOrder: reduce.reduceInOrderBinary,
  inTurn: reduce.reduceInTurn,
  pipeline: reduce.reducePipeline,
}, {
  1: "inTurn, 8 binary, 16 pipeline, 32 inTurn, 256K pipeline, 512K chains, 1M pipeline",
  4: "binary, 4K chains, 64K binomial, 256K inTurn, 512K binomial, 1M inTurn",
  8: "binary, 8K binomial",
  16: "binary, 4K binomial",
  32: "binomial",
  256: "binomial, 8K inOrder, 16K binomial",
  512: "binomial",
  2048: "binomial, 512 inOrder, 1K binomial, 8K inOrder, 16K binomial",
  4096: "binomial, 16 inOrder, 32 binomial, 1K inOrder, 2K binomial, 8K inOrder, 16K binomial",
});

const REDUCE_SCATTER = decisionTable({
  butterfly: reduceScatter.reduceScatterButterfly,
  default: reduceScatter.reduceScatterDefault,
  halving: reduceScatter.reduceScatterHalving,
  ring: reduceScatter.reduceScatterRing,
}, {
  1: "ring, 64K butterfly, 128K ring",
  4: "default, 8 halving, 256K ring",
  8: "halving, 256K ring",
  32: "default, 64 halving, 2K butterfly, 512K ring",
  64: "default, 256 halving, 512 butterfly, 2K halving, 4K butterfly",
  128: "default, 256 halving, 512 butterfly",
  256: "default, 256 halving, 1K butterfly",
  512: "default, 512 halving, 2K butterfly, 8K halving, 16K butterfly",
  1024: "default, 512 halving, 4K butterfly, 16K halving, 32K butterfly",
  2048: "default, 512 halving, 4K butterfly",
  4096: "default, 1K halving, 8K butterfly",
});

const SCATTER = decisionTable({
  atOnce: rooted.scatterAtOnce,
  binomial: rooted.scatterBinomial,
  inTurn: rooted.scatterInTurn,
}, {
  1: "atOnce, 2 inTurn, 128K atOnce, 256K inTurn",
  4: "binomial, 2K inTurn, 4K binomial, 8K inTurn, 32K atOnce, 1M inTurn",
  8: "binomial, 16K atOnce, 1M inTurn",
  16: "binomial, 16K inTurn, 32K atOnce",
  32: "binomial, 512 atOnce, 8K binomial, 16K atOnce",
  64: "binomial, 512 atOnce",
});

function bySize(table: DecisionTable): Algorithm {
  return (self, data) => table(self.rankCount, data.sizeBytes)(self, data);
}

export const OMPI_SELECTOR: Readonly<Record<CollectiveName, Algorithm>> = {
  allgather: bySize(ALLGATHER),
  allgatherv: (self, data) => {
    const meanBytes = data.count * data.elementBytes / self.rankCount;
    ALLGATHERV(self.rankCount, meanBytes)(self, data);
  },
  allreduce: bySize(ALLREDUCE),
  alltoall: bySize(ALLTOALL),
  alltoallv: bySize(ALLTOALLV),
  barrier: bySize(BARRIER),
  bcast: bySize(BCAST),
  gather: bySize(GATHER),
  reduce: bySize(REDUCE),
  reduce_scatter: bySize(REDUCE_SCATTER),
  scatter: bySize(SCATTER),
};

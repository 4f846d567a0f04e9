/** Open MPI's choice of an algorithm, by the number of ranks and the size. */

import type { CollectiveName } from "../../models/mod.ts";
import {
  allgatherBruck,
  allgatherDoubling,
  allgatherNeighbours,
  allgatherPairwise,
  allgatherRelay,
  allgatherRing,
  allgatherThroughRankZero,
} from "./allgather.ts";
import {
  allreduceByChosenPair,
  allreduceDoubling,
  allreduceHalving,
  allreduceRing,
  allreduceSegmentedRing,
} from "./allreduce.ts";
import { alltoallBruck, alltoallLinear, alltoallPairwise, alltoallvAscending } from "./alltoall.ts";
import { barrierBruck, barrierDoubling, barrierLinear, barrierTree } from "./barrier.ts";
import { bcastBinomial, bcastFourNomial, bcastScatterThenDoubling } from "./bcast.ts";
import {
  bcastPipeline,
  bcastSplitBinary,
  bcastStreamedBinary,
  bcastStreamedChain,
} from "./bcast_segmented.ts";
import {
  gatherBinomial,
  gatherInTurn,
  gatherOnCall,
  scatterAtOnce,
  scatterBinomial,
  scatterInTurn,
} from "./gather_scatter.ts";
import type { Algorithm } from "./participant.ts";
import {
  reduceInOrderBinary,
  reduceInTurn,
  reducePipeline,
  reduceSegmentedBinary,
  reduceSegmentedBinomial,
  reduceSegmentedChains,
} from "./reduce.ts";
import {
  reduceScatterButterfly,
  reduceScatterDefault,
  reduceScatterHalving,
  reduceScatterRing,
} from "./reduce_scatter.ts";

const KIB = 1024;
const MIB = 1024 * KIB;

/** An algorithm, and the size in bytes from which it applies. */
type SizeRule = readonly [fromBytes: number, algorithm: Algorithm];
/** The rules, by ascending size, that apply from a number of ranks on. */
type RankRule = readonly [fromRanks: number, bySize: readonly SizeRule[]];

function pick(rules: readonly RankRule[], rankCount: number, sizeBytes: number): Algorithm {
  let row = rules.length - 1;
  while (rules[row]![0] > rankCount) row--;
  const bySize = rules[row]![1];
  let column = bySize.length - 1;
  while (bySize[column]![0] > sizeBytes) column--;
  return bySize[column]![1];
}

const ALLGATHER: readonly RankRule[] = [
  [1, [[0, allgatherPairwise]]],
  [3, [[0, allgatherDoubling]]],
  [32, [[0, allgatherDoubling], [KIB, allgatherNeighbours], [64 * KIB, allgatherRing]]],
  [64, [[0, allgatherDoubling], [512, allgatherNeighbours], [64 * KIB, allgatherRing]]],
  [128, [[0, allgatherDoubling], [512, allgatherNeighbours], [128 * KIB, allgatherRing], [
    512 * KIB,
    allgatherNeighbours,
  ], [MIB, allgatherRing]]],
  [256, [
    [0, allgatherDoubling],
    [32, allgatherBruck],
    [128, allgatherDoubling],
    [KIB, allgatherNeighbours],
    [128 * KIB, allgatherRing],
    [512 * KIB, allgatherNeighbours],
    [MIB, allgatherRing],
  ]],
  [512, [[0, allgatherDoubling], [64, allgatherBruck], [256, allgatherDoubling], [
    2 * KIB,
    allgatherNeighbours,
  ]]],
  [1024, [
    [0, allgatherDoubling],
    [4, allgatherBruck],
    [8, allgatherDoubling],
    [16, allgatherBruck],
    [32, allgatherDoubling],
    [256, allgatherBruck],
    [512, allgatherDoubling],
    [4 * KIB, allgatherNeighbours],
  ]],
  [2048, [[0, allgatherBruck], [32, allgatherDoubling], [128, allgatherBruck], [
    512,
    allgatherDoubling,
  ], [4 * KIB, allgatherNeighbours]]],
  [4096, [
    [0, allgatherDoubling],
    [2, allgatherBruck],
    [8, allgatherDoubling],
    [16, allgatherBruck],
    [512, allgatherDoubling],
    [4 * KIB, allgatherNeighbours],
  ]],
];

const ALLGATHERV: readonly RankRule[] = [
  [1, [[0, allgatherRelay], [2 * KIB, allgatherPairwise], [4 * KIB, allgatherRelay], [
    8 * KIB,
    allgatherPairwise,
  ]]],
  [3, [
    [0, allgatherThroughRankZero],
    [256, allgatherNeighbours],
    [4 * KIB, allgatherRelay],
    [8 * KIB, allgatherNeighbours],
    [16 * KIB, allgatherBruck],
    [256 * KIB, allgatherNeighbours],
  ]],
  [8, [[0, allgatherThroughRankZero], [KIB, allgatherBruck]]],
  [16, [[0, allgatherThroughRankZero], [128, allgatherBruck], [256 * KIB, allgatherRelay]]],
  [32, [[0, allgatherThroughRankZero], [256, allgatherBruck], [8 * KIB, allgatherRelay]]],
  [64, [[0, allgatherThroughRankZero], [256, allgatherBruck], [4 * KIB, allgatherRelay]]],
  [128, [[0, allgatherBruck], [KIB, allgatherNeighbours], [64 * KIB, allgatherRelay]]],
  [256, [[0, allgatherBruck], [KIB, allgatherRelay]]],
  [512, [[0, allgatherBruck], [512, allgatherThroughRankZero], [KIB, allgatherBruck], [
    4 * KIB,
    allgatherNeighbours,
  ], [MIB, allgatherRelay]]],
  [1024, [[0, allgatherBruck], [4 * KIB, allgatherNeighbours]]],
];

const ALLREDUCE: readonly RankRule[] = [
  [1, [
    [0, allreduceRing],
    [8, allreduceDoubling],
    [4 * KIB, allreduceRing],
    [8 * KIB, allreduceDoubling],
    [16 * KIB, allreduceRing],
    [64 * KIB, allreduceSegmentedRing],
    [256 * KIB, allreduceHalving],
  ]],
  [4, [[0, allreduceRing], [16, allreduceDoubling], [8 * KIB, allreduceHalving]]],
  [8, [[0, allreduceDoubling], [8 * KIB, allreduceHalving]]],
  [16, [[0, allreduceSegmentedRing], [64, allreduceDoubling], [4 * KIB, allreduceHalving]]],
  [32, [[0, allreduceSegmentedRing], [128, allreduceHalving]]],
  [64, [[0, allreduceDoubling], [256 * KIB, allreduceHalving]]],
  [128, [[0, allreduceByChosenPair], [128 * KIB, allreduceDoubling], [
    256 * KIB,
    allreduceHalving,
  ]]],
  [256, [[0, allreduceByChosenPair], [4 * KIB, allreduceHalving]]],
  [512, [[0, allreduceByChosenPair], [2 * KIB, allreduceDoubling], [16 * KIB, allreduceHalving]]],
  [2048, [[0, allreduceByChosenPair], [2 * KIB, allreduceSegmentedRing], [
    4 * KIB,
    allreduceDoubling,
  ], [
    16 * KIB,
    allreduceHalving,
  ]]],
  [4096, [[0, allreduceByChosenPair], [2 * KIB, allreduceSegmentedRing], [
    16 * KIB,
    allreduceDoubling,
  ], [
    32 * KIB,
    allreduceHalving,
  ]]],
];

const ALLTOALL: readonly RankRule[] = [
  [1, [
    [0, alltoallPairwise],
    [2, alltoallLinear],
    [4, alltoallPairwise],
    [16, alltoallLinear],
    [64, alltoallPairwise],
    [256, alltoallLinear],
    [4 * KIB, alltoallPairwise],
    [32 * KIB, alltoallLinear],
    [MIB, alltoallPairwise],
  ]],
  [3, [[0, alltoallLinear], [512 * KIB, alltoallPairwise], [MIB, alltoallLinear]]],
  [8, [[0, alltoallLinear]]],
  [16, [[0, alltoallLinear], [4, alltoallBruck], [512, alltoallLinear]]],
  [32, [[0, alltoallBruck], [512, alltoallLinear]]],
  [64, [[0, alltoallBruck], [KIB, alltoallLinear], [256 * KIB, alltoallPairwise]]],
  [256, [[0, alltoallBruck], [KIB, alltoallLinear], [32 * KIB, alltoallPairwise]]],
  [512, [[0, alltoallBruck], [512, alltoallLinear], [256 * KIB, alltoallPairwise]]],
  [1024, [[0, alltoallBruck], [512, alltoallLinear]]],
  [2048, [[0, alltoallBruck], [KIB, alltoallLinear]]],
  [4096, [[0, alltoallBruck], [2 * KIB, alltoallLinear]]],
];

const ALLTOALLV: readonly RankRule[] = [
  [1, [[0, alltoallPairwise]]],
  [4, [[0, alltoallvAscending]]],
  [64, [[0, alltoallPairwise]]],
  [128, [[0, alltoallvAscending]]],
  [256, [[0, alltoallPairwise]]],
  [1024, [[0, alltoallvAscending]]],
];

const BARRIER: readonly RankRule[] = [
  [1, [[0, barrierDoubling]]],
  [4, [[0, barrierLinear]]],
  [8, [[0, barrierDoubling]]],
  [64, [[0, barrierBruck]]],
  [256, [[0, barrierTree]]],
  [512, [[0, barrierBruck]]],
  [1024, [[0, barrierTree]]],
  [4096, [[0, barrierBruck]]],
];

const BCAST: readonly RankRule[] = [
  [1, [
    [0, bcastPipeline],
    [32, bcastStreamedBinary],
    [256, bcastPipeline],
    [512, bcastFourNomial],
    [KIB, bcastStreamedChain],
    [32 * KIB, bcastStreamedBinary],
    [128 * KIB, bcastPipeline],
    [256 * KIB, bcastStreamedChain],
    [512 * KIB, bcastBinomial],
    [MIB, bcastStreamedBinary],
  ]],
  [4, [
    [0, bcastStreamedBinary],
    [64, bcastBinomial],
    [128, bcastStreamedBinary],
    [2 * KIB, bcastBinomial],
    [8 * KIB, bcastStreamedChain],
    [MIB, bcastPipeline],
  ]],
  [8, [
    [0, bcastFourNomial],
    [8, bcastStreamedBinary],
    [64, bcastFourNomial],
    [4 * KIB, bcastStreamedBinary],
    [16 * KIB, bcastBinomial],
    [32 * KIB, bcastStreamedChain],
  ]],
  [16, [[0, bcastFourNomial], [4 * KIB, bcastBinomial], [MIB, bcastScatterThenDoubling]]],
  [32, [[0, bcastBinomial], [2 * KIB, bcastFourNomial]]],
  [64, [[0, bcastFourNomial]]],
  [128, [[0, bcastBinomial], [2, bcastStreamedBinary], [16 * KIB, bcastStreamedChain], [
    32 * KIB,
    bcastStreamedBinary,
  ], [64 * KIB, bcastFourNomial]]],
  [256, [[0, bcastFourNomial], [16 * KIB, bcastSplitBinary], [32 * KIB, bcastFourNomial]]],
  [1024, [[0, bcastFourNomial], [512 * KIB, bcastScatterThenDoubling]]],
  [2048, [[0, bcastFourNomial], [256 * KIB, bcastScatterThenDoubling]]],
  [4096, [[0, bcastFourNomial], [8 * KIB, bcastStreamedBinary], [16 * KIB, bcastFourNomial], [
    256 * KIB,
    bcastScatterThenDoubling,
  ]]],
];

const GATHER: readonly RankRule[] = [
  [1, [[0, gatherOnCall], [2, gatherInTurn], [4, gatherBinomial], [32 * KIB, gatherInTurn], [
    64 * KIB,
    gatherBinomial,
  ], [128 * KIB, gatherOnCall]]],
  [4, [[0, gatherBinomial], [KIB, gatherInTurn], [8 * KIB, gatherBinomial], [
    32 * KIB,
    gatherInTurn,
  ], [256 * KIB, gatherOnCall]]],
  [8, [[0, gatherBinomial]]],
  [256, [[0, gatherBinomial], [2 * KIB, gatherInTurn], [8 * KIB, gatherBinomial]]],
  [512, [[0, gatherBinomial]]],
];

const REDUCE: readonly RankRule[] = [
  [1, [
    [0, reduceInTurn],
    [8, reduceSegmentedBinary],
    [16, reducePipeline],
    [32, reduceInTurn],
    [256 * KIB, reducePipeline],
    [512 * KIB, reduceSegmentedChains],
    [MIB, reducePipeline],
  ]],
  [4, [
    [0, reduceSegmentedBinary],
    [4 * KIB, reduceSegmentedChains],
    [64 * KIB, reduceSegmentedBinomial],
    [256 * KIB, reduceInTurn],
    [512 * KIB, reduceSegmentedBinomial],
    [MIB, reduceInTurn],
  ]],
  [8, [[0, reduceSegmentedBinary], [8 * KIB, reduceSegmentedBinomial]]],
  [16, [[0, reduceSegmentedBinary], [4 * KIB, reduceSegmentedBinomial]]],
  [32, [[0, reduceSegmentedBinomial]]],
  [256, [[0, reduceSegmentedBinomial], [8 * KIB, reduceInOrderBinary], [
    16 * KIB,
    reduceSegmentedBinomial,
  ]]],
  [512, [[0, reduceSegmentedBinomial]]],
  [2048, [
    [0, reduceSegmentedBinomial],
    [512, reduceInOrderBinary],
    [KIB, reduceSegmentedBinomial],
    [8 * KIB, reduceInOrderBinary],
    [16 * KIB, reduceSegmentedBinomial],
  ]],
  [4096, [
    [0, reduceSegmentedBinomial],
    [16, reduceInOrderBinary],
    [32, reduceSegmentedBinomial],
    [KIB, reduceInOrderBinary],
    [2 * KIB, reduceSegmentedBinomial],
    [8 * KIB, reduceInOrderBinary],
    [16 * KIB, reduceSegmentedBinomial],
  ]],
];

const REDUCE_SCATTER: readonly RankRule[] = [
  [1, [[0, reduceScatterRing], [64 * KIB, reduceScatterButterfly], [128 * KIB, reduceScatterRing]]],
  [4, [[0, reduceScatterDefault], [8, reduceScatterHalving], [256 * KIB, reduceScatterRing]]],
  [8, [[0, reduceScatterHalving], [256 * KIB, reduceScatterRing]]],
  [32, [[0, reduceScatterDefault], [64, reduceScatterHalving], [2 * KIB, reduceScatterButterfly], [
    512 * KIB,
    reduceScatterRing,
  ]]],
  [64, [[0, reduceScatterDefault], [256, reduceScatterHalving], [512, reduceScatterButterfly], [
    2 * KIB,
    reduceScatterHalving,
  ], [4 * KIB, reduceScatterButterfly]]],
  [128, [[0, reduceScatterDefault], [256, reduceScatterHalving], [512, reduceScatterButterfly]]],
  [256, [[0, reduceScatterDefault], [256, reduceScatterHalving], [KIB, reduceScatterButterfly]]],
  [512, [
    [0, reduceScatterDefault],
    [512, reduceScatterHalving],
    [2 * KIB, reduceScatterButterfly],
    [8 * KIB, reduceScatterHalving],
    [16 * KIB, reduceScatterButterfly],
  ]],
  [1024, [
    [0, reduceScatterDefault],
    [512, reduceScatterHalving],
    [4 * KIB, reduceScatterButterfly],
    [16 * KIB, reduceScatterHalving],
    [32 * KIB, reduceScatterButterfly],
  ]],
  [2048, [[0, reduceScatterDefault], [512, reduceScatterHalving], [
    4 * KIB,
    reduceScatterButterfly,
  ]]],
  [4096, [[0, reduceScatterDefault], [KIB, reduceScatterHalving], [
    8 * KIB,
    reduceScatterButterfly,
  ]]],
];

const SCATTER: readonly RankRule[] = [
  [1, [[0, scatterAtOnce], [2, scatterInTurn], [128 * KIB, scatterAtOnce], [
    256 * KIB,
    scatterInTurn,
  ]]],
  [4, [
    [0, scatterBinomial],
    [2 * KIB, scatterInTurn],
    [4 * KIB, scatterBinomial],
    [8 * KIB, scatterInTurn],
    [32 * KIB, scatterAtOnce],
    [MIB, scatterInTurn],
  ]],
  [8, [[0, scatterBinomial], [16 * KIB, scatterAtOnce], [MIB, scatterInTurn]]],
  [16, [[0, scatterBinomial], [16 * KIB, scatterInTurn], [32 * KIB, scatterAtOnce]]],
  [32, [[0, scatterBinomial], [512, scatterAtOnce], [8 * KIB, scatterBinomial], [
    16 * KIB,
    scatterAtOnce,
  ]]],
  [64, [[0, scatterBinomial], [512, scatterAtOnce]]],
];

function bySize(rules: readonly RankRule[]): Algorithm {
  return (self, data) => pick(rules, self.rankCount, data.sizeBytes)(self, data);
}

export const OMPI_SELECTOR: Readonly<Record<CollectiveName, Algorithm>> = {
  allgather: bySize(ALLGATHER),
  allgatherv: (self, data) => {
    const meanBytes = data.count * data.elementBytes / self.rankCount;
    pick(ALLGATHERV, self.rankCount, meanBytes)(self, data);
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

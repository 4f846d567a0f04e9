/** The algorithms that users can choose, under SimGrid's names for them. */

import { COLLECTIVE_NAMES, type CollectiveName } from "../../models/mod.ts";
import * as allgather from "./allgather.ts";
import * as allreduce from "./allreduce.ts";
import * as alltoall from "./alltoall.ts";
import * as barrier from "./barrier.ts";
import * as bcast from "./bcast.ts";
import * as segmented from "./bcast_segmented.ts";
import * as rooted from "./gather_scatter.ts";
import * as mpich from "./mpich_selector.ts";
import { OMPI_SELECTOR } from "./ompi_selector.ts";
import type { Algorithm, CollectiveChoice } from "./participant.ts";
import * as reduce from "./reduce.ts";
import * as reduceScatter from "./reduce_scatter.ts";
import { pairsOnly } from "./shapes.ts";
import { allreduceTwoLevel, reduceTwoLevel } from "./two_level.ts";

/** Every collective has an algorithm of each of these names. */
export const SELECTOR_NAMES = ["default", "mpich", "ompi"] as const;

export const ALGORITHMS: Readonly<Record<CollectiveName, Readonly<Record<string, Algorithm>>>> = {
  allgather: {
    default: allgather.allgatherAtOnce,
    mpich: mpich.mpichAllgather,
    ompi: OMPI_SELECTOR.allgather,
    bruck: allgather.allgatherBruck,
    ompi_neighborexchange: allgather.allgatherNeighbours,
    pair: pairsOnly("allgather", allgather.allgatherPairwise),
    rdb: allgather.allgatherDoubling,
    ring: allgather.allgatherRing,
  },
  allgatherv: {
    default: allgather.allgatherAtOnce,
    mpich: mpich.mpichAllgatherv,
    ompi: OMPI_SELECTOR.allgatherv,
    GB: allgather.allgatherThroughRankZero,
    mpich_rdb: allgather.allgatherDoubling,
    mpich_ring: allgather.allgatherRelay,
    ompi_bruck: allgather.allgatherBruck,
    ompi_neighborexchange: allgather.allgatherNeighbours,
    pair: pairsOnly("allgatherv", allgather.allgatherPairwise),
    ring: allgather.allgatherRing,
  },
  allreduce: {
    default: allreduce.allreduceDefault,
    mpich: mpich.mpichAllreduce,
    ompi: OMPI_SELECTOR.allreduce,
    lr: allreduce.allreduceRing,
    mvapich2_two_level: allreduceTwoLevel,
    ompi_ring_segmented: allreduce.allreduceSegmentedRing,
    rab_rdb: allreduce.allreduceHalving,
    rdb: allreduce.allreduceDoubling,
    redbcast: allreduce.allreduceByChosenPair,
  },
  alltoall: {
    default: OMPI_SELECTOR.alltoall,
    mpich: mpich.mpichAlltoall,
    ompi: OMPI_SELECTOR.alltoall,
    basic_linear: alltoall.alltoallLinear,
    bruck: alltoall.alltoallBruck,
    mvapich2_scatter_dest: alltoall.alltoallByFours,
    pair: pairsOnly("alltoall", alltoall.alltoallPairwise),
    ring: alltoall.alltoallRing,
  },
  alltoallv: {
    default: alltoall.alltoallvAscending,
    mpich: alltoall.alltoallvByFours,
    ompi: OMPI_SELECTOR.alltoallv,
    bruck: alltoall.alltoallvByFours,
    ompi_basic_linear: alltoall.alltoallvAscending,
    pair: pairsOnly("alltoallv", alltoall.alltoallPairwise),
    ring: alltoall.alltoallPairwise,
  },
  barrier: {
    default: barrier.barrierLinear,
    mpich: barrier.barrierBruck,
    ompi: OMPI_SELECTOR.barrier,
    ompi_basic_linear: barrier.barrierLinear,
    ompi_bruck: barrier.barrierBruck,
    ompi_doublering: barrier.barrierDoubleRing,
    ompi_recursivedoubling: barrier.barrierDoubling,
    ompi_tree: barrier.barrierTree,
  },
  bcast: {
    default: bcast.bcastBinomial,
    mpich: mpich.mpichBcast,
    ompi: OMPI_SELECTOR.bcast,
    binomial_tree: bcast.bcastBinomial,
    flattree: rooted.scatterAtOnce,
    mvapich2_knomial_intra_node: bcast.bcastFourNomial,
    NTSB: segmented.bcastStreamedBinary,
    NTSL: segmented.bcastStreamedChain,
    ompi_pipeline: segmented.bcastPipeline,
    ompi_split_bintree: segmented.bcastSplitBinary,
    scatter_LR_allgather: bcast.bcastScatterThenRing,
    scatter_rdb_allgather: bcast.bcastScatterThenDoubling,
    SMP_binomial: bcast.bcastBinomialByHost,
    SMP_linear: segmented.bcastChainByHost,
  },
  gather: {
    default: rooted.gatherAtOnce,
    mpich: rooted.gatherBinomial,
    ompi: OMPI_SELECTOR.gather,
    ompi_basic_linear: rooted.gatherInTurn,
    ompi_binomial: rooted.gatherBinomial,
    ompi_linear_sync: rooted.gatherOnCall,
  },
  reduce: {
    default: rooted.gatherAtOnce,
    mpich: mpich.mpichReduce,
    ompi: OMPI_SELECTOR.reduce,
    binomial: reduce.reduceBinomial,
    flat_tree: reduce.reduceInTurn,
    mvapich2_knomial: reduce.reduceFourNomial,
    mvapich2_two_level: reduceTwoLevel,
    ompi_basic_linear: reduce.reduceInTurn,
    ompi_binary: reduce.reduceSegmentedBinary,
    ompi_binomial: reduce.reduceSegmentedBinomial,
    ompi_chain: reduce.reduceSegmentedChains,
    ompi_in_order_binary: reduce.reduceInOrderBinary,
    ompi_pipeline: reduce.reducePipeline,
    scatter_gather: reduce.reduceHalving,
  },
  reduce_scatter: {
    default: reduceScatter.reduceScatterDefault,
    mpich: reduceScatter.reduceScatterMpich,
    ompi: OMPI_SELECTOR.reduce_scatter,
    mpich_pair: reduceScatter.reduceScatterPairwise,
    mpich_rdb: reduceScatter.reduceScatterDoubling,
    ompi_basic_recursivehalving: reduceScatter.reduceScatterHalving,
    ompi_butterfly: reduceScatter.reduceScatterButterfly,
    ompi_ring: reduceScatter.reduceScatterRing,
  },
  scatter: {
    default: rooted.scatterAtOnce,
    mpich: rooted.scatterBinomial,
    ompi: OMPI_SELECTOR.scatter,
    ompi_basic_linear: rooted.scatterInTurn,
    ompi_binomial: rooted.scatterBinomial,
    ompi_linear_nb: rooted.scatterAtOnce,
  },
};

/** `algorithmOf` answers with one of the names that `ALGORITHMS` has for that collective. */
export function chooseCollectives(
  algorithmOf: (collective: CollectiveName) => string,
): CollectiveChoice {
  const chosen = COLLECTIVE_NAMES.map((name) => [name, ALGORITHMS[name][algorithmOf(name)]]);
  return { algorithms: Object.fromEntries(chosen) };
}

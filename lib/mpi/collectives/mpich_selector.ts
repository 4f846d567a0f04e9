/** MPICH's choice of an algorithm, for the collectives where it depends on the call. */

import { allgatherBruck, allgatherDoubling, allgatherRelay, allgatherRing } from "./allgather.ts";
import { allreduceDoubling, allreduceHalving } from "./allreduce.ts";
import { alltoallBruck, alltoallByFours, alltoallPair, alltoallRing } from "./alltoall.ts";
import { bcastBinomial, bcastScatterThenDoubling, bcastScatterThenRing } from "./bcast.ts";
import type { Algorithm, Participant, Payload } from "./participant.ts";
import { reduceBinomial } from "./reduce.ts";
import { floorPowerOfTwo, isPowerOfTwo } from "./shapes.ts";

function allgatherFor(total: number, rankCount: number, whenLong: Algorithm): Algorithm {
  if (isPowerOfTwo(rankCount) && total < 524288) return allgatherDoubling;
  return total <= 81920 ? allgatherBruck : whenLong;
}

export function mpichAllgather(self: Participant, data: Payload): void {
  allgatherFor(data.sizeBytes * self.rankCount, self.rankCount, allgatherRing)(self, data);
}

/** Here the limits count elements, not bytes. */
export function mpichAllgatherv(self: Participant, data: Payload): void {
  if (data.count > 0) allgatherFor(data.count, self.rankCount, allgatherRelay)(self, data);
}

export function mpichAllreduce(self: Participant, data: Payload): void {
  const isLong = data.sizeBytes > 2048 && data.count >= floorPowerOfTwo(self.rankCount);
  if (isLong) allreduceHalving(self, data);
  else allreduceDoubling(self, data);
}

export function mpichAlltoall(self: Participant, data: Payload): void {
  if (data.sizeBytes < 256 && self.rankCount >= 8) alltoallBruck(self, data);
  else if (data.sizeBytes < 32768) alltoallByFours(self, data);
  else if (self.rankCount % 2 === 1) alltoallPair(self, data);
  else alltoallRing(self, data);
}

export function mpichBcast(self: Participant, data: Payload): void {
  const { rankCount } = self;
  if (data.sizeBytes < 12288 || rankCount <= 8) bcastBinomial(self, data);
  else if (data.sizeBytes < 524288 && rankCount % 2 === 0) bcastScatterThenDoubling(self, data);
  else bcastScatterThenRing(self, data);
}

export function mpichReduce(self: Participant, data: Payload): void {
  if (data.sizeBytes >= 2048 && data.count >= floorPowerOfTwo(self.rankCount)) {
    self.choice.warnOnce(
      `The mpich selector picks reduce "scatter_gather", which is not modelled: ` +
        `"binomial" stands in for it. Choose another with --cfg=smpi/reduce:NAME`,
    );
  }
  reduceBinomial(self, data);
}

/** MPICH's choice of an algorithm, for the collectives where it depends on the call. */

import { allgatherBruck, allgatherDoubling, allgatherRelay, allgatherRing } from "./allgather.ts";
import { allreduceMpichFlat } from "./allreduce.ts";
import { alltoallBruck, alltoallByFours, alltoallRing } from "./alltoall.ts";
import { bcastBinomialByHost, bcastMpichFlat } from "./bcast.ts";
import type { Algorithm, Participant, Payload } from "./participant.ts";
import { reduceMpichFlat } from "./reduce.ts";
import { isPowerOfTwo } from "./shapes.ts";
import { allreduceTwoLevel, reduceTwoLevel } from "./two_level.ts";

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

/** Long blocks go by pairwise exchange on an odd number of ranks, which is the ring too. */
export function mpichAlltoall(self: Participant, data: Payload): void {
  if (data.sizeBytes < 256 && self.rankCount >= 8) alltoallBruck(self, data);
  else if (data.sizeBytes < 32768) alltoallByFours(self, data);
  else alltoallRing(self, data);
}

/** MPICH groups ranks by host only where some share one. */
function byLayout(flat: Algorithm, grouped: Algorithm): Algorithm {
  return (self, data) => {
    const hostCount = self.layout?.leaders.length ?? self.rankCount;
    (hostCount < self.rankCount ? grouped : flat)(self, data);
  };
}

export const mpichAllreduce: Algorithm = byLayout(allreduceMpichFlat, allreduceTwoLevel);
export const mpichBcast: Algorithm = byLayout(bcastMpichFlat, bcastBinomialByHost);
export const mpichReduce: Algorithm = byLayout(reduceMpichFlat, reduceTwoLevel);

/** Algorithms of `alltoall` and `alltoallv`. A block's number is that of the rank it goes to. */

import type { Participant, Payload } from "./participant.ts";
import { isPowerOfTwo } from "./shapes.ts";

/** Posts the exchanges with the ranks from `nearest` up to `end` places away, then waits. */
function exchangeAtOnce(self: Participant, data: Payload, nearest: number, end: number): void {
  const { rank } = self;
  for (let distance = nearest; distance < end; distance++) self.irecv(rank + distance);
  for (let distance = nearest; distance < end; distance++) {
    self.isend(rank - distance, data.blocksBytes(rank - distance, 1));
  }
  self.waitAll();
}

export function alltoallLinear(self: Participant, data: Payload): void {
  exchangeAtOnce(self, data, 1, self.rankCount);
}

function exchangeByFours(self: Participant, data: Payload, nearest: number): void {
  for (let batch = 0; batch < self.rankCount; batch += 4) {
    exchangeAtOnce(self, data, Math.max(batch, nearest), Math.min(batch + 4, self.rankCount));
  }
}

/** Even a rank's own block goes through the network. */
export function alltoallByFours(self: Participant, data: Payload): void {
  if (data.count > 0) exchangeByFours(self, data, 0);
}

export function alltoallvByFours(self: Participant, data: Payload): void {
  exchangeByFours(self, data, 1);
}

export function alltoallvAscending(self: Participant, data: Payload): void {
  const { rank, rankCount } = self;
  for (let peer = 0; peer < rankCount; peer++) if (peer !== rank) self.irecv(peer);
  for (let peer = 0; peer < rankCount; peer++) {
    if (peer !== rank) self.isend(peer, data.blocksBytes(peer, 1));
  }
  self.waitAll();
}

export function alltoallRing(self: Participant, data: Payload): void {
  const { rank } = self;
  for (let distance = 1; distance < self.rankCount; distance++) {
    self.sendRecv(rank + distance, rank - distance, data.blocksBytes(rank + distance, 1));
  }
}

/** Ranks pair off by XOR if they are a power of 2, and else shift round the ring. */
export function alltoallPairwise(self: Participant, data: Payload): void {
  if (!isPowerOfTwo(self.rankCount)) return alltoallRing(self, data);
  for (let mask = 1; mask < self.rankCount; mask++) {
    self.swap(self.rank ^ mask, data.blocksBytes(self.rank ^ mask, 1));
  }
}

/** A block travels its distance one binary digit at a time. */
export function alltoallBruck(self: Participant, { sizeBytes }: Payload): void {
  const { rank, rankCount } = self;
  for (let bit = 1; bit < rankCount; bit *= 2) {
    const distancesWithBit = Math.floor(rankCount / (2 * bit)) * bit +
      Math.max(0, rankCount % (2 * bit) - bit);
    self.sendRecv(rank + bit, rank - bit, distancesWithBit * sizeBytes);
  }
}

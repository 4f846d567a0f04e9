/** Reduce-scatter algorithms. The payload's count and size are those of all blocks together. */

import { alltoallRing } from "./alltoall.ts";
import { gatherAtOnce, scatterAtOnce } from "./gather_scatter.ts";
import type { Participant, Payload } from "./participant.ts";
import { doubling, Fold, reduceRoundRing } from "./shapes.ts";

export function reduceScatterDefault(self: Participant, data: Payload): void {
  if (data.counts?.some((count, _, counts) => count !== counts[0])) {
    return reduceScatterMpich(self, data);
  }
  gatherAtOnce(self, data);
  scatterAtOnce(self, data);
}

/** Each rank sends every other its block, all at once. */
export function reduceScatterAtOnce(self: Participant, data: Payload): void {
  for (let peer = 0; peer < self.rankCount; peer++) {
    if (peer === self.rank) continue;
    self.isend(peer, data.blocksBytes(peer, 1));
    self.irecv(peer);
  }
  self.waitAll();
}

/** The limit counts elements, not bytes. */
export function reduceScatterMpich(self: Participant, data: Payload): void {
  if (data.count > 524288) reduceScatterPairwise(self, data);
  else reduceScatterDoubling(self, data);
}

export function reduceScatterPairwise(self: Participant, data: Payload): void {
  if (data.count > 0) alltoallRing(self, data);
}

function bytesOutsideGroup(data: Payload, first: number, width: number): number {
  return data.sizeBytes - data.blocksBytes(first, width);
}

export function reduceScatterDoubling(self: Participant, data: Payload): void {
  doubling(self, data, bytesOutsideGroup);
}

/** Each block goes once round the ring and ends at its owner. */
export function reduceScatterRing(self: Participant, data: Payload): void {
  reduceRoundRing(self, (round) => data.blocksBytes(self.rank - round, 1));
}

/** The bytes of the blocks that `width` consecutive members of a fold act for. */
function membersBytes(data: Payload, fold: Fold, first: number, width: number): number {
  const firstRank = fold.firstRankOf(first);
  return data.blocksBytes(firstRank, fold.firstRankOf(first + width) - firstRank);
}

/** The farthest members swap halves first, so that each ends up with its own blocks. */
export function reduceScatterHalving(self: Participant, data: Payload): void {
  if (data.count === 0) return;
  const fold = new Fold(self);
  fold.handOver(data.sizeBytes);
  for (let width = fold.memberCount >> 1; width > 0 && !fold.isIdle; width >>= 1) {
    const keptFirst = fold.member & -width;
    const givenBytes = membersBytes(data, fold, keptFirst ^ width, width);
    if (givenBytes === 0 || membersBytes(data, fold, keptFirst, width) === 0) continue;
    const peer = fold.rankOf(fold.member ^ width);
    self.irecv(peer);
    self.send(peer, givenBytes);
    self.waitAll();
  }
  const idleRankBytes = data.blocksBytes(fold.firstRankOf(fold.member), 1);
  if (idleRankBytes > 0) fold.handBack(idleRankBytes);
}

/** The nearest members swap halves first. Each ends with the blocks of its bit-reversed number. */
export function reduceScatterButterfly(self: Participant, data: Payload): void {
  const fold = new Fold(self);
  fold.handOver(data.sizeBytes);
  let mirror = 0;
  for (let bit = 1, width = fold.memberCount >> 1; width > 0; bit *= 2, width >>= 1) {
    if (fold.member & bit) mirror += width;
    if (fold.isIdle) continue;
    self.swap(fold.rankOf(fold.member ^ bit), membersBytes(data, fold, mirror ^ width, width));
  }
  const peer = fold.rankOf(mirror);
  if (fold.isIdle) return self.recv(peer);
  if (fold.firstRankOf(mirror) < peer) self.send(peer - 1, data.blocksBytes(peer - 1, 1));
  self.swap(peer, data.blocksBytes(peer, 1));
}

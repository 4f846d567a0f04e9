/** Allreduce algorithms. */

import { bcastBinomial } from "./bcast.ts";
import { gatherAtOnce } from "./gather_scatter.ts";
import { type Participant, Payload } from "./participant.ts";
import { Fold } from "./shapes.ts";

/** The default reduce and bcast, whichever were chosen for those actions. */
export function allreduceDefault(self: Participant, data: Payload): void {
  gatherAtOnce(self, data);
  bcastBinomial(self, data);
}

export function allreduceByChosenPair(self: Participant, data: Payload): void {
  self.choice.algorithms.reduce(self, data);
  self.choice.algorithms.bcast(self, data);
}

export function allreduceDoubling(self: Participant, { sizeBytes }: Payload): void {
  const fold = new Fold(self);
  fold.handOver(sizeBytes);
  for (let bit = 1; bit < fold.memberCount && !fold.isIdle; bit *= 2) {
    self.swap(fold.rankOf(fold.member ^ bit), sizeBytes);
  }
  fold.handBack(sizeBytes);
}

/** Rabenseifner's algorithm: a reduce-scatter by halving, then the same way back to gather. */
export function allreduceHalving(self: Participant, data: Payload): void {
  const fold = new Fold(self);
  fold.handOver(data.sizeBytes);
  if (!fold.isIdle) halveAndRegain(self, data, fold, 1, data.count);
  fold.handBack(data.sizeBytes);
}

function halveAndRegain(self: Participant, data: Payload, fold: Fold, bit: number, held: number) {
  if (bit === fold.memberCount) return;
  // The elements that do not divide evenly belong to the last block, so never to a lower half.
  const lowerHalf = Math.floor(data.count / fold.memberCount) * (fold.memberCount / (2 * bit));
  const kept = (fold.member & bit) === 0 ? lowerHalf : held - lowerHalf;
  const peer = fold.rankOf(fold.member ^ bit);
  self.swap(peer, (held - kept) * data.elementBytes);
  halveAndRegain(self, data, fold, 2 * bit, kept);
  self.swap(peer, kept * data.elementBytes);
}

export function allreduceRing(self: Participant, data: Payload): void {
  const { rank, rankCount } = self;
  if (data.count < rankCount) return allreduceByChosenPair(self, data);
  const blockBytes = Math.floor(data.count / rankCount) * data.elementBytes;
  for (let round = 0; round < 2 * (rankCount - 1); round++) {
    self.sendRecv(rank + 1, rank - 1, blockBytes);
  }
  const rest = data.count % rankCount;
  if (rest > 0) self.choice.algorithms.allreduce(self, new Payload(rest, data.elementBytes));
}

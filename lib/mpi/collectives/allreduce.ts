/** Allreduce algorithms. */

import { bcastBinomial } from "./bcast.ts";
import { gatherAtOnce } from "./gather_scatter.ts";
import { type Participant, Payload } from "./participant.ts";
import { floorPowerOfTwo, Fold, halving, reduceRoundRing, segmentCount } from "./shapes.ts";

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
  if (!fold.isIdle) {
    halving(self, data, fold, (bit, keptBytes) => {
      self.swap(fold.rankOf(fold.member ^ bit), keptBytes);
    });
  }
  fold.handBack(data.sizeBytes);
}

/** MPICH's choice when it does not group ranks by host. */
export function allreduceMpichFlat(self: Participant, data: Payload): void {
  const isLong = data.sizeBytes > 2048 && data.count >= floorPowerOfTwo(self.rankCount);
  if (isLong) allreduceHalving(self, data);
  else allreduceDoubling(self, data);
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

/** The size of one of `partCount` parts of `count`. The first ones share the remainder. */
function partOf(count: number, partCount: number, part: number): number {
  return Math.floor(count / partCount) + (part < count % partCount ? 1 : 0);
}

/** Blocks are reduced round the ring in laps of about 1 MiB each, then go round once more whole. */
export function allreduceSegmentedRing(self: Participant, data: Payload): void {
  const { rank, rankCount } = self, { count, elementBytes } = data;
  const perLap = rankCount * segmentCount(data, 1048576);
  if (count === 0 || count < perLap) return allreduceRing(self, data);
  const lapCount = Math.floor(count / perLap) + (count % perLap > perLap / 2 ? 1 : 0);
  const blockBehind = (distance: number) => partOf(count, rankCount, self.positionFrom(distance));
  for (let lap = 0; lap < lapCount; lap++) {
    reduceRoundRing(self, (round) => partOf(blockBehind(round - 1), lapCount, lap) * elementBytes);
  }
  for (let round = 1; round < rankCount; round++) {
    self.sendRecv(rank + 1, rank - 1, blockBehind(round - 2) * elementBytes);
  }
}

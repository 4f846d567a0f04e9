/** Algorithms that reduce to one rank, and prefix reductions. */

import { type Participant, Payload } from "./participant.ts";
import { binomialReach, floorPowerOfTwo, Fold, halving, segmentCount } from "./shapes.ts";
import { binaryBranch, fourNomialBranch, NO_PARENT } from "./trees.ts";

export function reduceInTurn(self: Participant, { root, sizeBytes }: Payload): void {
  if (self.rank !== root) return self.send(root, sizeBytes);
  for (let peer = self.rankCount - 1; peer >= 0; peer--) if (peer !== root) self.recv(peer);
}

export function reduceBinomial(self: Participant, { count, root, sizeBytes }: Payload): void {
  if (count === 0) return;
  const position = self.positionFrom(root);
  const reach = binomialReach(position, self.rankCount);
  const subtreeSize = Math.min(reach, self.rankCount - position);
  for (let distance = 1; distance < subtreeSize; distance *= 2) self.recv(self.rank + distance);
  if (position > 0) self.send(self.rank - reach, sizeBytes);
}

/** Up the binomial tree in base 4. A rank listens to all its children at once. */
export function reduceFourNomial(self: Participant, { count, root, sizeBytes }: Payload): void {
  if (count === 0) return;
  const { parent, broods } = fourNomialBranch(self, root);
  for (const child of broods.flat().reverse()) self.irecv(child);
  self.waitAll();
  if (parent === NO_PARENT) return;
  self.isend(parent, sizeBytes);
  self.waitAll();
}

/** Rabenseifner's algorithm: a reduce-scatter by halving, then a gather along the same edges. */
export function reduceHalving(self: Participant, { count, elementBytes, root }: Payload): void {
  if (count === 0) return;
  const padded = new Payload(Math.max(count, self.rankCount), elementBytes);
  const fold = new Fold(self, "odd");
  // A root that idles takes over from member 0 for the gather.
  const isRootIdle = fold.rankOf(fold.memberOf(root)) !== root;
  const top = isRootIdle ? 0 : fold.memberOf(root);
  const rankOf = (member: number) => member === top ? root : fold.rankOf(member);
  fold.handOver(padded.sizeBytes);
  if (!fold.isIdle) {
    halving(self, padded, fold, (bit, keptBytes) => {
      const offset = fold.member ^ top;
      if (offset === 0 && 2 * bit === fold.memberCount) self.pass(self.rank, root, keptBytes);
      if (offset === 0 || offset >= 2 * bit) return;
      if (offset >= bit) self.send(rankOf(fold.member ^ bit), keptBytes);
      else self.recv(rankOf(fold.member ^ bit));
    });
  }
  if (self.rank !== root) return;
  if (isRootIdle) self.recv(0);
  for (let bit = fold.memberCount >> 1; bit > 0; bit >>= 1) self.recv(rankOf(top ^ bit));
}

/** MPICH's choice when it does not group ranks by host. */
export function reduceMpichFlat(self: Participant, data: Payload): void {
  const isLong = data.sizeBytes >= 2048 && data.count >= floorPowerOfTwo(self.rankCount);
  if (isLong) reduceHalving(self, data);
  else reduceBinomial(self, data);
}

/**
 * Reduces up a tree, one segment after another. A rank posts each receive before it waits for the
 * previous one, so a segment goes up only once the first receive of the next is posted.
 */
function reduceSegments(
  self: Participant,
  data: Payload,
  segmentBytes: number,
  parent: number,
  children: readonly number[],
): void {
  const perSegment = segmentCount(data, segmentBytes);
  if (children.length > 0 && data.count > 0) self.irecv(children[0]!);
  for (let left = data.count; left > 0; left -= perSegment) {
    for (let next = 1; next <= children.length; next++) {
      if (next < children.length || left > perSegment) {
        self.irecv(children[next % children.length]!);
      }
      self.waitFor(children[next - 1]!);
    }
    if (parent !== NO_PARENT) self.send(parent, Math.min(left, perSegment) * data.elementBytes);
  }
}

/** The ranks after the root form `chainCount` chains, the longer ones first. */
function reduceChains(self: Participant, data: Payload, segmentBytes: number, chainCount: number) {
  const position = self.positionFrom(data.root);
  const shortLength = Math.floor((self.rankCount - 1) / chainCount);
  const longCount = (self.rankCount - 1) % chainCount;
  const heads = [];
  for (let chain = 0; chain < chainCount; chain++) {
    heads.push(data.root + 1 + chain * shortLength + Math.min(chain, longCount));
  }
  if (position === 0) return reduceSegments(self, data, segmentBytes, NO_PARENT, heads);
  const own = data.root + position;
  const isTail = position === self.rankCount - 1 || heads.includes(own + 1);
  const parent = heads.includes(own) ? data.root : own - 1;
  reduceSegments(self, data, segmentBytes, parent, isTail ? [] : [own + 1]);
}

export function reduceSegmentedChains(self: Participant, data: Payload): void {
  reduceChains(self, data, 65536, Math.min(self.rankCount >> 1, 32));
}

export function reducePipeline(self: Participant, data: Payload): void {
  // Open MPI's fit of the best segment to the size and the number of ranks.
  const kibibytes = data.sizeBytes / 1024;
  let segmentBytes = 65536;
  if (self.rankCount > 0.041 * kibibytes + 9.7128) segmentBytes = 1024;
  else if (self.rankCount > 0.0033 * kibibytes + 1.6761) segmentBytes = 32768;
  reduceChains(self, data, segmentBytes, 1);
}

export function reduceSegmentedBinary(self: Participant, data: Payload): void {
  const { parent, children } = binaryBranch(self, data.root);
  reduceSegments(self, data, 32768, parent, children);
}

export function reduceSegmentedBinomial(self: Participant, data: Payload): void {
  const { rank, rankCount } = self;
  const position = self.positionFrom(data.root);
  const reach = binomialReach(position, rankCount);
  const children = [];
  for (let distance = 1; distance < Math.min(reach, rankCount - position); distance *= 2) {
    children.push(rank + distance);
  }
  const isCut = data.sizeBytes >= (rankCount < 8 ? 20480 : 2048) &&
    rankCount > 0.6016 * data.sizeBytes / 1024 + 1.3496;
  const parent = position === 0 ? NO_PARENT : data.root + position - reach;
  reduceSegments(self, data, isCut ? 1024 : Number.MAX_VALUE, parent, children);
}

/** Each range of ranks reduces its two halves to its last rank. The top then tells the root. */
export function reduceInOrderBinary(self: Participant, data: Payload): void {
  const { rank } = self;
  const top = self.rankCount - 1;
  let parent = NO_PARENT;
  let first = 0;
  let last = top;
  while (last !== rank) {
    const upperFirst = first + ((last - first + 1) >> 1);
    parent = last;
    if (rank < upperFirst) last = upperFirst - 1;
    else [first, last] = [upperFirst, last - 1];
  }
  const size = last - first + 1;
  const children = [last - 1, first + (size >> 1) - 1].slice(0, size - 1);
  reduceSegments(self, data, Number.MAX_VALUE, parent, children);
  self.pass(top, data.root, data.sizeBytes);
}

/** `scan` and `exscan`: every rank sends to all those above it. */
export function scanLinear(self: Participant, { sizeBytes }: Payload): void {
  for (let peer = 0; peer < self.rank; peer++) self.irecv(peer);
  for (let peer = self.rank + 1; peer < self.rankCount; peer++) self.isend(peer, sizeBytes);
  self.waitInOrder();
}

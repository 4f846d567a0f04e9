/** Broadcasts of the whole message, or of one chunk per rank. */

import type { Participant, Payload } from "./participant.ts";
import { binomialReach, doubling } from "./shapes.ts";
import { fourNomialBranch, NO_PARENT } from "./trees.ts";

/** One rank's part in a binomial tree of `size` ranks that lie `stride` apart. */
function downBinomial(
  self: Participant,
  position: number,
  size: number,
  stride: number,
  sizeBytes: number,
): void {
  const reach = binomialReach(position, size);
  if (position > 0) self.recv(self.rank - reach * stride);
  for (let distance = reach >> 1; distance > 0; distance >>= 1) {
    if (position + distance < size) self.send(self.rank + distance * stride, sizeBytes);
  }
}

export function bcastBinomial(self: Participant, { root, sizeBytes }: Payload): void {
  downBinomial(self, self.positionFrom(root), self.rankCount, 1, sizeBytes);
}

/** The binomial tree in base 4: up to three children are served at once. */
export function bcastFourNomial(self: Participant, { root, sizeBytes }: Payload): void {
  const { parent, broods } = fourNomialBranch(self, root);
  if (parent !== NO_PARENT) self.recv(parent);
  for (const brood of broods) {
    for (const child of brood) self.isend(child, sizeBytes);
    self.waitAll();
  }
}

/** The bytes in `width` consecutive chunks, when the message is cut into one chunk per rank. */
function chunksBytes(data: Payload, first: number, width: number, rankCount: number): number {
  const chunkBytes = Math.ceil(data.sizeBytes / rankCount);
  return Math.max(0, Math.min(width * chunkBytes, data.sizeBytes - first * chunkBytes));
}

function scatterChunks(self: Participant, data: Payload): void {
  const { rank, rankCount } = self;
  const position = self.positionFrom(data.root);
  const reach = binomialReach(position, rankCount);
  if (position > 0 && chunksBytes(data, position, 1, rankCount) > 0) self.recv(rank - reach);
  for (let distance = reach >> 1; distance > 0; distance >>= 1) {
    const sizeBytes = chunksBytes(data, position + distance, distance, rankCount);
    if (sizeBytes > 0) self.send(rank + distance, sizeBytes);
  }
}

export function bcastScatterThenRing(self: Participant, data: Payload): void {
  const { rank, rankCount } = self;
  scatterChunks(self, data);
  for (let round = 0; round < rankCount - 1; round++) {
    const chunk = self.positionFrom(data.root + round);
    self.sendRecv(rank + 1, rank - 1, chunksBytes(data, chunk, 1, rankCount));
  }
}

export function bcastScatterThenDoubling(self: Participant, data: Payload): void {
  if (data.sizeBytes === 0) return;
  scatterChunks(self, data);
  doubling(self, data, chunksBytes);
}

/** MPICH's choice when it does not group ranks by host. */
export function bcastMpichFlat(self: Participant, data: Payload): void {
  const { rankCount } = self;
  if (data.sizeBytes < 12288 || rankCount <= 8) bcastBinomial(self, data);
  else if (data.sizeBytes < 524288 && rankCount % 2 === 0) bcastScatterThenDoubling(self, data);
  else bcastScatterThenRing(self, data);
}

/**
 * The ranks on each host, if all have as many. The algorithms that ask take them to be consecutive,
 * wherever they really are.
 */
export function ranksPerHost({ layout, rankCount }: Participant): number | undefined {
  return layout ? layout.ranksPerHost : rankCount;
}

/** From rank 0, a binomial tree over the hosts, then one within each. */
export function bcastBinomialByHost(self: Participant, data: Payload): void {
  const { rank, rankCount } = self, width = ranksPerHost(self);
  if (width === undefined) return bcastMpichFlat(self, data);
  self.pass(data.root, 0, data.sizeBytes);
  const seat = rank % width;
  if (seat === 0) downBinomial(self, rank / width, rankCount / width, width, data.sizeBytes);
  downBinomial(self, seat, width, 1, data.sizeBytes);
}

/** Algorithms that move one block between the root and each other rank. */

import type { Participant, Payload } from "./participant.ts";
import { binomialReach, segmentCount } from "./shapes.ts";

/** Everyone at once. Also the default of `reduce` and `gatherv`. */
export function gatherAtOnce(self: Participant, { root, sizeBytes }: Payload): void {
  if (self.rank !== root) self.isend(root, sizeBytes);
  else for (let peer = 0; peer < self.rankCount; peer++) if (peer !== root) self.irecv(peer);
  self.waitAll();
}

export function gatherInTurn(self: Participant, { root, sizeBytes }: Payload): void {
  if (self.rank !== root) self.send(root, sizeBytes);
  else for (let peer = 0; peer < self.rankCount; peer++) if (peer !== root) self.recv(peer);
}

/** The root calls each rank in turn, and moves on as soon as the head of its block has come. */
export function gatherOnCall(self: Participant, data: Payload): void {
  const { root, sizeBytes } = data;
  if (self.rank !== root) {
    const headBytes = segmentCount(data, sizeBytes > 92160 ? 32768 : 1024) * data.elementBytes;
    self.recv(root);
    self.send(root, headBytes);
    self.send(root, sizeBytes - headBytes);
    return;
  }
  for (let peer = 0; peer < self.rankCount; peer++) {
    if (peer === root) continue;
    self.irecv(peer);
    self.send(peer, 0);
    self.irecv(peer);
    self.waitFor(peer);
  }
  self.waitAll();
}

export function gatherBinomial(self: Participant, { root, sizeBytes }: Payload): void {
  const position = self.positionFrom(root);
  const reach = binomialReach(position, self.rankCount);
  const subtreeSize = Math.min(reach, self.rankCount - position);
  for (let distance = 1; distance < subtreeSize; distance *= 2) self.recv(self.rank + distance);
  if (position > 0) self.send(self.rank - reach, subtreeSize * sizeBytes);
}

/** Everyone at once. Also the default of `scatterv`, and the flat tree of `bcast`. */
export function scatterAtOnce(self: Participant, data: Payload): void {
  if (self.rank !== data.root) return self.recv(data.root);
  for (let peer = 0; peer < self.rankCount; peer++) {
    if (peer !== data.root) self.isend(peer, data.blocksBytes(peer, 1));
  }
  self.waitAll();
}

export function scatterInTurn(self: Participant, { root, sizeBytes }: Payload): void {
  if (self.rank !== root) return self.recv(root);
  for (let peer = 0; peer < self.rankCount; peer++) if (peer !== root) self.send(peer, sizeBytes);
}

export function scatterBinomial(self: Participant, { root, sizeBytes }: Payload): void {
  const position = self.positionFrom(root);
  const reach = binomialReach(position, self.rankCount);
  const subtreeSize = Math.min(reach, self.rankCount - position);
  if (position > 0) self.recv(self.rank - reach);
  for (let distance = 1; distance < subtreeSize; distance *= 2) {
    self.send(self.rank + distance, Math.min(distance, subtreeSize - distance) * sizeBytes);
  }
}

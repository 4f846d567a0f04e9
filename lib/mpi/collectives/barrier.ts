/** Barrier algorithms. Their messages are empty. */

import { bcastBinomial } from "./bcast.ts";
import { gatherBinomial, scatterAtOnce } from "./gather_scatter.ts";
import type { Participant, Payload } from "./participant.ts";
import { floorPowerOfTwo } from "./shapes.ts";

export function barrierLinear(self: Participant, empty: Payload): void {
  if (self.rank > 0) {
    self.send(0, 0);
  } else {
    for (let peer = 1; peer < self.rankCount; peer++) self.irecv(peer);
    self.waitAll();
  }
  scatterAtOnce(self, empty);
}

export function barrierBruck(self: Participant): void {
  for (let distance = 1; distance < self.rankCount; distance *= 2) {
    self.sendRecv(self.rank + distance, self.rank - distance, 0);
  }
}

export function barrierDoubling(self: Participant): void {
  const { rank, rankCount } = self;
  const cubeSize = floorPowerOfTwo(rankCount);
  if (rank >= cubeSize) return self.swap(rank - cubeSize, 0);
  const hasGuest = rank + cubeSize < rankCount;
  if (hasGuest) self.recv(rank + cubeSize);
  for (let bit = 1; bit < cubeSize; bit *= 2) self.swap(rank ^ bit, 0);
  if (hasGuest) self.send(rank + cubeSize, 0);
}

export function barrierTree(self: Participant, empty: Payload): void {
  gatherBinomial(self, empty);
  bcastBinomial(self, empty);
}

/** A token goes twice round the ring. */
export function barrierDoubleRing(self: Participant): void {
  for (let lap = 0; lap < 2; lap++) {
    if (self.rank > 0) self.recv(self.rank - 1);
    self.send(self.rank + 1, 0);
    if (self.rank === 0) self.recv(-1);
  }
}

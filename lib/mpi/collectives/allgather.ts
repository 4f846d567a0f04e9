/** Algorithms of `allgather` and `allgatherv`. */

import { gatherAtOnce } from "./gather_scatter.ts";
import { type Participant, Payload } from "./participant.ts";
import { doubling, isPowerOfTwo } from "./shapes.ts";

export function allgatherAtOnce(self: Participant, { sizeBytes }: Payload): void {
  for (let peer = 0; peer < self.rankCount; peer++) {
    if (peer === self.rank) continue;
    self.isend(peer, sizeBytes);
    self.irecv(peer);
  }
  self.waitAll();
}

/** Each rank sends its own block to ranks ever further ahead. */
export function allgatherRing(self: Participant, { sizeBytes }: Payload): void {
  for (let distance = 1; distance < self.rankCount; distance++) {
    self.sendRecv(self.rank + distance, self.rank - distance, sizeBytes);
  }
}

/** Ranks pair off by XOR if they are a power of 2, and else shift round the ring. */
export function allgatherPairwise(self: Participant, data: Payload): void {
  if (!isPowerOfTwo(self.rankCount)) return allgatherRing(self, data);
  for (let mask = 1; mask < self.rankCount; mask++) self.swap(self.rank ^ mask, data.sizeBytes);
}

export function allgatherBruck(self: Participant, data: Payload): void {
  const { rank, rankCount } = self;
  for (let distance = 1; distance < rankCount; distance *= 2) {
    const sizeBytes = data.blocksBytes(rank, Math.min(distance, rankCount - distance));
    self.sendRecv(rank - distance, rank + distance, sizeBytes);
  }
}

function groupBytes(data: Payload, first: number, width: number): number {
  return data.blocksBytes(first, width);
}

export function allgatherDoubling(self: Participant, data: Payload): void {
  if (data.counts === null || data.count > 0) doubling(self, data, groupBytes);
}

/** Ranks pair off, then swap with their two neighbours by turns the pair of blocks last received. */
export function allgatherNeighbours(self: Participant, data: Payload): void {
  const { rank, rankCount } = self;
  if (rankCount % 2 === 1) return allgatherRing(self, data);
  const inwards = rank % 2 === 0 ? 1 : -1;
  self.swap(rank + inwards, data.blocksBytes(rank, 1));
  for (let round = 1; round < rankCount / 2; round++) {
    const direction = round % 2 === 0 ? inwards : -inwards;
    const pair = (rank >> 1) - direction * (round >> 1);
    self.swap(rank + direction, data.blocksBytes(2 * pair, 2));
  }
}

export function allgatherThroughRankZero(self: Participant, data: Payload): void {
  gatherAtOnce(self, data);
  self.choice.algorithms.bcast(self, new Payload(data.count, data.elementBytes));
}

const RELAY_PIECE_BYTES = 262144;

/** The pieces in which one link of a ring carries the blocks `first`, `first - 1`, and so on. */
class RelayCursor {
  #block: number;
  #leftInBlockBytes: number;
  leftBytes: number;

  constructor(private readonly data: Payload, first: number, rankCount: number) {
    this.#block = first;
    this.#leftInBlockBytes = data.blocksBytes(first, 1);
    this.leftBytes = data.blocksBytes(first + 2, rankCount - 1);
  }

  /** The size of the next piece. An empty block takes a turn, with 0. */
  take(pieceBytes: number): number {
    const takenBytes = Math.min(pieceBytes, this.#leftInBlockBytes, this.leftBytes);
    this.leftBytes -= takenBytes;
    this.#leftInBlockBytes -= takenBytes;
    if (this.#leftInBlockBytes === 0) {
      this.#leftInBlockBytes = this.data.blocksBytes(--this.#block, 1);
    }
    return takenBytes;
  }
}

/** Blocks are relayed from neighbour to neighbour, long ones in pieces. */
export function allgatherRelay(self: Participant, data: Payload): void {
  const { rank, rankCount } = self;
  let leastBytes = Infinity;
  for (let block = 0; block < rankCount; block++) {
    leastBytes = Math.min(leastBytes, data.blocksBytes(block, 1));
  }
  const pieceBytes = Math.max(leastBytes, RELAY_PIECE_BYTES);
  const outgoing = new RelayCursor(data, rank, rankCount);
  const incoming = new RelayCursor(data, rank - 1, rankCount);
  while (outgoing.leftBytes > 0 || incoming.leftBytes > 0) {
    const sentBytes = outgoing.take(pieceBytes);
    const receives = incoming.take(pieceBytes) > 0;
    if (sentBytes > 0 && receives) self.sendRecv(rank + 1, rank - 1, sentBytes);
    else if (sentBytes > 0) self.send(rank + 1, sentBytes);
    else if (receives) self.recv(rank - 1);
  }
}

/** Broadcast algorithms. */

import { type Participant, Payload } from "./participant.ts";
import { binomialReach, doubling, segmentCount } from "./shapes.ts";

export function bcastBinomial(self: Participant, { root, sizeBytes }: Payload): void {
  const position = self.positionFrom(root);
  const reach = binomialReach(position, self.rankCount);
  if (position > 0) self.recv(self.rank - reach);
  for (let distance = reach >> 1; distance > 0; distance >>= 1) {
    if (position + distance < self.rankCount) self.send(self.rank + distance, sizeBytes);
  }
}

/** The binomial tree in base 4: up to three children are served at once. */
export function bcastFourNomial(self: Participant, { root, sizeBytes }: Payload): void {
  const position = self.positionFrom(root);
  let reach = 1;
  while (reach < self.rankCount && position % (4 * reach) === 0) reach *= 4;
  if (position > 0) self.recv(self.rank - position % (4 * reach));
  for (let stride = reach >> 2; stride > 0; stride >>= 2) {
    const end = Math.min(4 * stride, self.rankCount - position);
    for (let distance = stride; distance < end; distance += stride) {
      self.isend(self.rank + distance, sizeBytes);
    }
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

const STREAM_SEGMENT_BYTES = 8192;

/** Streams segments down a tree in heap order, whose top is rank 0 whatever the root. */
function streamFromRankZero(self: Participant, data: Payload, fanOut: number): void {
  const { rank } = self;
  const { count, elementBytes, root } = data;
  if (root !== 0 && rank === root) self.send(0, data.sizeBytes);
  if (root !== 0 && rank === 0) self.recv(root);

  const parent = Math.floor((rank - 1) / fanOut);
  const firstChild = rank * fanOut + 1;
  const childEnd = Math.min(firstChild + fanOut, self.rankCount);
  if (data.sizeBytes <= STREAM_SEGMENT_BYTES) {
    if (rank > 0) self.recv(parent);
    for (let child = firstChild; child < childEnd; child++) self.send(child, data.sizeBytes);
    return;
  }

  const perSegment = segmentCount(data, STREAM_SEGMENT_BYTES);
  const segments = Math.floor(count / perSegment);
  if (rank > 0) { for (let segment = 0; segment < segments; segment++) self.irecv(parent); }
  for (let segment = 0; segment < segments && firstChild < childEnd; segment++) {
    if (rank > 0) self.waitFor(parent);
    for (let child = firstChild; child < childEnd; child++) {
      self.isend(child, perSegment * elementBytes);
    }
  }
  self.waitAll();
  const rest = count % perSegment;
  if (rest > 0) self.choice.algorithms.bcast(self, new Payload(rest, elementBytes, root));
}

export function bcastStreamedChain(self: Participant, data: Payload): void {
  streamFromRankZero(self, data, 1);
}

export function bcastStreamedBinary(self: Participant, data: Payload): void {
  streamFromRankZero(self, data, 2);
}

/** Open MPI's fit of the best segment to the size and the number of ranks. */
function pipelineSegmentBytes(sizeBytes: number, rankCount: number): number {
  if (rankCount < 1.6134e-6 * sizeBytes + 2.1102) return 131072;
  if (rankCount < 2.3679e-6 * sizeBytes + 1.1787) return 65536;
  return rankCount < 3.2118e-6 * sizeBytes + 8.7936 ? 16384 : 131072;
}

/** A chain from the root. Each rank listens for the next segment while it passes one on. */
export function bcastPipeline(self: Participant, data: Payload): void {
  const { rank, rankCount } = self;
  const position = self.positionFrom(data.root);
  const perSegment = segmentCount(data, pipelineSegmentBytes(data.sizeBytes, rankCount));
  if (position > 0 && data.count > 0) self.irecv(rank - 1);
  for (let left = data.count; left > 0; left -= perSegment) {
    if (position > 0) {
      if (left > perSegment) self.irecv(rank - 1);
      self.waitFor(rank - 1);
    }
    if (position < rankCount - 1) {
      self.isend(rank + 1, Math.min(left, perSegment) * data.elementBytes);
      self.waitFor(rank + 1);
    }
  }
}

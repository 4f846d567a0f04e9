/** Broadcasts that cut the message into segments, which follow each other down a tree. */

import { bcastBinomial, bcastMpichFlat, ranksPerHost } from "./bcast.ts";
import { type Participant, Payload } from "./participant.ts";
import { segmentCount } from "./shapes.ts";
import { binaryBranch, type Branch, NO_PARENT } from "./trees.ts";

const STREAM_SEGMENT_BYTES = 8192;

/** Streams segments down a tree whose top is rank 0 whatever the root, with that kind of send. */
function streamFromRankZero(
  self: Participant,
  data: Payload,
  { parent, children }: Branch,
  post: "send" | "isend",
): void {
  const { rank } = self;
  const { count, elementBytes, root } = data;
  self.pass(root, 0, data.sizeBytes);
  if (data.sizeBytes <= STREAM_SEGMENT_BYTES) {
    if (rank > 0) self.recv(parent);
    for (const child of children) self.send(child, data.sizeBytes);
    return;
  }

  const perSegment = segmentCount(data, STREAM_SEGMENT_BYTES);
  const segments = Math.floor(count / perSegment);
  if (rank > 0) { for (let segment = 0; segment < segments; segment++) self.irecv(parent); }
  for (let segment = 0; segment < segments && children.length > 0; segment++) {
    if (rank > 0) self.waitFor(parent);
    for (const child of children) self[post](child, perSegment * elementBytes);
  }
  if (post === "send") self.waitInOrder();
  else self.waitAll();
  const rest = count % perSegment;
  if (rest > 0) self.choice.algorithms.bcast(self, new Payload(rest, elementBytes, root));
}

function heapBranch({ rank, rankCount }: Participant, fanOut: number): Branch {
  const children = [];
  const end = Math.min((rank + 1) * fanOut + 1, rankCount);
  for (let child = rank * fanOut + 1; child < end; child++) children.push(child);
  return { parent: Math.floor((rank - 1) / fanOut), children };
}

export function bcastStreamedChain(self: Participant, data: Payload): void {
  streamFromRankZero(self, data, heapBranch(self, 1), "isend");
}

export function bcastStreamedBinary(self: Participant, data: Payload): void {
  streamFromRankZero(self, data, heapBranch(self, 2), "isend");
}

/** From rank 0, a stream along the hosts, and from the first rank of each along the others. */
export function bcastChainByHost(self: Participant, data: Payload): void {
  const { rank, rankCount } = self, width = ranksPerHost(self);
  if (width === undefined) return bcastMpichFlat(self, data);
  if (width === rankCount) return bcastBinomial(self, data);
  const isLeader = rank % width === 0;
  const children = isLeader && rank + width < rankCount ? [rank + width] : [];
  if ((rank + 1) % width > 0) children.push(rank + 1);
  streamFromRankZero(self, data, { parent: rank - (isLeader ? width : 1), children }, "send");
}

/** Passes `count` elements on in segments. A rank listens for the next while it sends one. */
function relaySegments(
  self: Participant,
  { count, elementBytes }: Payload,
  perSegment: number,
  parent: number,
  forward: (sizeBytes: number) => void,
): void {
  if (parent !== NO_PARENT && count > 0) self.irecv(parent);
  for (let left = count; left > 0; left -= perSegment) {
    if (parent !== NO_PARENT) {
      if (left > perSegment) self.irecv(parent);
      self.waitFor(parent);
    }
    forward(Math.min(left, perSegment) * elementBytes);
  }
}

/** Each side of a binary tree streams one half. Then each rank swaps with one of the other side. */
export function bcastSplitBinary(self: Participant, data: Payload): void {
  const { rank, rankCount } = self, { count, elementBytes, root } = data;
  const halves = [count - Math.floor(count / 2), Math.floor(count / 2)] as const;
  const segmentBytes = Math.max(elementBytes, data.sizeBytes < 370728 ? 1024 : 8192);
  if (halves[1] * elementBytes < segmentBytes) return bcastChainByHost(self, data);
  const perSegment = Math.floor(segmentBytes / elementBytes);
  const { parent, children } = binaryBranch(self, root);
  const position = self.positionFrom(root);
  const isLeft = position % 2 === 1;
  const half = new Payload(halves[isLeft ? 0 : 1], elementBytes);
  if (position === 0) {
    for (let sent = 0; sent < halves[0]; sent += perSegment) {
      children.forEach((child, side) => {
        const left = halves[side]! - sent;
        if (left > 0) self.send(child, Math.min(left, perSegment) * elementBytes);
      });
    }
  } else if (children.length === 0) {
    for (let left = half.count; left > 0; left -= perSegment) self.recv(parent);
  } else {
    relaySegments(self, half, perSegment, parent, (sizeBytes) => {
      for (const child of children) self.send(child, sizeBytes);
    });
  }
  // The last rank of the left side may have no partner: the root then gives it the right half.
  if (position === 0) {
    if (rankCount % 2 === 0) self.send(rank - 1, half.sizeBytes);
  } else if (isLeft && position === rankCount - 1) self.recv(root);
  else self.swap(rank + (isLeft ? 1 : -1), half.sizeBytes);
}

/** Open MPI's fit of the best segment to the size and the number of ranks. */
function pipelineSegmentBytes(sizeBytes: number, rankCount: number): number {
  if (rankCount < 1.6134e-6 * sizeBytes + 2.1102) return 131072;
  if (rankCount < 2.3679e-6 * sizeBytes + 1.1787) return 65536;
  return rankCount < 3.2118e-6 * sizeBytes + 8.7936 ? 16384 : 131072;
}

/** A chain from the root. */
export function bcastPipeline(self: Participant, data: Payload): void {
  const { rank, rankCount } = self;
  const position = self.positionFrom(data.root);
  const perSegment = segmentCount(data, pipelineSegmentBytes(data.sizeBytes, rankCount));
  const parent = position === 0 ? NO_PARENT : data.root + position - 1;
  relaySegments(self, data, perSegment, parent, (sizeBytes) => {
    if (position === rankCount - 1) return;
    self.isend(rank + 1, sizeBytes);
    self.waitFor(rank + 1);
  });
}

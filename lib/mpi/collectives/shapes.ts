/** Communication shapes that several algorithms share. */

import type { CollectiveName } from "../../models/mod.ts";
import { InputError } from "../../base/mod.ts";
import type { Algorithm, Participant, Payload } from "./participant.ts";

/** The largest power of 2 that is not above a positive number. */
export function floorPowerOfTwo(value: number): number {
  return 1 << (31 - Math.clz32(value));
}

export function isPowerOfTwo(value: number): boolean {
  return (value & (value - 1)) === 0;
}

/**
 * In a binomial tree, the distance back to the parent of a position. Its children lie ahead by the
 * smaller powers of 2. The root, at 0, gets a distance beyond every rank.
 */
export function binomialReach(position: number, rankCount: number): number {
  return position === 0 ? 2 * floorPowerOfTwo(rankCount) : position & -position;
}

/** The elements in one segment of a message that is cut every `segmentBytes`. */
export function segmentCount({ count, elementBytes }: Payload, segmentBytes: number): number {
  return Math.min(count, Math.max(1, Math.round(segmentBytes / elementBytes)));
}

/** The algorithm `pair`: a pairwise exchange that insists on pairing ranks off by XOR. */
export function pairsOnly(collective: CollectiveName, pairwise: Algorithm): Algorithm {
  return (self, data) => {
    if (isPowerOfTwo(self.rankCount)) return pairwise(self, data);
    throw new InputError(
      `Cannot run the ${collective} algorithm "pair" on ${self.rankCount} ranks: ` +
        `it needs a power of 2, choose another such as smpi/${collective}:ring`,
    );
  };
}

/** What a group of `width` positions from `first` on passes to its twin in recursive doubling. */
type GroupBytes = (data: Payload, first: number, width: number, rankCount: number) => number;

/**
 * Recursive doubling: aligned groups of 1, 2, 4... positions swap with their twins. Where the last
 * group is short of ranks, those who heard from it pass the news on to those who had no partner.
 */
export function doubling(self: Participant, data: Payload, groupBytes: GroupBytes): void {
  const { rankCount } = self;
  const position = self.positionFrom(data.root);
  for (let width = 1; width < rankCount; width *= 2) {
    const ownFirst = position & -width;
    const twinFirst = ownFirst ^ width;
    if ((position ^ width) < rankCount) {
      const ownWidth = Math.min(width, rankCount - ownFirst);
      self.swap(data.root + (position ^ width), groupBytes(data, ownFirst, ownWidth, rankCount));
    }
    const twinWidth = rankCount - twinFirst;
    if (twinWidth <= 0 || twinWidth >= width) continue;
    const newsBytes = groupBytes(data, twinFirst, twinWidth, rankCount);
    for (let distance = width >> 1; distance > 0; distance >>= 1) {
      const peer = position ^ distance;
      const firstUninformed = (position & (-2 * distance)) + twinWidth;
      if (position < firstUninformed && firstUninformed <= peer) {
        self.send(data.root + peer, newsBytes);
      } else if (peer < firstUninformed && firstUninformed <= position) {
        self.recv(data.root + peer);
      }
    }
  }
}

/**
 * A fold leaves a power of 2 of active ranks, the members: among the first ranks, which form pairs,
 * one of each pair hands its data to the other and idles.
 */
export class Fold {
  readonly memberCount: number;
  readonly #pairCount: number;
  /** This rank's number among the members; if it idles, that of the member who acts for it. */
  readonly member: number;
  readonly isPaired: boolean;
  readonly isIdle: boolean;

  constructor(private readonly self: Participant, private readonly idler: "even" | "odd" = "even") {
    const { rank, rankCount } = self;
    this.memberCount = floorPowerOfTwo(rankCount);
    this.#pairCount = rankCount - this.memberCount;
    this.isPaired = rank < 2 * this.#pairCount;
    this.isIdle = this.isPaired && rank % 2 === (idler === "even" ? 0 : 1);
    this.member = this.memberOf(rank);
  }

  memberOf(rank: number): number {
    return rank < 2 * this.#pairCount ? rank >> 1 : rank - this.#pairCount;
  }

  /** The lowest rank that a member acts for. */
  firstRankOf(member: number): number {
    return member + Math.min(member, this.#pairCount);
  }

  rankOf(member: number): number {
    return this.idler === "even" ? this.firstRankOf(member + 1) - 1 : this.firstRankOf(member);
  }

  handOver(sizeBytes: number): void {
    if (this.isIdle) this.self.send(this.self.rank ^ 1, sizeBytes);
    else if (this.isPaired) this.self.recv(this.self.rank ^ 1);
  }

  handBack(sizeBytes: number): void {
    if (this.isIdle) this.self.recv(this.self.rank ^ 1);
    else if (this.isPaired) this.self.send(this.self.rank ^ 1, sizeBytes);
  }
}

/**
 * Recursive halving: members swap half of what they hold, the nearest first. Then `regain` is called
 * for each bit on the way back, with the bytes that this member kept in that swap.
 */
export function halving(
  self: Participant,
  data: Payload,
  fold: Fold,
  regain: (bit: number, keptBytes: number) => void,
  bit = 1,
  held = data.count,
): void {
  if (bit === fold.memberCount) return;
  // The elements that do not divide evenly belong to the last block, so never to a lower half.
  const lowerHalf = Math.floor(data.count / fold.memberCount) * (fold.memberCount / (2 * bit));
  const kept = (fold.member & bit) === 0 ? lowerHalf : held - lowerHalf;
  self.swap(fold.rankOf(fold.member ^ bit), (held - kept) * data.elementBytes);
  halving(self, data, fold, regain, 2 * bit, kept);
  regain(bit, kept * data.elementBytes);
}

/** Each rank passes a block to the next in rounds 1, 2..., once it has the one of the round before. */
export function reduceRoundRing(self: Participant, bytesIn: (round: number) => number): void {
  const { rank, rankCount } = self;
  for (let round = 1; round < rankCount; round++) {
    self.irecv(rank - 1);
    if (round > 1) self.waitFor(rank - 1);
    self.send(rank + 1, bytesIn(round));
  }
  self.waitFor(rank - 1);
}

/** Communication shapes that several algorithms share. */

import type { Participant, Payload } from "./participant.ts";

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

/** Whether ranks can pair off by XOR. If not, the caller goes round a ring, and the user is told. */
export function canPairOff(self: Participant): boolean {
  if (isPowerOfTwo(self.rankCount)) return true;
  self.choice.warnOnce(
    `The collective algorithm "pair" needs a power of 2 of ranks: "ring" stands in for it`,
  );
  return false;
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
 * A fold leaves a power of 2 of active ranks, the members: among the first ranks, each even one
 * hands its data to the next and idles.
 */
export class Fold {
  readonly memberCount: number;
  readonly #pairCount: number;
  /** This rank's number among the members; if it idles, that of the member who acts for it. */
  readonly member: number;
  readonly isPaired: boolean;
  readonly isIdle: boolean;

  constructor(private readonly self: Participant) {
    const { rank, rankCount } = self;
    this.memberCount = floorPowerOfTwo(rankCount);
    this.#pairCount = rankCount - this.memberCount;
    this.isPaired = rank < 2 * this.#pairCount;
    this.isIdle = this.isPaired && rank % 2 === 0;
    this.member = this.isPaired ? rank >> 1 : rank - this.#pairCount;
  }

  /** The lowest rank that a member acts for. */
  firstRankOf(member: number): number {
    return member + Math.min(member, this.#pairCount);
  }

  rankOf(member: number): number {
    return this.firstRankOf(member + 1) - 1;
  }

  handOver(sizeBytes: number): void {
    if (this.isIdle) this.self.send(this.self.rank + 1, sizeBytes);
    else if (this.isPaired) this.self.recv(this.self.rank - 1);
  }

  handBack(sizeBytes: number): void {
    if (this.isIdle) this.self.recv(this.self.rank + 1);
    else if (this.isPaired) this.self.send(this.self.rank - 1, sizeBytes);
  }
}

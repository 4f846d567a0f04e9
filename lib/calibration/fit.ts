/** Fits straight lines to the times of a ping-pong, each over a range of sizes. */

import { InputError, type Place, statisticsOf } from "../base/mod.ts";
import { ENVELOPE_BYTES } from "../core/mod.ts";
import type { Measurements, Timing } from "./measurements.ts";

/** A further segment must save more than this much squared relative error: one size off by 5 %. */
const SEGMENT_COST = 0.05 ** 2;
/** Nothing is known of the latency without a message this small, or of the bandwidth without one this large. */
const SMALL_BYTES = 256, LARGE_BYTES = 65536;
const FEWEST_SIZES = 4, MOST_SIZES = 300;
/** Where MPI libraries change from the eager protocol, and the least step that shows it. */
const EAGER_LIMITS_BYTES = [1024, 262144] as const, LEAST_STEP = 1.15;
/**
 * No segment's rate is further below the peak. A steeper line would pass a step in latency off as
 * a low bandwidth, which messages that travel together would then have to share.
 */
const MOST_STEEPNESS = 20;
/** The most of the quickest message's time that is put down to the two calls. */
const MOST_OVERHEAD = 0.9;

/** The one-way time of the messages above a size, their envelope included. */
export interface Segment {
  readonly aboveBytes: number;
  readonly seconds: number;
  readonly secondsPerByte: number;
  /** The share by which an exchange of two such messages takes longer than one. */
  readonly exchangeShare: number;
}

export interface NetworkFit {
  /** By rising size, from 0. */
  readonly segments: readonly Segment[];
  /** No segment is faster. */
  readonly bytesPerSecond: number;
  readonly eagerBelowBytes: number;
  /** The parts of an eager message's time during which its sender and its receiver are busy. */
  readonly sendSeconds: number;
  readonly receiveSeconds: number;
}

export function secondsOf({ segments }: NetworkFit, sizeBytes: number): number {
  const flowBytes = sizeBytes + ENVELOPE_BYTES;
  const { seconds, secondsPerByte } = segments.findLast((it) => it.aboveBytes < flowBytes)!;
  return seconds + secondsPerByte * flowBytes;
}

/** `place` is where the measurements come from. */
export function fitNetwork({ timings, facts }: Measurements, place: Place): NetworkFit {
  checkRange(timings, place);
  const bytesPerSecond = peakRateOf(timings);
  const eagerBelowBytes = facts.eagerBelowBytes ?? guessEagerLimit(timings, bytesPerSecond);
  const { sendSeconds = 0, receiveSeconds = 0 } = facts, busySeconds = sendSeconds + receiveSeconds;
  const quickest = Math.min(...timings.map(({ seconds }) => seconds));
  const scale = Math.min(1, MOST_OVERHEAD * quickest / busySeconds);
  const eager = timings.filter(({ sizeBytes }) => sizeBytes < eagerBelowBytes);
  const rest = timings.slice(eager.length);
  const least = { seconds: scale * busySeconds, secondsPerByte: 1 / bytesPerSecond };
  const below = fitSegments(eager, 0, least);
  const boundary = eager.length === 0 ? 0 : eagerBelowBytes + ENVELOPE_BYTES - 1;
  return {
    segments: [...below, ...fitSegments(rest, boundary, { ...least, seconds: 0 })],
    bytesPerSecond,
    eagerBelowBytes,
    sendSeconds: scale * sendSeconds,
    receiveSeconds: scale * receiveSeconds,
  };
}

function checkRange(timings: readonly Timing[], place: Place): void {
  const smallest = timings[0]?.sizeBytes ?? 0, largest = timings.at(-1)?.sizeBytes ?? 0;
  if (timings.length > MOST_SIZES) {
    throw new InputError(
      `The table has ${timings.length} sizes: keep ${MOST_SIZES} at most`,
      place,
    );
  }
  if (timings.length >= FEWEST_SIZES && smallest <= SMALL_BYTES && largest >= LARGE_BYTES) return;
  const found = timings.length === 0
    ? "no sizes"
    : `${timings.length} from ${smallest} to ${largest}`;
  throw new InputError(
    `A fit needs ${FEWEST_SIZES} sizes, from ${SMALL_BYTES} bytes or less to ${LARGE_BYTES} or ` +
      `more, but the table has ${found}: run the benchmark to its end, with its default sizes`,
    place,
  );
}

/** The best rate of any size, or that which the two largest approach, unless noise doubles it. */
function peakRateOf(timings: readonly Timing[]): number {
  const best = Math.max(...timings.map((it) => (it.sizeBytes + ENVELOPE_BYTES) / it.seconds));
  const [before, last] = timings.slice(-2) as [Timing, Timing];
  const approached = (last.sizeBytes - before.sizeBytes) / (last.seconds - before.seconds);
  return approached > best && approached < 2 * best ? approached : best;
}

/** The size whose time steps up the most, beyond what the bytes explain. Else SimGrid's default. */
function guessEagerLimit(timings: readonly Timing[], bytesPerSecond: number): number {
  let limitBytes = LARGE_BYTES, steepest = LEAST_STEP;
  for (let at = 2; at < timings.length; at++) {
    const [early, before, next] = timings.slice(at - 2, at + 1) as [Timing, Timing, Timing];
    if (next.sizeBytes < EAGER_LIMITS_BYTES[0] || next.sizeBytes > EAGER_LIMITS_BYTES[1]) continue;
    const slope = (before.seconds - early.seconds) / (before.sizeBytes - early.sizeBytes);
    const expected = before.seconds +
      (next.sizeBytes - before.sizeBytes) * Math.max(slope, 1 / bytesPerSecond);
    if (next.seconds / expected <= steepest) continue;
    steepest = next.seconds / expected;
    limitBytes = next.sizeBytes;
  }
  return limitBytes;
}

type Line = Pick<Segment, "seconds" | "secondsPerByte">;

/** The cheapest way to cut the sizes into segments, by dynamic programming. */
function fitSegments(timings: readonly Timing[], aboveBytes: number, least: Line): Segment[] {
  // By how many of the sizes it covers.
  const best = [{ cost: 0, segments: [] as Segment[] }];
  // One size would fit any line, so it stands alone only if it has no neighbour.
  const shortest = Math.min(2, timings.length);
  for (let end = 1; end <= timings.length; end++) {
    best[end] = { cost: Infinity, segments: [] };
    for (let start = 0; start <= end - shortest; start++) {
      const covered = timings.slice(start, end), { line, error } = fitLine(covered, least);
      const cost = best[start]!.cost + error + SEGMENT_COST;
      if (cost >= best[end]!.cost) continue;
      const above = start === 0 ? aboveBytes : between(timings[start - 1]!, timings[start]!);
      const segment = { aboveBytes: above, ...line, exchangeShare: exchangeShareOf(covered) };
      best[end] = { cost, segments: [...best[start]!.segments, segment] };
    }
  }
  return best.at(-1)!.segments;
}

/** At worst the two messages go one after the other, so anything beyond that is noise. */
function exchangeShareOf(timings: readonly Timing[]): number {
  const ratios = timings.map(({ seconds, exchangeSeconds = seconds }) => exchangeSeconds / seconds);
  return Math.min(1, Math.max(0, statisticsOf(Float64Array.from(ratios))!.median - 1));
}

function between(smaller: Timing, larger: Timing): number {
  return Math.floor(Math.sqrt(smaller.sizeBytes * larger.sizeBytes)) + ENVELOPE_BYTES;
}

/** Least squares of the relative error, from `least` up, and no steeper than `MOST_STEEPNESS`. */
function fitLine(timings: readonly Timing[], least: Line): { line: Line; error: number } {
  // A line's relative error at a size is `seconds * x + secondsPerByte * y - 1`.
  const points = timings.map(({ sizeBytes, seconds }) => (
    { x: 1 / seconds, y: (sizeBytes + ENVELOPE_BYTES) / seconds }
  ));
  const sum = (term: (point: { x: number; y: number }) => number) =>
    points.reduce((total, point) => total + term(point), 0);
  const sumX = sum(({ x }) => x), sumY = sum(({ y }) => y), sumXY = sum(({ x, y }) => x * y);
  const sumXX = sum(({ x }) => x * x), sumYY = sum(({ y }) => y * y);
  const free = points.length < 2 ? 0 : (sumY * sumXX - sumX * sumXY) / (sumXX * sumYY - sumXY ** 2);
  const secondsFor = (slope: number) => (sumX - slope * sumXY) / sumXX;
  const bounded = (slope: number) =>
    Math.min(Math.max(slope, least.secondsPerByte), MOST_STEEPNESS * least.secondsPerByte);
  const secondsPerByte = secondsFor(bounded(free)) >= least.seconds
    ? bounded(free)
    : bounded((sumY - least.seconds * sumXY) / sumYY);
  const seconds = Math.max(least.seconds, secondsFor(secondsPerByte));
  const error = sum(({ x, y }) => (seconds * x + secondsPerByte * y - 1) ** 2);
  return { line: { seconds, secondsPerByte }, error };
}

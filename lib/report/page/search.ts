/** Finds what is in view without looking at the rest. */

import type { Blocks } from "../blocks.ts";

/** How many of the ascending `values` are at most `limit`. */
export function countUpTo(values: Float64Array, limit: number): number {
  let low = 0, high = values.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle]! <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Gives the positions, from the first to before the second, outside which no block is in view. */
export function blockFinder(blocks: Blocks): (min: number, max: number) => [number, number] {
  let latest = -Infinity;
  const latestEnds = blocks.ends.map((end) => latest = Math.max(latest, end));
  return (
    min,
    max,
  ) => [countUpTo(latestEnds, min - (max - min) * 1e-6), countUpTo(blocks.starts, max)];
}

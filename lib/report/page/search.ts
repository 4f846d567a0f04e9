/** Finds what is in view without looking at the rest. */

import { lastAtMost } from "../../base/mod.ts";
import type { Blocks } from "../blocks.ts";

/** How many of the ascending `values` are at most `limit`. */
export function countUpTo(values: Float64Array, limit: number): number {
  return values[0]! <= limit ? lastAtMost(values, limit) + 1 : 0;
}

/** Gives the positions, from the first to before the second, outside which no block is in view. */
export function blockFinder(blocks: Blocks): (min: number, max: number) => [number, number] {
  let latest = -Infinity;
  const latestEnds = blocks.ends.map((end) => latest = Math.max(latest, end));
  return (min, max) => {
    const margin = (max - min) * 1e-6;
    return [countUpTo(latestEnds, min - margin), countUpTo(blocks.starts, max)];
  };
}

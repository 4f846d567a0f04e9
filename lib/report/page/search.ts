/** Finds the blocks that are in view without looking at the rest. */

import type { Blocks } from "../blocks.ts";
import { bisectRight } from "./d3.ts";

/** Gives the positions, from the first to before the second, outside which no block is in view. */
export function blockFinder(blocks: Blocks): (min: number, max: number) => [number, number] {
  let latest = -Infinity;
  const latestEnds = blocks.ends.map((end) => latest = Math.max(latest, end));
  return (min, max) => {
    const margin = (max - min) * 1e-6;
    return [bisectRight(latestEnds, min - margin), bisectRight(blocks.starts, max)];
  };
}

/** The positions from `first` to before `end` that `keeps` accepts. */
export function positionsWhere(
  [first, end]: readonly [number, number],
  keeps: (position: number) => boolean,
): Int32Array {
  const kept = new Int32Array(Math.max(0, end - first));
  let count = 0;
  for (let position = first; position < end; position++) {
    if (keeps(position)) kept[count++] = position;
  }
  return kept.subarray(0, count);
}

/** Divides the row of a host among the jobs that share it, so that none hides another. */

import { BlockList, type Blocks, rowsCovered } from "./blocks.ts";

/** The part of a row that a block takes, in lanes from the top. */
interface Strip {
  readonly end: number;
  readonly lane: number;
  /** The nearest lane below that another block takes while this one lasts. */
  nextLane: number;
  /** Of its row, for as long as the row is never empty. */
  readonly lanes: Strip[];
}

/**
 * Gives each block the first lane that is free in each of its rows, and the lanes below it that stay
 * free. A block that meets another is thus cut into a part for each row, and the rest stay whole.
 */
export function inLanes(blocks: Blocks): Blocks {
  const { starts, ends, rows, rowCounts, items } = blocks, rowCount = rowsCovered(blocks);
  const areShared = sharedBlocks(blocks, rowCount);
  if (!areShared.includes(1)) return blocks;
  const lanesOfRows: Strip[][] = [], strips = new Map<number, Strip[]>();
  areShared.forEach((isShared, block) => {
    if (!isShared) return;
    const stripIn = (row: number) => {
      const strip = addStrip(lanesOfRows[row] ?? [], starts[block]!, ends[block]!);
      lanesOfRows[row] = strip.lanes;
      return strip;
    };
    strips.set(
      block,
      Array.from({ length: rowCounts[block]! }, (_, at) => stripIn(rows[block]! + at)),
    );
  });
  const list = new BlockList();
  items.forEach((item, block) => {
    const add = (row: number, count: number) =>
      list.add(starts[block]!, ends[block]!, row, count, item);
    if (!areShared[block]) return add(rows[block]!, rowCounts[block]!);
    strips.get(block)!.forEach(({ lane, nextLane, lanes: { length } }, at) => {
      add(rows[block]! + at + lane / length, (Math.min(nextLane, length) - lane) / length);
    });
  });
  return list.sorted();
}

/** Holds 1 for each block that lies over or under another. One of no length does neither. */
function sharedBlocks({ starts, ends, rows, rowCounts }: Blocks, rowCount: number): Uint8Array {
  const areShared = new Uint8Array(starts.length);
  // Of the blocks so far, the one that ends last in each row.
  const latest = new Int32Array(rowCount).fill(-1);
  starts.forEach((start, block) => {
    const end = ends[block]!, first = rows[block]!, last = first + rowCounts[block]! - 1;
    if (end === start) return;
    for (let row = first; row <= last; row++) {
      const other = latest[row]!, otherEnd = other < 0 ? start : ends[other]!;
      if (otherEnd > start) areShared[block] = areShared[other] = 1;
      if (otherEnd < end) latest[row] = block;
    }
  });
  return areShared;
}

/** Blocks must come in the order of their starts. In a row that is empty, lanes begin anew. */
function addStrip(earlier: Strip[], start: number, end: number): Strip {
  const isTaken = (strip: Strip | undefined) => strip !== undefined && strip.end > start;
  const lanes = earlier.some(isTaken) ? earlier : [];
  let lane = 0;
  while (isTaken(lanes[lane])) lane++;
  const next = lanes.findIndex((strip, at) => at > lane && isTaken(strip)), above = lanes[lane - 1];
  if (above !== undefined) above.nextLane = Math.min(above.nextLane, lane);
  return lanes[lane] = { end, lane, nextLane: next < 0 ? Infinity : next, lanes };
}

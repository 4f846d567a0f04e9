/** Spreads a job's tasks over the nodes that were chosen for it. */

import { IdSet } from "../../../../base/mod.ts";
import type { Allocation, Share } from "../../../workload/demand.ts";
import type { Gap, Offer } from "./gap.ts";
import type { Part } from "./machine.ts";
import type { Shape } from "./shape.ts";

export interface Allotment extends Allocation {
  /** In ascending order of nodes. */
  readonly parts: readonly Part[];
  /** The gap that each part comes from. */
  readonly gaps: readonly Gap[];
}

/**
 * Each node is filled in turn, but for one task left to each of the nodes after it.
 * @param isAlwaysShared Whether other jobs may join even the nodes that it fills, by suspending it.
 */
export function allot(shape: Shape, picks: readonly Offer[], isAlwaysShared: boolean): Allotment {
  const pieces: (Part & { readonly gap: Gap })[] = [];
  let tasksLeft = shape.demand.tasks, nodesLeft = 0, isWhole = true;
  for (const { count } of picks) nodesLeft += count;
  if (shape.demand.isGreedy) tasksLeft = Math.max(tasksLeft, nodesLeft * shape.leastTasksPerNode);
  for (const { gap, first: start, count: picked, tasks: room } of picks) {
    const { kind } = gap, end = start + picked;
    for (let first = start, count; first < end; first += count) {
      const spare = tasksLeft - nodesLeft, tasks = Math.min(room, spare + 1);
      const share = shape.shareOf(tasks, kind), isFull = share.cores === kind.node.cores;
      const isShared = !isFull || isAlwaysShared || gap.tenancy !== undefined;
      const alikeCount = tasks === 1 || shape.demand.isExclusive
        ? Infinity
        : Math.floor(spare / (tasks - 1));
      count = isShared ? 1 : Math.min(end - first, alikeCount);
      pieces.push({ first, count, kind, share, isShared, gap });
      isWhole &&= isFull;
      nodesLeft -= count;
      tasksLeft = Math.max(nodesLeft, tasksLeft - count * tasks);
    }
  }
  pieces.sort((one, other) => one.first - other.first);
  return {
    hosts: IdSet.fromRanges(pieces.map(({ first, count }) => [first, first + count - 1])),
    shares: isWhole
      ? undefined
      : pieces.flatMap(({ count, share }) => new Array<Share>(count).fill(share)),
    parts: pieces.map(({ first, count, kind, share, isShared }) => (
      { first, count, kind, share, isShared }
    )),
    gaps: pieces.map(({ gap }) => gap),
  };
}

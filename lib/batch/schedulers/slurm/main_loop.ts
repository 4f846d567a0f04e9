/** The main loop takes jobs strictly in turn: one that lacks resources closes its partition. */

import type { Partition } from "../../site/model.ts";
import type { Request } from "./jobs.ts";
import { excessOf, holdOf, type Pass, RESOURCES, STARTED } from "./pass.ts";
import { type Lane, laneOf } from "./queue.ts";

/** Slurm's reason for a job that waits for nodes that are down or reserved, and so holds no other. */
const NOT_AVAILABLE = "ReqNodeNotAvail";

/**
 * @param depth How many jobs it looks at after the first.
 * @param reasons Gets the reason of each job that was tried and could not start.
 */
export function runMainLoop(
  pass: Pass,
  depth: number,
  reasons?: Map<Request, string>,
): void {
  const { now, context: { queue, site: { parameters: { main } } } } = pass;
  const closed: Lane[] = [];
  const seen = main.partitionDepth < Infinity ? new Map<Partition, number>() : undefined;
  let triedCount = 0, startCount = 0;
  for (const request of queue.requests) {
    const { tasks, partition } = request, lane = laneOf(request);
    while (tasks.length > 0) {
      const seenCount = seen?.get(partition) ?? 0;
      seen?.set(partition, seenCount + 1);
      if (seenCount >= main.partitionDepth) break;
      if (triedCount++ > depth || startCount >= main.maxStarts) return;
      if (closed.includes(lane) || holdOf(request, now) !== undefined) break;
      const outcome = excessOf(request, now) ?? pass.tryToStart(request);
      if (outcome === STARTED) {
        startCount++;
        continue;
      }
      const reason = outcome === RESOURCES && lacksUsableNodes(pass, request)
        ? NOT_AVAILABLE
        : outcome;
      reasons?.set(request, reason);
      const isLimit = reason !== RESOURCES && reason !== NOT_AVAILABLE;
      const blocks = isLimit ? main.stopsAtAssociationLimit : reason === RESOURCES;
      if (!blocks || !earnsReservation(pass, request)) break;
      if (closed.push(lane) === queue.lanes.size) return;
      if (lane === partition) pass.withhold(partition);
      break;
    }
  }
}

/** Whether a job has waited long enough, and is important enough, to hold back those after it. */
export function earnsReservation({ now, context }: Pass, { tasks, priority }: Request): boolean {
  const loop = context.site.parameters.backfill;
  if (loop === undefined) return true;
  const { minPriorityToReserve, minAgeToReserveSeconds: leastAge } = loop;
  return priority >= minPriorityToReserve &&
    (leastAge === 0 || now - tasks[0]!.ageDate >= leastAge);
}

/** Whether the job could not start even if every running job ended now. */
function lacksUsableNodes(pass: Pass, { shape, seconds, partition, booking }: Request): boolean {
  const { now, withheld, context: { machine: { layout, down }, reservations, search } } = pass;
  if (booking !== undefined) return false;
  const kept = reservations.nodesKept(now, now + seconds);
  if (kept.size + down.size + withheld.length === 0) return false;
  const all = layout.nodesOf(partition);
  const up = withheld.reduce(
    (nodes, it) => nodes.difference(layout.nodesOf(it)),
    all.difference(down),
  );
  // With too few nodes of any sort, Slurm does not look further, and closes the partition.
  if (up.size < shape.demand.minHosts) return false;
  const usable = up.difference(kept);
  return usable.size < all.size && !search.fitsIn(layout.blocksOf(usable), shape);
}

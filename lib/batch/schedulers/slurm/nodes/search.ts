/** Finds a job's earliest start among the gaps of a plan. */

import { IdSet, MinHeap } from "../../../../base/mod.ts";
import { Gap, type IsVictim, NEVER, nextRise, type Offer, tasksAmong } from "./gap.ts";
import type { Block } from "./layout.ts";
import { select } from "./selection.ts";
import type { Shape } from "./shape.ts";
import type { Topology } from "./topology.ts";

/** What a job needs of a plan. */
export interface Need {
  readonly shape: Shape;
  /** Its time limit. */
  readonly seconds: number;
}

export interface Slot {
  readonly start: number;
  readonly picks: Offer[];
}

/**
 * Slurm does not try a job after each end of a running job, but after batches of them. The first
 * batch reaches this far, and each later one twice as far as the last, so its estimates are late.
 */
const FIRST_BATCH_SECONDS = 30;

export class Search {
  readonly #topology: Topology | undefined;
  /** The offers on shared nodes, by the date at which they may next grow. */
  readonly #rises = new MinHeap();

  constructor(topology: Topology | undefined) {
    this.#topology = topology;
  }

  /** Whether a job would fit on those nodes, were they all idle. */
  fitsIn(blocks: readonly Block[], shape: Shape): boolean {
    const gaps = blocks.map(({ first, count, kind }) =>
      new Gap(first, count, kind, 0, NEVER, false, undefined)
    );
    return this.earliest(gaps, { shape, seconds: 0 }, 0, 0) !== undefined;
  }

  /** @param gaps In the order of their starts, of which the first is `now` or later. */
  earliest(
    gaps: readonly Gap[],
    { shape, seconds }: Need,
    now: number,
    latest: number,
    isVictim?: IsVictim,
  ): Slot | undefined {
    const { idleTasks, leastTasksPerNode, leastNodes, demand } = shape, rises = this.#rises;
    let offers: Offer[] = [], nodeCount = 0, taskCount = 0, slot: Slot | undefined;
    /** The last date at which all the offers hold. */
    let expiry = NEVER;
    let date = now, batchBase = -1, batchEnd = now;
    const rising: Offer[] = [];
    for (let at = 0;;) {
      let gap: Gap | undefined;
      for (; at < gaps.length; at++) {
        const next = gaps[at]!;
        if (next.from > latest) break;
        if (next.to - next.from > seconds && idleTasks[next.kind.index]! >= leastTasksPerNode) {
          gap = next;
          break;
        }
      }
      const isRise = rises.size > 0 && (gap === undefined || rises.firstKey <= gap.from);
      const nextDate = isRise ? rises.firstKey : gap?.from ?? NEVER;
      const isRelease = isRise || gap?.isRelease === true;
      if (nextDate > date) {
        const isInBatch = isRelease && nextDate <= batchEnd && nextDate <= expiry;
        if (nodeCount >= leastNodes && taskCount >= demand.tasks && !isInBatch) {
          const picks = select(shape, offers, this.#topology);
          if (picks !== undefined) slot = { start: date, picks };
        }
        if (slot !== undefined || nextDate > latest) break;
        date = nextDate;
        if (isRelease && batchBase < 0) {
          batchBase = date - date % FIRST_BATCH_SECONDS + FIRST_BATCH_SECONDS;
        }
        batchEnd = isRelease ? endOfBatch(batchBase, date) : date;
        if (date > expiry) {
          offers = offers.filter(({ gap }) => date + seconds < gap.to);
          expiry = NEVER, nodeCount = taskCount = 0;
          for (const { gap, count, tasks } of offers) {
            expiry = Math.min(expiry, gap.to - seconds - 1);
            nodeCount += count;
            taskCount += count * tasks;
          }
        }
      }
      const id = isRise ? rises.pop() : -1;
      const fresh = isRise ? [rising[id]!] : offersOf(gaps[at++]!, demand.hosts);
      for (const offer of fresh) {
        const { gap: { tenancy, kind, to }, count, tasks: before } = offer;
        if (date + seconds >= to) continue;
        // A job that is past its limit is still there now.
        const tasks = offer.tasks = tenancy === undefined
          ? idleTasks[kind.index]!
          : tasksAmong(tenancy, shape, date > now ? date : -1, isVictim);
        taskCount += count * (tasks - before);
        if (before === 0 && tasks > 0) {
          offers.push(offer);
          nodeCount += count;
          expiry = Math.min(expiry, to - seconds - 1);
        }
        if (tenancy === undefined || latest === now || tasks === idleTasks[kind.index]) continue;
        const rise = Math.max(date + 1, nextRise(tenancy, shape, date > now ? date : -1));
        if (rise <= latest) rises.set(isRise ? id : rising.push(offer) - 1, rise);
      }
    }
    while (rises.size > 0) rises.delete(rises.idAt(rises.size - 1));
    return slot;
  }
}

function endOfBatch(base: number, date: number): number {
  let reach = FIRST_BATCH_SECONDS;
  while (base + reach < date) reach *= 2;
  return base + reach;
}

/** The nodes of a gap that are among `hosts`, with no room yet. */
function offersOf(gap: Gap, hosts: IdSet | undefined): Offer[] {
  const { first, count } = gap;
  if (hosts === undefined) return [{ gap, first, count, tasks: 0 }];
  const offers: Offer[] = [];
  IdSet.range(first, count).intersection(hosts)
    .forEachRange((first, last) => offers.push({ gap, first, count: last - first + 1, tasks: 0 }));
  return offers;
}

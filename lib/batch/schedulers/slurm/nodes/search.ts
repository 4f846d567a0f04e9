/** Finds a job's earliest start, by one sweep through the gaps of a plan. */

import { IdSet, MinHeap } from "../../../../base/mod.ts";
import { Gap, type IsVictim, NEVER, nextRise, type Offer, tasksAmong } from "./gap.ts";
import { GapList } from "./gap_list.ts";
import type { Block } from "./layout.ts";
import { NodeOrder } from "./node_order.ts";
import { select } from "./selection.ts";
import type { Shape } from "./shape.ts";
import type { Topology } from "./topology.ts";

/** What a job needs of a plan. */
export interface Need {
  readonly shape: Shape;
  /** Its time limit. */
  readonly seconds: number;
}

/** The dates at which the running jobs reach their limits. */
export interface Ends {
  /** The last of them up to a date, or -1. */
  lastEndBy(date: number): number;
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
  readonly order: NodeOrder;
  readonly #topology: Topology | undefined;
  /** The offers on shared nodes, by the date at which they may next grow. */
  readonly #rises = new MinHeap();

  constructor(nodeCount: number, topology: Topology | undefined) {
    this.order = new NodeOrder(nodeCount);
    this.#topology = topology;
  }

  /** Whether a job would fit on those nodes, were they all idle. */
  fitsIn(blocks: readonly Block[], shape: Shape): boolean {
    const gaps = new GapList(0);
    for (const { first, count, kind } of blocks) {
      gaps.add(new Gap(first, count, kind, 0, NEVER, false, undefined));
    }
    return this.earliest(gaps, { shape, seconds: 0 }, 0, 0) !== undefined;
  }

  earliest(
    gaps: GapList,
    need: Need,
    now: number,
    latest: number,
    isVictim?: IsVictim,
    ends?: Ends,
  ): Slot | undefined {
    const sweep = new Sweep(gaps, need, now, latest, isVictim, this.#rises, ends);
    let slot: Slot | undefined;
    while (slot === undefined && sweep.advanceToRoom()) {
      this.order.sort(sweep.offers);
      const picks = select(need.shape, sweep.offers, this.#topology);
      if (picks !== undefined) slot = { start: sweep.date, picks };
    }
    return slot;
  }
}

/** The nodes that have room for a job from one date to the end of its limit, as that date moves on. */
class Sweep {
  date: number;
  offers: Offer[] = [];
  #nodeCount = 0;
  #taskCount = 0;
  /** The last date at which all the offers hold. */
  #expiry = NEVER;
  /** The position of the first gap that has not been looked at. */
  #at = 0;
  /** The date of the first end of a running job, rounded up, from which the batches count. */
  #batchBase = -1;
  #batchEnd: number;
  /** Whether the offers of this date have been tried. */
  #isTried = false;
  /** By their ids among the rises. */
  readonly #rising: Offer[] = [];
  readonly #shape: Shape;
  readonly #seconds: number;

  constructor(
    private readonly gaps: GapList,
    { shape, seconds }: Need,
    private readonly now: number,
    private readonly latest: number,
    private readonly isVictim: IsVictim | undefined,
    private readonly rises: MinHeap,
    private readonly ends: Ends | undefined,
  ) {
    this.date = this.#batchEnd = now;
    this.#shape = shape;
    this.#seconds = seconds;
    while (rises.size > 0) rises.delete(rises.idAt(rises.size - 1));
  }

  /** Goes on to the next date at which the offers add up to the job, if there is one. */
  advanceToRoom(): boolean {
    const { rises, latest } = this, { leastNodes, demand } = this.#shape;
    for (;;) {
      const gap = this.#nextUsable();
      const isRise = rises.size > 0 && (gap === undefined || rises.firstKey <= gap.from);
      const date = isRise ? rises.firstKey | 0 : gap?.from ?? NEVER;
      if (date > this.date) {
        const isRelease = isRise || gap?.isRelease === true;
        const isInBatch = isRelease && date <= this.#batchEnd && date <= this.#expiry;
        const isEnough = this.#nodeCount >= leastNodes && this.#taskCount >= demand.tasks;
        if (isEnough && !isInBatch && !this.#isTried) {
          const end = this.#overrunEnd(isRelease ? date : NEVER);
          if (end > Math.min(latest, this.#expiry)) return this.#isTried = true;
          this.date = this.#batchEnd = end;
          continue;
        }
        if (date > latest) return false;
        this.#moveTo(date, isRelease);
      }
      if (isRise) this.#update(this.#rising[rises.firstId]!, rises.pop());
      else this.#open(gap!);
    }
  }

  /**
   * Slurm closes a batch only after a job on the nodes in question. If the batch's last job runs
   * elsewhere, the next that does not joins it, however late. This is that one's end, or `NEVER`.
   */
  #overrunEnd(nextRelease: number): number {
    const last = this.ends?.lastEndBy(this.#batchEnd) ?? -1;
    if (last <= this.date) return NEVER;
    let next = nextRelease;
    for (const { gap } of this.#rising.concat(this.offers)) {
      for (const { holder: { end } } of gap.tenancy?.tenants ?? []) {
        if (end >= last) next = Math.min(next, end);
      }
    }
    return next === last ? NEVER : next;
  }

  #nextUsable(): Gap | undefined {
    const { gaps, latest } = this, seconds = this.#seconds;
    const { idleTasks, leastTasksPerNode } = this.#shape;
    const { written } = gaps;
    let at = this.#at;
    do {
      for (; at < written.length; at++) {
        const gap = written[at]!;
        if (gap.from > latest) return undefined;
        if (gap.to - gap.from <= seconds || idleTasks[gap.kind.index]! < leastTasksPerNode) {
          continue;
        }
        this.#at = at;
        return gap;
      }
      this.#at = at;
    } while (gaps.extendTowards(latest));
    return undefined;
  }

  #moveTo(date: number, isRelease: boolean): void {
    this.date = date;
    this.#isTried = false;
    if (isRelease && this.#batchBase < 0) {
      this.#batchBase = date - date % FIRST_BATCH_SECONDS + FIRST_BATCH_SECONDS;
    }
    this.#batchEnd = isRelease ? endOfBatch(this.#batchBase, date) : date;
    if (date <= this.#expiry) return;
    const held = this.offers;
    this.offers = [];
    this.#expiry = NEVER;
    this.#nodeCount = this.#taskCount = 0;
    for (const offer of held) if (date + this.#seconds < offer.gap.to) this.#accept(offer);
  }

  #open(gap: Gap): void {
    const { first, count } = gap, { hosts } = this.#shape.demand;
    this.#at++;
    // Most shared nodes are of no use to a job that needs them whole, and are not soon empty.
    const { tenancy, kind } = gap,
      isLate = tenancy !== undefined &&
        tenancy.lastEnd > Math.min(this.latest, gap.to - this.#seconds);
    if (isLate && !this.isVictim && this.#shape.leastCoresOn(kind) >= kind.node.cores) return;
    if (hosts === undefined) return this.#update({ gap, first, count, tasks: 0 }, -1);
    IdSet.range(first, count).intersection(hosts).forEachRange((first, last) =>
      this.#update({ gap, first, count: last - first + 1, tasks: 0 }, -1)
    );
  }

  /** Works out the room that an offer has at this date. `riseId` is -1 for a new one. */
  #update(offer: Offer, riseId: number): void {
    const { date } = this,
      shape = this.#shape,
      { gap: { tenancy, kind, to }, tasks: before } = offer;
    if (date + this.#seconds >= to) return;
    // A job that is past its limit is still there now.
    const endedBy = date > this.now ? date : -1, most = shape.idleTasks[kind.index]!;
    const tasks = offer.tasks = tenancy ? tasksAmong(tenancy, shape, endedBy, this.isVictim) : most;
    if (before > 0) this.#taskCount += offer.count * (tasks - before);
    else if (tasks > 0) this.#accept(offer);
    if (tasks === most || this.latest === this.now) return;
    const rise = Math.max(date + 1, nextRise(tenancy!, shape, endedBy, tasks, this.isVictim));
    if (rise <= this.latest) {
      this.rises.set(riseId < 0 ? this.#rising.push(offer) - 1 : riseId, rise);
    }
  }

  #accept(offer: Offer): void {
    this.offers.push(offer);
    this.#nodeCount += offer.count;
    this.#taskCount += offer.count * offer.tasks;
    this.#expiry = Math.min(this.#expiry, offer.gap.to - this.#seconds - 1);
  }
}

function endOfBatch(base: number, date: number): number {
  let reach = FIRST_BATCH_SECONDS;
  while (base + reach < date) reach *= 2;
  return base + reach;
}

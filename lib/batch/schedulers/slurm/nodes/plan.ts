/** The future of the nodes as one pass of a scheduling loop sees it, kept as its gaps. */

import { edgesOf, IdSet, lastAtMost } from "../../../../base/mod.ts";
import { NOTHING } from "../../../allocation/shared_hosts.ts";
import type { Partition, Reservation } from "../../../site/model.ts";
import type { Allotment } from "./allotment.ts";
import { Gap, type IsVictim, NEVER, type Offer, tasksAmong } from "./gap.ts";
import { GapList, type GapSource } from "./gap_list.ts";
import type { Block } from "./layout.ts";
import type { Holder, Machine, Tenancy } from "./machine.ts";
import type { Ends, Need, Search, Slot } from "./search.ts";

export interface PlanSettings {
  /** In whole seconds, as all dates here. */
  readonly now: number;
  /** No job is planned to start after it. */
  readonly latest: number;
  /** No job has a shorter limit. */
  readonly shortestSeconds: number;
  /** The reservation whose nodes the plan is for, if it is not for the others. */
  readonly within: Reservation | undefined;
  /** The partitions whose nodes it leaves out. */
  readonly withheld: readonly Partition[];
  /** The running jobs that a waiting one may preempt. */
  readonly exposed: readonly Holder[];
}

/** The gaps in which a job could start now. */
interface Present {
  readonly gaps: GapList;
  nodeCount: number;
  lastTo: number;
}

/** The gaps after so many running jobs are written out at a time. */
const RUNS_AT_A_TIME = 24;
/** After so many entries, the gaps that they have used up are cleared away. */
const ENTRIES_BETWEEN_PRUNINGS = 16;

export class Plan implements GapSource, Ends {
  readonly #machine: Machine;
  readonly #search: Search;
  readonly #settings: PlanSettings;
  /** The nodes that the plan may use, if they are not all. */
  readonly #usable: IdSet | undefined;
  readonly #gaps: GapList;
  #entryCount = 0;
  /** It is dropped whenever one of its gaps changes. */
  #present: Present | undefined;
  /** The running jobs whose gaps are there already. */
  readonly #included = new Set<Holder>();

  constructor(machine: Machine, search: Search, settings: PlanSettings) {
    this.#machine = machine;
    this.#search = search;
    const { now, within, exposed } = this.#settings = settings, { layout, down } = machine;
    this.#gaps = new GapList(now, this);
    const all = within ? layout.nodesOf(within) : machine.nodes;
    if (within || down.size > 0) this.#usable = all.difference(down);
    const idle = within ? machine.vacant.intersection(all) : machine.vacant;
    for (const block of layout.blocksOf(idle.difference(down))) this.#open(block, now, undefined);
    for (const tenancy of machine.tenancies.values()) this.#openUsable(tenancy, now, tenancy);
    for (const holder of exposed) {
      this.#included.add(holder);
      for (const part of holder.parts.filter(({ isShared }) => !isShared)) {
        const tenants = [{ holder, share: part.kind.node }], { first, count, kind } = part;
        this.#openUsable(part, now, {
          first,
          count,
          kind,
          free: NOTHING,
          lastEnd: holder.end,
          tenants,
        });
      }
    }
  }

  /** Whether there is room for a job now, by the counts alone. It never says no to one that fits. */
  mayStartNow(need: Need, isVictim?: IsVictim): boolean {
    const { gaps, nodeCount, lastTo } = this.#present ??= this.#findPresent(),
      { now } = this.#settings;
    return need.shape.leastNodes <= nodeCount && now + need.seconds < lastTo &&
      addsUp(gaps, need, now, -1, isVictim);
  }

  /** Whether a job's entry might begin by that date on a node that has room now. */
  mayTakeFreeNodesBy(need: Need, date: number, isVictim?: IsVictim): boolean {
    const { now, latest } = this.#settings, { lastTo } = this.#present ??= this.#findPresent();
    const lastStart = Math.min(date, latest, lastTo - need.seconds);
    return lastStart >= now &&
      addsUp(this.#gaps, need, lastStart, lastStart, isVictim);
  }

  /** The nodes on which a job could start now. */
  pickNow(need: Need, isVictim?: IsVictim): Offer[] | undefined {
    const { now } = this.#settings;
    return this.#search.earliest(this.#gaps, need, now, now, isVictim)?.picks;
  }

  earliest(need: Need, isVictim?: IsVictim): Slot | undefined {
    const { now, latest } = this.#settings;
    return this.#search.earliest(this.#gaps, need, now, latest, isVictim, this);
  }

  /** Keeps whole nodes from `start` to `end`, however little of them the job asks for. */
  reserve(picks: Offer[], start: number, end: number): void {
    const after: Gap[] = [];
    this.#search.order.sort(picks);
    for (let at = picks.length - 1; at >= 0; at--) {
      const gap = this.#carve(picks[at]!.gap, picks[at]!),
        { first, count, kind, to, tenancy } = gap;
      gap.to = Math.max(gap.from, start);
      if (end > this.#settings.latest) continue;
      const next = after.at(-1);
      const joins = next?.first === first + count && next.kind === kind && next.to === to &&
        next.tenancy === tenancy;
      if (joins) next.first = first, next.count += count;
      else after.push(new Gap(first, count, kind, end, to, false, tenancy));
    }
    this.#gaps.addAll(after);
    if (++this.#entryCount % ENTRIES_BETWEEN_PRUNINGS === 0) {
      this.#gaps.prune(this.#settings.shortestSeconds);
    }
  }

  /** Follows the start of a job, which the machine already has. */
  noteStart(run: Holder, { parts, gaps }: Allotment): void {
    const releases: Gap[] = [];
    this.#included.add(run);
    for (let at = parts.length - 1; at >= 0; at--) {
      const part = parts[at]!, { first, count, kind } = part;
      if (gaps[at]!.tenancy !== undefined) continue;
      const gap = this.#carve(gaps[at]!, part);
      if (part.isShared) this.#gaps.add(gap.on(first, 1, this.#machine.tenancies.get(first)));
      else releases.push(new Gap(first, count, kind, run.end, gap.to, false, undefined));
      gap.to = gap.from;
    }
    this.#gaps.addAll(releases);
  }

  lastEndBy(date: number): number {
    const count = this.#machine.countEndedBy(date);
    return count > 0 ? this.#machine.runAt(count - 1).end : -1;
  }

  nextBound(after: number): number {
    const machine = this.#machine, last = machine.countEndedBy(after) + RUNS_AT_A_TIME;
    const date = last < machine.runCount ? machine.runAt(last).end : NEVER;
    return date < this.#settings.latest ? date : NEVER;
  }

  addGaps(after: number, until: number): void {
    const { now, latest } = this.#settings, machine = this.#machine, included = this.#included;
    // A job that is past its limit is taken to end in a second.
    const first = after === now ? 0 : machine.countEndedBy(after);
    for (let at = first, end = machine.countEndedBy(Math.min(until, latest)); at < end; at++) {
      const run = machine.runAt(at), { parts } = run, from = Math.max(now + 1, run.end);
      if (included.size > 0 && included.has(run)) continue;
      for (let index = 0; index < parts.length; index++) {
        if (!parts[index]!.isShared) this.#openUsable(parts[index]!, from, undefined);
      }
    }
  }

  #findPresent(): Present {
    const { now, exposed } = this.#settings,
      present: Present = { gaps: new GapList(now), nodeCount: 0, lastTo: 0 };
    for (const gap of this.#gaps.written) {
      if (gap.from > now) break;
      if (gap.to <= now || (exposed.length === 0 && gap.tenancy?.free.cores === 0)) continue;
      present.gaps.add(gap);
      present.nodeCount += gap.count;
      present.lastTo = Math.max(present.lastTo, gap.to);
    }
    return present;
  }

  #openUsable(block: Block, from: number, tenancy: Tenancy | undefined): void {
    const usable = this.#usable;
    if (usable === undefined || covers(usable, block)) return this.#open(block, from, tenancy);
    const nodes = IdSet.range(block.first, block.count).intersection(usable);
    for (const part of this.#machine.layout.blocksOf(nodes)) this.#open(part, from, tenancy);
  }

  /** Adds the gaps that the reservations leave on a block from a date on. */
  #open({ first, count, kind }: Block, date: number, tenancy: Tenancy | undefined): void {
    const { now, latest, within, withheld } = this.#settings;
    if (withheld.length > 0 && withheld.some((it) => kind.partitions.includes(it))) return;
    let from = date;
    const reservations = this.#machine.layout.reservationsOf(first, now);
    for (let at = 0; at < reservations.length; at++) {
      const other = reservations[at]!;
      if (other.end <= from || (within && overrides(within, other))) continue;
      // A job may end just as a reservation begins.
      const to = Math.min(NEVER, Math.floor(other.start) + 1),
        isRelease = from > now && from === date;
      if (to > from + 1) this.#gaps.add(new Gap(first, count, kind, from, to, isRelease, tenancy));
      if (other.end > latest) return;
      from = Math.ceil(other.end);
    }
    this.#gaps.add(new Gap(first, count, kind, from, NEVER, from > now && from === date, tenancy));
  }

  /** The gap of just those nodes. `gap` keeps the nodes below them, so go from the highest down. */
  #carve(gap: Gap, { first, count }: { first: number; count: number }): Gap {
    const end = first + count, higherCount = gap.first + gap.count - end;
    if (gap.from === this.#settings.now) this.#present = undefined;
    if (higherCount > 0) this.#gaps.add(gap.on(end, higherCount));
    if (first === gap.first) return gap.count = count, gap;
    const carved = gap.on(first, count);
    gap.count = first - gap.first;
    this.#gaps.add(carved);
    return carved;
  }
}

/**
 * Whether the gaps that begin by a date and are long enough would hold a job, were they all open at
 * once. The running jobs that reach their limits by `endedBy` count as gone.
 */
function addsUp(
  gaps: GapList,
  { shape, seconds }: Need,
  date: number,
  endedBy: number,
  isVictim: IsVictim | undefined,
): boolean {
  const { idleTasks, leastNodes, demand } = shape;
  const { written } = gaps;
  let at = 0, nodes = 0, tasks = 0;
  do {
    for (; at < written.length; at++) {
      const { count, kind, from, to, tenancy } = written[at]!;
      if (from > date) return false;
      if (to - from <= seconds || idleTasks[kind.index] === 0) continue;
      const each = tenancy ? tasksAmong(tenancy, shape, endedBy, isVictim) : idleTasks[kind.index]!;
      if (each === 0) continue;
      nodes += count;
      tasks += count * each;
      if (nodes >= leastNodes && tasks >= demand.tasks) return true;
    }
  } while (gaps.extendTowards(date));
  return false;
}

function covers(nodes: IdSet, { first, count }: Block): boolean {
  const edges = edgesOf(nodes);
  return nodes.has(first) && edges[lastAtMost(edges, first) + 1]! >= first + count;
}

/** Whether the jobs of one reservation may use nodes that another has too. */
function overrides(own: Reservation, other: Reservation): boolean {
  return own.name === other.name || own.flags.has("MAINT") ||
    (own.flags.has("OVERLAP") && !other.flags.has("MAINT"));
}

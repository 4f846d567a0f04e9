/** The future of the nodes as one pass of a scheduling loop sees it, kept as its gaps. */

import { IdSet } from "../../../../base/mod.ts";
import { NOTHING } from "../../../allocation/shared_hosts.ts";
import type { Partition, Reservation } from "../../../site/model.ts";
import type { Allotment } from "./allotment.ts";
import { Gap, type IsVictim, NEVER, type Offer, tasksAmong } from "./gap.ts";
import type { Block } from "./layout.ts";
import type { Holder, Machine, Tenancy } from "./machine.ts";
import type { Need, Search, Slot } from "./search.ts";
import { sortByNode } from "./selection.ts";

export interface PlanSettings {
  /** In whole seconds, as all dates here. */
  readonly now: number;
  /** No job is planned to start after it. */
  readonly latest: number;
  /** The reservation whose nodes the plan is for, if it is not for the others. */
  readonly within: Reservation | undefined;
  /** The partitions whose nodes it leaves out. */
  readonly withheld: readonly Partition[];
  /** The running jobs that a waiting one may preempt. */
  readonly exposed: readonly Holder[];
}

/** The gaps in which a job could start now. */
interface Present {
  readonly gaps: Gap[];
  nodeCount: number;
  lastTo: number;
}

export class Plan {
  readonly #machine: Machine;
  readonly #search: Search;
  readonly #settings: PlanSettings;
  /** The nodes that the plan may use, if they are not all. */
  readonly #usable: IdSet | undefined;
  /** In the order of their starts. One that is used up stays, with no length. */
  readonly #gaps: Gap[] = [];
  /** It is dropped whenever one of its gaps changes. */
  #present: Present | undefined;
  /** Most passes plan no job for later, and so never need the gaps after the running jobs. */
  #hasReleases = false;
  /** The running jobs whose gaps are there already. */
  readonly #included = new Set<Holder>();

  constructor(machine: Machine, search: Search, settings: PlanSettings) {
    this.#machine = machine;
    this.#search = search;
    const { now, within, exposed } = this.#settings = settings, { layout, down } = machine;
    const all = within ? layout.nodesOf(within) : machine.nodes;
    if (within || down.size > 0) this.#usable = all.difference(down);
    const idle = within ? machine.vacant.intersection(all) : machine.vacant;
    for (const block of layout.blocksOf(idle.difference(down))) this.#open(block, now, undefined);
    for (const tenancy of machine.tenancies.values()) this.#openUsable(tenancy, now, tenancy);
    for (const holder of exposed) {
      this.#included.add(holder);
      for (const part of holder.parts.filter(({ isShared }) => !isShared)) {
        const tenants = [{ holder, share: part.kind.node }], { first, count, kind } = part;
        this.#openUsable(part, now, { first, count, kind, free: NOTHING, tenants });
      }
    }
    this.#sort();
  }

  /** Whether there is room for a job now, by the counts alone. It never says no to one that fits. */
  mayStartNow({ shape, seconds }: Need, isVictim?: IsVictim): boolean {
    const { now } = this.#settings, { idleTasks, leastNodes, demand } = shape;
    const { gaps, nodeCount, lastTo } = this.#present ??= this.#findPresent();
    if (leastNodes > nodeCount || now + seconds >= lastTo) return false;
    let nodes = 0, tasks = 0;
    for (const { count, kind, to, tenancy } of gaps) {
      if (now + seconds >= to || idleTasks[kind.index] === 0) continue;
      const each = tenancy ? tasksAmong(tenancy, shape, -1, isVictim) : idleTasks[kind.index]!;
      if (each === 0) continue;
      nodes += count;
      tasks += count * each;
      if (nodes >= leastNodes && tasks >= demand.tasks) return true;
    }
    return false;
  }

  /** The nodes on which a job could start now. */
  pickNow(need: Need, isVictim?: IsVictim): Offer[] | undefined {
    const { now } = this.#settings;
    return this.#search.earliest(this.#gaps, need, now, now, isVictim)?.picks;
  }

  earliest(need: Need, isVictim?: IsVictim): Slot | undefined {
    const { now, latest } = this.#settings;
    if (!this.#hasReleases) this.#addReleases();
    return this.#search.earliest(this.#gaps, need, now, latest, isVictim);
  }

  /** Keeps whole nodes from `start` to `end`, however little of them the job asks for. */
  reserve(picks: Offer[], start: number, end: number): void {
    const after: Gap[] = [];
    sortByNode(picks);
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
    this.#insert(after);
  }

  /** Follows the start of a job, which the machine already has. */
  noteStart(run: Holder, { parts, gaps }: Allotment): void {
    const releases: Gap[] = [];
    this.#included.add(run);
    for (let at = parts.length - 1; at >= 0; at--) {
      const part = parts[at]!, { first, count, kind } = part;
      if (gaps[at]!.tenancy !== undefined) continue;
      const gap = this.#carve(gaps[at]!, part);
      if (part.isShared) this.#insert([gap.on(first, 1, this.#machine.tenancies.get(first))]);
      else releases.push(new Gap(first, count, kind, run.end, gap.to, true, undefined));
      gap.to = gap.from;
    }
    this.#insert(releases);
  }

  #findPresent(): Present {
    const { now, exposed } = this.#settings,
      present: Present = { gaps: [], nodeCount: 0, lastTo: 0 };
    for (const gap of this.#gaps) {
      if (gap.from > now) break;
      if (gap.to <= now || (exposed.length === 0 && gap.tenancy?.free.cores === 0)) continue;
      present.gaps.push(gap);
      present.nodeCount += gap.count;
      present.lastTo = Math.max(present.lastTo, gap.to);
    }
    return present;
  }

  #addReleases(): void {
    const { now, latest } = this.#settings, { runs } = this.#machine;
    this.#hasReleases = true;
    for (let at = 0; at < runs.length && runs[at]!.end <= latest; at++) {
      const run: Holder = runs[at]!, from = Math.max(now + 1, run.end);
      if (this.#included.has(run)) continue;
      for (const part of run.parts) if (!part.isShared) this.#openUsable(part, from, undefined);
    }
    this.#sort();
  }

  #openUsable(block: Block, from: number, tenancy: Tenancy | undefined): void {
    if (this.#usable === undefined) return this.#open(block, from, tenancy);
    const nodes = IdSet.range(block.first, block.count).intersection(this.#usable);
    for (const usable of this.#machine.layout.blocksOf(nodes)) this.#open(usable, from, tenancy);
  }

  /** Adds the gaps that the reservations leave on a block from a date on. */
  #open({ first, count, kind }: Block, date: number, tenancy: Tenancy | undefined): void {
    const { now, latest, within, withheld } = this.#settings;
    if (withheld.length > 0 && withheld.some((it) => kind.partitions.includes(it))) return;
    let from = date;
    for (const other of this.#machine.layout.reservationsOf(first, now)) {
      if (other.end <= from || (within && overrides(within, other))) continue;
      // A job may end just as a reservation begins.
      const to = Math.min(NEVER, Math.floor(other.start) + 1),
        isRelease = from > now && from === date;
      if (to > from + 1) this.#gaps.push(new Gap(first, count, kind, from, to, isRelease, tenancy));
      if (other.end > latest) return;
      from = Math.ceil(other.end);
    }
    this.#gaps.push(new Gap(first, count, kind, from, NEVER, from > now && from === date, tenancy));
  }

  /** The gap of just those nodes. `gap` keeps the nodes below them, so go from the highest down. */
  #carve(gap: Gap, { first, count }: { first: number; count: number }): Gap {
    const end = first + count, higherCount = gap.first + gap.count - end;
    if (gap.from === this.#settings.now) this.#present = undefined;
    if (higherCount > 0) this.#insert([gap.on(end, higherCount)]);
    if (first === gap.first) return gap.count = count, gap;
    const carved = gap.on(first, count);
    gap.count = first - gap.first;
    this.#insert([carved]);
    return carved;
  }

  /** Adds gaps that all begin at one date. */
  #insert(added: readonly Gap[]): void {
    if (added.length === 0) return;
    const gaps = this.#gaps, { from } = added[0]!;
    let low = 0;
    for (let high = gaps.length; low < high;) {
      const middle = (low + high) >> 1;
      if (gaps[middle]!.from <= from) low = middle + 1;
      else high = middle;
    }
    gaps.splice(low, 0, ...added);
  }

  #sort(): void {
    const gaps = this.#gaps;
    if (gaps.some((gap, at) => at > 0 && gap.from < gaps[at - 1]!.from)) {
      gaps.sort((one, other) => one.from - other.from);
    }
  }
}

/** Whether the jobs of one reservation may use nodes that another has too. */
function overrides(own: Reservation, other: Reservation): boolean {
  return own.name === other.name || own.flags.has("MAINT") ||
    (own.flags.has("OVERLAP") && !other.flags.has("MAINT"));
}

/** Which jobs hold which nodes, and until when they may. Its dates are whole seconds. */

import { grown, IdSet } from "../../../../base/mod.ts";
import { combined } from "../../../allocation/shared_hosts.ts";
import type { Partition } from "../../../site/model.ts";
import type { Share } from "../../../workload/demand.ts";
import type { Block, Kind, Layout } from "./layout.ts";

/** Nodes on which a job has the same `share`. */
export interface Part extends Block {
  readonly share: Share;
  /** Whether it is a single node that other jobs may hold too. */
  readonly isShared: boolean;
}

/** A running job, as far as its nodes are concerned. */
export interface Holder {
  readonly partition: Partition;
  readonly hosts: IdSet;
  readonly parts: readonly Part[];
  /** When it reaches its limit. Change it only through `moveEnd`. */
  end: number;
}

/** Nodes with the jobs that hold a share of each. */
export interface Tenancy extends Block {
  free: Share;
  /** The end of the last of them. */
  lastEnd: number;
  /** In the order of their ends. */
  readonly tenants: { readonly holder: Holder; readonly share: Share }[];
}

export class Machine<Run extends Holder = Holder> {
  readonly layout: Layout;
  readonly nodes: IdSet;
  /** The nodes that no job holds, whether or not they are up. */
  vacant: IdSet;
  /** The nodes that start no job, for nobody knows how long. */
  down = IdSet.EMPTY;
  runCount = 0;
  /** The shared nodes, by id. */
  readonly tenancies = new Map<number, Tenancy>();
  /** The runs' ends in order, and their slots. Moving numbers is far quicker than moving objects. */
  #ends = new Int32Array(64);
  #slots = Int32Array.from(this.#ends.keys());
  readonly #bySlot: Run[] = [];

  constructor(layout: Layout, nodeCount: number) {
    this.layout = layout;
    this.vacant = this.nodes = IdSet.range(0, nodeCount);
  }

  /** How many of the runs reach their limits by that date. */
  countEndedBy(date: number): number {
    let low = 0;
    for (let high = this.runCount; low < high;) {
      const middle = (low + high) >> 1;
      if (this.#ends[middle]! <= date) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The runs are in the order of their ends. */
  runAt(position: number): Run {
    return this.#bySlot[this.#slots[position]!]!;
  }

  add(run: Run): void {
    this.#list(run);
    this.vacant = this.vacant.difference(run.hosts);
    for (const { first, kind, share, isShared } of run.parts) {
      if (!isShared) continue;
      const tenancy = this.tenancies.getOrInsertComputed(first, () => emptyTenancy(first, kind));
      const { tenants } = tenancy;
      tenancy.free = combined(tenancy.free, share, -1);
      const before = tenants.findLastIndex(({ holder }) => holder.end <= run.end);
      tenants.splice(before + 1, 0, { holder: run, share });
      tenancy.lastEnd = tenants.at(-1)!.holder.end;
    }
  }

  remove(run: Run): void {
    this.#unlist(run);
    const stillHeld: number[] = [];
    for (const { first, share, isShared } of run.parts) {
      if (!isShared) continue;
      const tenancy = this.tenancies.get(first)!, { tenants } = tenancy;
      tenancy.free = combined(tenancy.free, share, 1);
      tenants.splice(tenants.findIndex(({ holder }) => holder === run), 1);
      tenancy.lastEnd = tenants.at(-1)?.holder.end ?? 0;
      if (tenants.length > 0) stillHeld.push(first);
      else this.tenancies.delete(first);
    }
    const freed = stillHeld.length === 0 ? run.hosts : run.hosts.difference(IdSet.from(stillHeld));
    this.vacant = this.vacant.union(freed);
  }

  moveEnd(run: Run, end: number): void {
    this.#unlist(run);
    run.end = end;
    this.#list(run);
    for (const { first } of run.parts.filter(({ isShared }) => isShared)) {
      const tenancy = this.tenancies.get(first)!;
      tenancy.tenants.sort((one, other) => one.holder.end - other.holder.end);
      tenancy.lastEnd = tenancy.tenants.at(-1)!.holder.end;
    }
  }

  /** The slots after those of the runs are free. */
  #list(run: Run): void {
    const at = this.countEndedBy(run.end), count = this.runCount++;
    if (count === this.#ends.length) {
      this.#ends = grown(this.#ends, 2 * count);
      this.#slots = grown(this.#slots, 2 * count).map((slot, at) => at < count ? slot : at);
    }
    const slot = this.#slots[count]!;
    this.#bySlot[slot] = run;
    this.#ends.copyWithin(at + 1, at, count)[at] = run.end;
    this.#slots.copyWithin(at + 1, at, count)[at] = slot;
  }

  #unlist(run: Run): void {
    let at = this.countEndedBy(run.end) - 1;
    while (this.runAt(at) !== run) at--;
    const count = this.runCount--, slot = this.#slots[at]!;
    this.#ends.copyWithin(at, at + 1, count);
    this.#slots.copyWithin(at, at + 1, count)[count - 1] = slot;
  }
}

function emptyTenancy(first: number, kind: Kind): Tenancy {
  const { cores, memory, gpus } = kind.node;
  return { first, count: 1, kind, free: { cores, memory, gpus }, lastEnd: 0, tenants: [] };
}

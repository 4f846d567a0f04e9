/** Which jobs hold which nodes, and until when they may. Its dates are whole seconds. */

import { IdSet, lastAtMost } from "../../../../base/mod.ts";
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
  /** In the order of their ends. */
  readonly runs: Run[] = [];
  /** The shared nodes, by id. */
  readonly tenancies = new Map<number, Tenancy>();
  readonly #ends: number[] = [];

  constructor(layout: Layout, nodeCount: number) {
    this.layout = layout;
    this.vacant = this.nodes = IdSet.range(0, nodeCount);
  }

  /** How many of the runs reach their limits by that date. */
  countEndedBy(date: number): number {
    const ends = this.#ends;
    return ends.length > 0 && ends[0]! <= date ? lastAtMost(ends, date) + 1 : 0;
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
      this.tenancies.get(first)!.tenants.sort((one, other) => one.holder.end - other.holder.end);
    }
  }

  #list(run: Run): void {
    const at = this.countEndedBy(run.end);
    this.#ends.splice(at, 0, run.end);
    this.runs.splice(at, 0, run);
  }

  #unlist(run: Run): void {
    const at = this.runs.lastIndexOf(run, this.countEndedBy(run.end) - 1);
    this.#ends.splice(at, 1);
    this.runs.splice(at, 1);
  }
}

function emptyTenancy(first: number, kind: Kind): Tenancy {
  const { cores, memory, gpus } = kind.node;
  return { first, count: 1, kind, free: { cores, memory, gpus }, tenants: [] };
}

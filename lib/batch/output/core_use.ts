/** How many cores the jobs hold, in a run whose jobs may take parts of hosts. */

import type { JobRecord } from "../observer.ts";
import type { Scenario, World } from "../setup.ts";
import type { Table } from "./table.ts";

export const CORES_HEADER = "time,nb_busy_cores,nb_cores";

export class CoreUse {
  /** Of all compute hosts. */
  readonly count: number;
  busySeconds = 0;
  /** The same time, in which each host counts for the part of its cores that is held. */
  busyHostSeconds = 0;
  /** Gets a row at each change. */
  table: Table | undefined;
  readonly #heldByHost: Int32Array;
  #busyCount = 0;
  #busyHosts = 0;
  #countedUntil = 0;

  /** Nothing unless a job states a demand, or the scheduler may register one that does. */
  static of(world: World, { site, workloads, rules }: Scenario): CoreUse | undefined {
    if (site || workloads.some(({ jobs }) => jobs.some((job) => job.demand !== undefined))) {
      return new CoreUse(world);
    }
    const use = rules.dynamicJobs ? new CoreUse(world) : undefined;
    return use && use.count > world.resources.computeCount ? use : undefined;
  }

  private constructor(private readonly world: World) {
    const { computeCount, capacityOf } = world.resources;
    this.#heldByHost = new Int32Array(computeCount);
    this.count = this.#heldByHost.reduce((sum, _, id) => sum + capacityOf(id).cores, 0);
  }

  /** Notes a job's start, or with a `sign` of -1 its end. */
  change({ hosts, shares }: JobRecord, sign: 1 | -1): void {
    const { kernel: { now }, resources } = this.world, held = this.#heldByHost;
    this.busySeconds += this.#busyCount * (now - this.#countedUntil);
    this.busyHostSeconds += this.#busyHosts * (now - this.#countedUntil);
    this.#countedUntil = now;
    let at = 0;
    hosts.forEachRange((first, last) => {
      // Storage hosts come last. Where jobs may overbook a host, a core still counts once.
      for (let id = first; id <= last && id < held.length; id++) {
        const { cores } = resources.capacityOf(id), before = Math.min(cores, held[id]!);
        held[id]! += sign * (shares?.[at++]?.cores ?? cores);
        const taken = Math.min(cores, held[id]!) - before;
        this.#busyCount += taken;
        if (taken !== 0) this.#busyHosts += taken / cores;
      }
    });
    this.table?.real(now);
    this.table?.integer(this.#busyCount);
    this.table?.integer(this.count);
    this.table?.endRow();
  }
}

/** The hosts as a scheduler knows them: from its own decisions and the events it has had. */

import { IdSet } from "../../base/mod.ts";
import { readWattages } from "../../models/mod.ts";
import type { HostKind } from "../../platform/mod.ts";
import { NOTHING, SharedHosts } from "../allocation/shared_hosts.ts";
import type { Resources } from "../messages.ts";
import { readPowerStates } from "../power_states.ts";
import type { Allocation, Capacity, Share } from "../workload/demand.ts";
import type { Host, PowerState } from "./api.ts";

export class HostBook {
  readonly compute: IdSet;
  readonly storage: IdSet;
  vacant: IdSet;
  /** The vacant hosts that are available and awake. */
  free: IdSet;
  unavailable: IdSet = IdSet.EMPTY;
  sleeping: IdSet = IdSet.EMPTY;
  switching: IdSet = IdSet.EMPTY;
  /** Those of the last three together. */
  private hindered: IdSet = IdSet.EMPTY;
  private readonly shared: SharedHosts;
  /** By host, only where hosts may be shared. */
  private readonly jobCounts: Int32Array | undefined;
  /** Only for hosts that have left their first one. */
  private readonly pstates = new Map<number, number>();
  private readonly powerStates = new Map<HostKind, readonly PowerState[]>();
  private knownViews: readonly Host[] | undefined;

  constructor(
    private readonly resources: Resources,
    rules: { computeSharing: boolean; energy: boolean },
  ) {
    this.shared = new SharedHosts(resources);
    this.free = this.vacant = this.compute = IdSet.range(0, resources.computeCount);
    this.storage = IdSet.range(resources.computeCount, resources.storageCount);
    this.jobCounts = rules.computeSharing ? new Int32Array(resources.computeCount) : undefined;
    if (rules.energy) {
      this.sleeping = IdSet.from(this.known().filter((id) => this.isAsleepIn(id)));
      this.noteHindrances();
    }
  }

  get views(): readonly Host[] {
    return this.knownViews ??= Object.freeze(this.known().map((id) => this.view(id)));
  }

  capacityOf(id: number): Capacity {
    return this.resources.capacityOf(id);
  }

  freeOn(id: number): Share {
    if (this.hindered.has(id)) return NOTHING;
    const { cores, memory, gpus } = this.vacant.has(id)
      ? this.capacityOf(id)
      : this.shared.freeOn(id) ?? NOTHING;
    return { cores, memory, gpus };
  }

  /** The simulation judges the allocation, so one that names no such hosts is passed over here. */
  occupy({ hosts, shares }: Allocation): void {
    this.setVacant(this.vacant.difference(hosts));
    if (this.isShared(hosts, shares)) this.shared.take(hosts, shares);
    if (!this.jobCounts) return;
    for (const id of hosts.intersection(this.compute)) this.jobCounts[id]!++;
  }

  release({ hosts, shares }: Allocation): void {
    const counts = this.jobCounts;
    let freed = this.storage.size === 0 ? hosts : hosts.difference(this.storage);
    const emptied = this.isShared(hosts, shares) && this.shared.giveBack(hosts, shares);
    if (counts) freed = IdSet.from(freed.toArray().filter((id) => --counts[id]! === 0));
    else if (emptied) freed = IdSet.from(emptied);
    this.setVacant(this.vacant.union(freed));
  }

  setAvailable(hosts: IdSet, isAvailable: boolean): void {
    const { unavailable } = this;
    this.unavailable = isAvailable ? unavailable.difference(hosts) : unavailable.union(hosts);
    this.noteHindrances();
  }

  /** The simulation judges the request, so unknown hosts and states are passed over here. */
  beginSwitch(hosts: IdSet, pstate: number): void {
    const slow: number[] = [];
    for (const id of hosts.intersection(this.compute.union(this.storage))) {
      if (this.isAsleepIn(id) || this.isAsleepIn(id, pstate)) slow.push(id);
      else if (pstate < this.resources.kindOf(id).speeds.length) this.pstates.set(id, pstate);
    }
    const switching = IdSet.from(slow);
    this.switching = this.switching.union(switching);
    this.sleeping = this.sleeping.difference(switching);
    this.noteHindrances();
  }

  endSwitch(hosts: IdSet, pstate: number): void {
    // A change of speed may be confirmed after the same host has been sent to sleep.
    const done = hosts.intersection(this.switching).toArray()
      .filter((id) => this.isAsleepIn(id) !== this.isAsleepIn(id, pstate));
    for (const id of done) this.pstates.set(id, pstate);
    this.switching = this.switching.difference(IdSet.from(done));
    this.sleeping = this.sleeping.union(IdSet.from(done.filter((id) => this.isAsleepIn(id))));
    this.noteHindrances();
  }

  private setVacant(hosts: IdSet): void {
    this.vacant = hosts;
    this.free = hosts.difference(this.hindered);
  }

  private noteHindrances(): void {
    this.hindered = this.unavailable.union(this.sleeping).union(this.switching);
    this.setVacant(this.vacant);
  }

  private isShared(hosts: IdSet, shares: Allocation["shares"]): shares is readonly Share[] {
    return shares !== undefined && shares.length === hosts.size && hosts.last! < this.compute.size;
  }

  private known(): number[] {
    return this.compute.union(this.storage).toArray();
  }

  private pstateOf(id: number): number {
    return this.pstates.get(id) ?? this.resources.kindOf(id).initialPstate;
  }

  private isAsleepIn(id: number, pstate: number = this.pstateOf(id)): boolean {
    return this.powerStatesOf(this.resources.kindOf(id))[pstate]?.kind === "sleep";
  }

  private powerStatesOf(kind: HostKind): readonly PowerState[] {
    return this.powerStates.getOrInsertComputed(kind, describePowerStates);
  }

  private view(id: number): Host {
    const kind = this.resources.kindOf(id);
    const pstate = () => this.pstateOf(id), pstates = () => this.powerStatesOf(kind);
    const { cores, memory, gpus, gpuTypes, features } = this.capacityOf(id);
    const role = this.resources.roleOf(id);
    return Object.freeze({
      id,
      name: this.resources.nameOf(id),
      cores,
      memory,
      gpus,
      gpuTypes: [...gpuTypes],
      features: [...features],
      get speed() {
        return kind.speeds[pstate()]!;
      },
      get pstate() {
        return pstate();
      },
      get pstates() {
        return pstates();
      },
      properties: { ...Object.fromEntries(kind.properties), role },
      zoneProperties: Object.fromEntries(kind.zoneProperties),
    });
  }
}

function describePowerStates(kind: HostKind): readonly PowerState[] {
  const { computing, sleeps } = readPowerStates(kind);
  const kindOf = (pstate: number): PowerState["kind"] =>
    sleeps.has(pstate) ? "sleep" : computing.includes(pstate) ? "computing" : "transition";
  const states = readWattages(kind).map(({ idle, epsilon, full }, pstate) => {
    const watts = { idleWatts: idle, epsilonWatts: epsilon, fullWatts: full };
    return Object.freeze({ kind: kindOf(pstate), speed: kind.speeds[pstate]!, ...watts });
  });
  return Object.freeze(states);
}

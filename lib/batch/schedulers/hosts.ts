/** The hosts as a scheduler knows them: from its own decisions and the events it has had. */

import { IdSet } from "../../base/mod.ts";
import { readWattages } from "../../models/mod.ts";
import type { HostKind } from "../../platform/mod.ts";
import type { Resources } from "../messages.ts";
import { readPowerStates } from "../power_states.ts";
import type { Host, PowerState } from "./api.ts";

export class HostBook {
  readonly compute: IdSet;
  readonly storage: IdSet;
  vacant: IdSet;
  unavailable: IdSet = IdSet.EMPTY;
  sleeping: IdSet = IdSet.EMPTY;
  switching: IdSet = IdSet.EMPTY;
  readonly #resources: Resources;
  /** By host, only where hosts may be shared. */
  readonly #jobCounts: Int32Array | undefined;
  /** Only for hosts that have left their first one. */
  readonly #pstates = new Map<number, number>();
  readonly #powerStates = new Map<HostKind, readonly PowerState[]>();
  #views: readonly Host[] | undefined;

  constructor(resources: Resources, rules: { computeSharing: boolean; energy: boolean }) {
    this.#resources = resources;
    this.vacant = this.compute = IdSet.range(0, resources.computeCount);
    this.storage = IdSet.range(resources.computeCount, resources.storageCount);
    this.#jobCounts = rules.computeSharing ? new Int32Array(resources.computeCount) : undefined;
    if (rules.energy) {
      this.sleeping = IdSet.from(this.#known().filter((id) => this.#isAsleepIn(id)));
    }
  }

  get free(): IdSet {
    return this.vacant.difference(this.unavailable).difference(this.sleeping)
      .difference(this.switching);
  }

  get views(): readonly Host[] {
    return this.#views ??= Object.freeze(this.#known().map((id) => this.#view(id)));
  }

  occupy(hosts: IdSet): void {
    this.vacant = this.vacant.difference(hosts);
    if (!this.#jobCounts) return;
    for (const id of hosts.intersection(this.compute)) this.#jobCounts[id]!++;
  }

  release(hosts: IdSet): void {
    const counts = this.#jobCounts;
    let freed = this.storage.size === 0 ? hosts : hosts.difference(this.storage);
    if (counts) freed = IdSet.from(freed.toArray().filter((id) => --counts[id]! === 0));
    this.vacant = this.vacant.union(freed);
  }

  /** The simulation judges the request, so unknown hosts and states are passed over here. */
  beginSwitch(hosts: IdSet, pstate: number): void {
    const slow: number[] = [];
    for (const id of hosts.intersection(this.compute.union(this.storage))) {
      if (this.#isAsleepIn(id) || this.#isAsleepIn(id, pstate)) slow.push(id);
      else if (pstate < this.#resources.kindOf(id).speeds.length) this.#pstates.set(id, pstate);
    }
    const switching = IdSet.from(slow);
    this.switching = this.switching.union(switching);
    this.sleeping = this.sleeping.difference(switching);
  }

  endSwitch(hosts: IdSet, pstate: number): void {
    // A change of speed may be confirmed after the same host has been sent to sleep.
    const done = hosts.intersection(this.switching).toArray()
      .filter((id) => this.#isAsleepIn(id) !== this.#isAsleepIn(id, pstate));
    for (const id of done) this.#pstates.set(id, pstate);
    this.switching = this.switching.difference(IdSet.from(done));
    this.sleeping = this.sleeping.union(IdSet.from(done.filter((id) => this.#isAsleepIn(id))));
  }

  #known(): number[] {
    return this.compute.union(this.storage).toArray();
  }

  #pstateOf(id: number): number {
    return this.#pstates.get(id) ?? this.#resources.kindOf(id).initialPstate;
  }

  #isAsleepIn(id: number, pstate: number = this.#pstateOf(id)): boolean {
    return this.#powerStatesOf(this.#resources.kindOf(id))[pstate]?.kind === "sleep";
  }

  #powerStatesOf(kind: HostKind): readonly PowerState[] {
    return this.#powerStates.getOrInsertComputed(kind, describePowerStates);
  }

  #view(id: number): Host {
    const kind = this.#resources.kindOf(id);
    const pstate = () => this.#pstateOf(id), pstates = () => this.#powerStatesOf(kind);
    const role = this.#resources.roleOf(id);
    return Object.freeze({
      id,
      name: this.#resources.nameOf(id),
      cores: kind.cores,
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

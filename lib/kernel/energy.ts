/** Power is constant between events, so its integral is exact. */

import type { HostKind, Platform } from "../platform/platform.ts";
import type { Kernel } from "./kernel.ts";
import { readWattages, type Wattage } from "./wattage.ts";

/** The energy billed to someone: a host, a job, or the whole machine. */
export class Meter {
  #watts = 0;
  #joules = 0;
  #readAt = 0;

  /** `now` is not before the last change. */
  joulesAt(now: number): number {
    return this.#joules + this.#watts * (now - this.#readAt);
  }

  addWatts(now: number, watts: number): void {
    this.#joules = this.joulesAt(now);
    this.#readAt = now;
    this.#watts += watts;
  }
}

/** Who computes on a host, and how fast. */
export interface Load {
  readonly payer: Meter | undefined;
  readonly flopsPerSecond: number;
}

class HostPower {
  readonly meter = new Meter();
  readonly tenants: Meter[] = [];
  loads: readonly Load[] = [];
  watts = 0;

  constructor(
    readonly kind: HostKind,
    readonly wattages: readonly Wattage[],
    public pstate: number,
  ) {}
}

/**
 * Each watt is billed once. A host's idle power is split evenly among the jobs that hold it, and
 * the power above that by flop rate among those that compute. What no job owes is `unassigned`.
 */
export class Energy {
  readonly total: Meter = new Meter();
  readonly unassigned: Meter = new Meter();
  /** What the hosts would draw together at the least load, in their present power states. */
  epsilonWatts = 0;

  readonly #kernel: Kernel;
  readonly #powersByHost: (HostPower | undefined)[];

  /** Only the given hosts are counted. */
  constructor(kernel: Kernel, platform: Platform, hosts: Iterable<number>) {
    this.#kernel = kernel;
    this.#powersByHost = new Array(platform.hostCount).fill(undefined);
    const wattagesByKind = new Map<HostKind, Wattage[]>();
    for (const host of hosts) {
      const kind = platform.hostKind(host);
      if (!wattagesByKind.has(kind)) wattagesByKind.set(kind, readWattages(kind));
      const power = new HostPower(kind, wattagesByKind.get(kind)!, kind.initialPstate);
      this.#powersByHost[host] = power;
      this.epsilonWatts += power.wattages[power.pstate]!.epsilon;
      this.#measure(power);
      this.#bill(power, 1);
    }
  }

  /** All that a host has used so far. */
  hostJoules(host: number): number {
    return this.#powersByHost[host]?.meter.joulesAt(this.#kernel.now) ?? 0;
  }

  /** Makes `tenant` share the host's idle power until `vacate`. */
  occupy(host: number, tenant: Meter): void {
    const power = this.#powersByHost[host]!;
    this.#bill(power, -1);
    power.tenants.push(tenant);
    this.#bill(power, 1);
  }

  vacate(host: number, tenant: Meter): void {
    const power = this.#powersByHost[host]!;
    this.#bill(power, -1);
    power.tenants.splice(power.tenants.indexOf(tenant), 1);
    this.#bill(power, 1);
  }

  /** For the machine: what the host does from now on. */
  update(host: number, pstate: number, loads: readonly Load[]): void {
    const power = this.#powersByHost[host];
    if (power === undefined) return;
    this.#bill(power, -1);
    this.epsilonWatts += power.wattages[pstate]!.epsilon - power.wattages[power.pstate]!.epsilon;
    power.pstate = pstate;
    power.loads = loads;
    this.#measure(power);
    this.#bill(power, 1);
  }

  #measure(power: HostPower): void {
    const { idle, epsilon, full } = power.wattages[power.pstate]!;
    const flopsPerSecond = totalFlopsPerSecond(power.loads);
    const capacity = power.kind.speeds[power.pstate]! * power.kind.cores;
    const watts = flopsPerSecond > 0
      ? epsilon + Math.min(1, flopsPerSecond / capacity) * (full - epsilon)
      : idle;
    power.meter.addWatts(this.#kernel.now, watts - power.watts);
    this.total.addWatts(this.#kernel.now, watts - power.watts);
    power.watts = watts;
  }

  /** Starts the bills for a host's present power, or with a sign of -1 ends them. */
  #bill({ wattages, pstate, tenants, loads, watts }: HostPower, sign: 1 | -1): void {
    const now = this.#kernel.now, { idle } = wattages[pstate]!;
    if (tenants.length === 0) this.unassigned.addWatts(now, sign * idle);
    for (const tenant of tenants) tenant.addWatts(now, sign * idle / tenants.length);
    if (watts === idle) return;
    const wattsPerFlopRate = sign * (watts - idle) / totalFlopsPerSecond(loads);
    for (const { payer = this.unassigned, flopsPerSecond } of loads) {
      payer.addWatts(now, wattsPerFlopRate * flopsPerSecond);
    }
  }
}

function totalFlopsPerSecond(loads: readonly Load[]): number {
  let total = 0;
  for (const { flopsPerSecond } of loads) total += flopsPerSecond;
  return total;
}

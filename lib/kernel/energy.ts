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

/** Who computes on a host. Its flop rate there is `rate` times its flops there. */
export interface User {
  readonly payer: Meter | undefined;
  readonly rate: number;
}

class HostPower {
  readonly kind: HostKind;
  readonly wattages: readonly Wattage[];
  pstate = 0;
  readonly meter = new Meter();
  readonly tenants: Meter[] = [];
  /** By user, as of the last update. They are written over, so only `userCount` of them hold. */
  readonly payers: Meter[] = [];
  readonly flopRates: number[] = [];
  userCount = 0;
  flopsPerSecond = 0;
  watts = 0;

  constructor(kind: HostKind, wattages: readonly Wattage[]) {
    this.kind = kind;
    this.wattages = wattages;
    this.pstate = kind.initialPstate;
  }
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
      const power = new HostPower(kind, wattagesByKind.get(kind)!);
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
    const power = this.#powersByHost[host]!, { tenants } = power;
    this.#bill(power, -1);
    if (tenants[tenants.length - 1] === tenant) tenants.pop();
    else tenants.splice(tenants.indexOf(tenant), 1);
    this.#bill(power, 1);
  }

  /** For the machine: what the host does from now on. */
  update(host: number, pstate: number, users: readonly User[], flops: readonly number[]): void {
    const power = this.#powersByHost[host];
    if (power === undefined) return;
    this.#bill(power, -1);
    this.epsilonWatts += power.wattages[pstate]!.epsilon - power.wattages[power.pstate]!.epsilon;
    power.pstate = pstate;
    power.userCount = users.length;
    power.flopsPerSecond = 0;
    for (let user = 0; user < users.length; user++) {
      power.payers[user] = users[user]!.payer ?? this.unassigned;
      power.flopsPerSecond += power.flopRates[user] = users[user]!.rate * flops[user]!;
    }
    this.#measure(power);
    this.#bill(power, 1);
  }

  #measure(power: HostPower): void {
    const { idle, epsilon, full } = power.wattages[power.pstate]!;
    const { flopsPerSecond } = power;
    const capacity = power.kind.speeds[power.pstate]! * power.kind.cores;
    const watts = flopsPerSecond > 0
      ? epsilon + Math.min(1, flopsPerSecond / capacity) * (full - epsilon)
      : idle;
    power.meter.addWatts(this.#kernel.now, watts - power.watts);
    this.total.addWatts(this.#kernel.now, watts - power.watts);
    power.watts = watts;
  }

  /** Starts the bills for a host's present power, or with a sign of -1 ends them. */
  #bill(power: HostPower, sign: 1 | -1): void {
    const now = this.#kernel.now, { tenants, watts } = power;
    const { idle } = power.wattages[power.pstate]!;
    if (tenants.length === 0) this.unassigned.addWatts(now, sign * idle);
    for (let tenant = 0; tenant < tenants.length; tenant++) {
      tenants[tenant]!.addWatts(now, sign * idle / tenants.length);
    }
    if (watts === idle) return;
    const wattsPerFlopRate = sign * (watts - idle) / power.flopsPerSecond;
    for (let user = 0; user < power.userCount; user++) {
      power.payers[user]!.addWatts(now, wattsPerFlopRate * power.flopRates[user]!);
    }
  }
}

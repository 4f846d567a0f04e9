/** Power is constant between events, so its integral is exact. */

import { REAL_ZERO } from "../../base/mod.ts";
import type { HostKind, Platform } from "../../platform/mod.ts";
import type { Kernel } from "../../kernel/mod.ts";
import { readWattageOff, readWattages, type Wattage } from "./wattage.ts";

/** The energy billed to someone: a host, a job, or the whole machine. */
export class Meter {
  private watts = REAL_ZERO;
  private joules = REAL_ZERO;
  private readAt = REAL_ZERO;

  /** `now` is not before the last change. */
  joulesAt(now: number): number {
    return this.joules + this.watts * (now - this.readAt);
  }

  addWatts(now: number, watts: number): void {
    this.joules += this.watts * (now - this.readAt);
    this.readAt = now;
    this.watts += watts;
  }
}

/** Who computes on a host. Its flop rate there is `rate` times its flops there. */
export interface User {
  readonly payer: Meter | undefined;
  readonly rate: number;
}

class HostPower {
  pstate = 0;
  isDown = false;
  wattage: Wattage;
  readonly meter = new Meter();
  readonly tenants: Meter[] = [];
  /** Those tenants that keep every core busy, though the machine has no computation of theirs. */
  readonly busyTenants: Meter[] = [];
  /** By user, as of the last update. They are written over, so only `userCount` of them hold. */
  readonly payers: Meter[] = [];
  readonly flopRates: number[] = [];
  userCount = 0;
  flopsPerSecond = REAL_ZERO;
  watts = REAL_ZERO;

  constructor(readonly kind: HostKind, readonly wattages: readonly Wattage[]) {
    this.pstate = kind.initialPstate;
    this.wattage = wattages[this.pstate]!;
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

  private readonly powersByHost: (HostPower | undefined)[];

  /** Only the given hosts are counted. */
  constructor(private readonly kernel: Kernel, platform: Platform, hosts: Iterable<number>) {
    this.powersByHost = new Array(platform.hostCount).fill(undefined);
    const wattagesByKind = new Map<HostKind, Wattage[]>(), { now } = kernel;
    for (const host of hosts) {
      const kind = platform.hostKind(host);
      const power = new HostPower(kind, wattagesByKind.getOrInsertComputed(kind, readWattages));
      this.powersByHost[host] = power;
      this.epsilonWatts += power.wattage.epsilon;
      this.measure(now, power);
      this.billIdle(now, power, 1);
    }
  }

  /** All that a host has used so far. */
  hostJoules(host: number): number {
    return this.powersByHost[host]?.meter.joulesAt(this.kernel.now) ?? 0;
  }

  /** Makes `tenant` share the host's idle power until `vacate`. */
  occupy(host: number, tenant: Meter): void {
    const power = this.powersByHost[host]!, { now } = this.kernel;
    this.billIdle(now, power, -1);
    power.tenants.push(tenant);
    this.billIdle(now, power, 1);
  }

  vacate(host: number, tenant: Meter): void {
    const power = this.powersByHost[host]!, { tenants } = power, { now } = this.kernel;
    this.billIdle(now, power, -1);
    if (tenants[tenants.length - 1] === tenant) tenants.pop();
    else tenants.splice(tenants.indexOf(tenant), 1);
    this.billIdle(now, power, 1);
  }

  /** Makes `hosts[first]` to `hosts[end - 1]` draw their full power for a tenant, or ends that. */
  setBusy(hosts: Int32Array, first: number, end: number, tenant: Meter, isBusy: boolean): void {
    const { now } = this.kernel;
    let addedWatts = 0;
    for (let at = first; at < end; at++) {
      const power = this.powersByHost[hosts[at]!]!, { busyTenants, wattage } = power;
      if (power.userCount > 0 || busyTenants.length > (isBusy ? 0 : 1)) {
        this.setBusyBesideOthers(now, power, tenant, isBusy);
        continue;
      }
      // The tenant owes the whole change, so one bill serves for all such hosts.
      if (isBusy) busyTenants.push(tenant);
      else busyTenants.pop();
      const watts = isBusy ? wattage.full : wattage.idle;
      power.meter.addWatts(now, watts - power.watts);
      addedWatts += watts - power.watts;
      power.watts = watts;
    }
    this.total.addWatts(now, addedWatts);
    tenant.addWatts(now, addedWatts);
  }

  private setBusyBesideOthers(now: number, power: HostPower, tenant: Meter, isBusy: boolean): void {
    const { busyTenants } = power;
    this.billUsers(now, power, -1);
    if (isBusy) busyTenants.push(tenant);
    else busyTenants.splice(busyTenants.indexOf(tenant), 1);
    this.measure(now, power);
    this.billUsers(now, power, 1);
  }

  /** A host that is down draws the same whatever its power state. */
  setDown(host: number, isDown: boolean): void {
    const power = this.powersByHost[host], { now } = this.kernel;
    if (power === undefined || power.isDown === isDown) return;
    this.billUsers(now, power, -1);
    power.isDown = isDown;
    this.switch(now, power, power.pstate);
    this.measure(now, power);
    this.billUsers(now, power, 1);
  }

  /** For the machine: what the host does from now on. */
  update(host: number, pstate: number, users: readonly User[], flops: readonly number[]): void {
    const power = this.powersByHost[host], { now } = this.kernel;
    if (power === undefined) return;
    if (power.userCount + power.busyTenants.length > 0) this.billUsers(now, power, -1);
    if (pstate !== power.pstate) this.switch(now, power, pstate);
    let flopsPerSecond = 0;
    for (let user = 0; user < users.length; user++) {
      power.payers[user] = users[user]!.payer ?? this.unassigned;
      flopsPerSecond += power.flopRates[user] = users[user]!.rate * flops[user]!;
    }
    power.userCount = users.length;
    power.flopsPerSecond = flopsPerSecond;
    this.measure(now, power);
    if (users.length + power.busyTenants.length > 0) this.billUsers(now, power, 1);
  }

  private switch(now: number, power: HostPower, pstate: number): void {
    const wattage = power.isDown ? readWattageOff(power.kind) : power.wattages[pstate]!;
    this.billIdle(now, power, -1);
    this.epsilonWatts += wattage.epsilon - power.wattage.epsilon;
    power.pstate = pstate;
    power.wattage = wattage;
    this.billIdle(now, power, 1);
  }

  private measure(now: number, power: HostPower): void {
    const { flopsPerSecond, kind, wattage } = power;
    let watts = wattage.idle;
    if (power.busyTenants.length > 0) watts = wattage.full;
    else if (flopsPerSecond > 0) {
      const use = Math.min(1, flopsPerSecond / (kind.speeds[power.pstate]! * kind.cores));
      watts = wattage.epsilon + use * (wattage.full - wattage.epsilon);
    }
    power.meter.addWatts(now, watts - power.watts);
    this.total.addWatts(now, watts - power.watts);
    power.watts = watts;
  }

  /** Starts the bills for a host's idle power, or with a sign of -1 ends them. */
  private billIdle(now: number, { tenants, wattage }: HostPower, sign: 1 | -1): void {
    const watts = sign * wattage.idle;
    if (tenants.length === 0) this.unassigned.addWatts(now, watts);
    for (let tenant = 0; tenant < tenants.length; tenant++) {
      tenants[tenant]!.addWatts(now, watts / tenants.length);
    }
  }

  /** Likewise for the power above that. */
  private billUsers(now: number, power: HostPower, sign: 1 | -1): void {
    const watts = power.watts - power.wattage.idle;
    if (watts === 0) return;
    if (power.busyTenants.length > 0) return this.billBusyHost(now, power, sign * watts);
    const wattsPerFlopRate = sign * watts / power.flopsPerSecond;
    for (let user = 0; user < power.userCount; user++) {
      power.payers[user]!.addWatts(now, wattsPerFlopRate * power.flopRates[user]!);
    }
  }

  /** A busy tenant counts as computing on every core. */
  private billBusyHost(now: number, power: HostPower, watts: number): void {
    const { busyTenants, kind } = power;
    const fullRate = kind.speeds[power.pstate]! * kind.cores;
    // A host without speed has no user, and its flop rate must not be divided by that.
    const weightOf = (flopRate: number) => flopRate === 0 ? 0 : flopRate / fullRate;
    const wattsEach = watts / (busyTenants.length + weightOf(power.flopsPerSecond));
    for (const tenant of busyTenants) tenant.addWatts(now, wattsEach);
    for (let user = 0; user < power.userCount; user++) {
      power.payers[user]!.addWatts(now, wattsEach * weightOf(power.flopRates[user]!));
    }
  }
}

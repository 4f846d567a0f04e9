import type { IdSet } from "../../base/mod.ts";
import type { Share } from "../workload/demand.ts";

export const NOTHING: Share = Object.freeze({ cores: 0, memory: 0, gpus: 0 });

/** `one`, with `other` added (`sign` 1) or taken off (-1). */
export function combined(one: Share, other: Share, sign: 1 | -1): Share {
  return {
    cores: one.cores + sign * other.cores,
    memory: one.memory + sign * other.memory,
    gpus: one.gpus + sign * other.gpus,
  };
}

export function isWithin(share: Share, free: Share): boolean {
  return share.cores <= free.cores && share.memory <= free.memory && share.gpus <= free.gpus;
}

/** What is left of the hosts that jobs hold in shares. A host held whole costs nothing here. */
export class SharedHosts {
  readonly #byId = new Map<number, { free: Share; jobCount: number }>();

  constructor(private readonly machine: { capacityOf(id: number): Share }) {}

  /** Nothing if no job has a share of that host. */
  freeOn(id: number): Share | undefined {
    return this.#byId.get(id)?.free;
  }

  take(hosts: IdSet, shares: readonly Share[]): void {
    hosts.toArray().forEach((id, at) => {
      const host = this.#byId.getOrInsert(id, { free: this.machine.capacityOf(id), jobCount: 0 });
      host.free = combined(host.free, shares[at]!, -1);
      host.jobCount++;
    });
  }

  /** Returns the hosts that no job holds any more. */
  giveBack(hosts: IdSet, shares: readonly Share[]): number[] {
    return hosts.toArray().filter((id, at) => {
      const host = this.#byId.get(id)!;
      host.free = combined(host.free, shares[at]!, 1);
      return --host.jobCount === 0 && this.#byId.delete(id);
    });
  }
}

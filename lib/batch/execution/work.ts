/** The flops and bytes of the parallel task that a profile stands for. */

import type { TaskWork } from "../../models/mod.ts";
import type { Resources } from "../messages.ts";
import { executorsOf, type Placement, storageOf, type TaskProfile } from "./placement.ts";

type WorkSink = Pick<TaskWork, "compute" | "send" | "sendAllToAll">;

/** A job's placement in the platform's own host numbers. */
export class Site {
  /** The host of each executor. */
  readonly hosts: readonly number[];

  constructor(private readonly placement: Placement, private readonly resources: Resources) {
    this.hosts = this.platformHostsOf(placement);
  }

  describe(work: TaskWork, profile: TaskProfile, ioProfile: TaskProfile | undefined): void {
    if (ioProfile === undefined) return this.add(work, profile, this.hosts);
    const sum = new SummedWork();
    this.add(sum, profile, this.hosts);
    sum.addsToExisting = true;
    let ioHosts = this.platformHostsOf(this.placement.io!);
    if (ioProfile.kind === "storage") {
      // An IO job lists every host that it touches, but the storage is not its own client.
      const storage = this.storageHost(ioProfile.label);
      ioHosts = ioHosts.filter((host) => host !== storage);
    }
    this.add(sum, ioProfile, ioHosts);
    sum.copyTo(work);
  }

  private platformHostsOf(site: Pick<Placement, "hosts" | "mapping">): number[] {
    const hosts = executorsOf(site), { platformHosts } = this.resources;
    for (let executor = 0; executor < hosts.length; executor++) {
      hosts[executor] = platformHosts[hosts[executor]!]!;
    }
    return hosts;
  }

  private storageHost(label: string): number {
    return this.resources.platformHosts[storageOf(label, this.placement, this.resources)!]!;
  }

  private add(work: WorkSink, profile: TaskProfile, hosts: readonly number[]): void {
    const count = hosts.length;
    switch (profile.kind) {
      case "parallel":
        for (let from = 0; from < count; from++) {
          work.compute(hosts[from]!, profile.flops[from]!);
          for (let to = 0; to < count; to++) {
            work.send(hosts[from]!, hosts[to]!, profile.bytes[from * count + to]!);
          }
        }
        return;
      case "homogeneous": {
        const { flops, bytes, spread } = profile, shares = spread === "each" ? 1 : count;
        for (let executor = 0; executor < count; executor++) {
          work.compute(hosts[executor]!, flops / shares);
        }
        const pairShares = spread === "total-over-pairs" ? count * (count - 1) : shares;
        if (count > 1 && bytes > 0) work.sendAllToAll(hosts, bytes / pairShares);
        return;
      }
      case "storage": {
        const storage = this.storageHost(profile.label);
        const shares = profile.spread === "each" ? 1 : count;
        for (const host of hosts) {
          work.send(host, storage, profile.writtenBytes / shares);
          work.send(storage, host, profile.readBytes / shares);
        }
        return;
      }
      case "staging":
        return work.send(
          this.storageHost(profile.from),
          this.storageHost(profile.to),
          profile.bytes,
        );
    }
  }
}

interface Amount {
  readonly source: number;
  /** The executor that receives the bytes. An amount of flops has none. */
  readonly destination: number | undefined;
  value: number;
}

/**
 * A job's work and its IO, added host by host. A host's IO is not an executor of its own: it shares
 * the core, and the TCP windows, of the job's first executor there.
 */
class SummedWork implements WorkSink {
  addsToExisting = false;
  private readonly amounts: Amount[] = [];
  private readonly firstByHosts = new Map<string, Amount>();

  compute(host: number, flops: number): void {
    this.add(host, undefined, flops);
  }

  send(source: number, destination: number, sizeBytes: number): void {
    this.add(source, destination, sizeBytes);
  }

  sendAllToAll(hosts: ArrayLike<number>, sizeBytes: number): void {
    for (let from = 0; from < hosts.length && sizeBytes > 0; from++) {
      for (let to = 0; to < hosts.length; to++) {
        if (from !== to) this.add(hosts[from]!, hosts[to]!, sizeBytes);
      }
    }
  }

  copyTo(work: TaskWork): void {
    for (const { source, destination, value } of this.amounts) {
      if (destination === undefined) work.compute(source, value);
      else work.send(source, destination, value);
    }
  }

  private add(source: number, destination: number | undefined, value: number): void {
    if (value === 0) return;
    const key = `${source} ${destination}`, first = this.firstByHosts.get(key);
    if (first !== undefined && this.addsToExisting) first.value += value;
    else {
      const amount = { source, destination, value };
      this.amounts.push(amount);
      if (first === undefined) this.firstByHosts.set(key, amount);
    }
  }
}

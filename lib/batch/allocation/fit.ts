/** How a demand fits on hosts. The controller, plug-ins and `slurm` all count in this way. */

import { IdSet, plural } from "../../base/mod.ts";
import {
  type Allocation,
  type Capacity,
  type Demand,
  ONE_CORE,
  type Share,
} from "../workload/demand.ts";
import { hasFeatures } from "./features.ts";

/** The demand of a job that states none. */
export function wholeHosts(count: number): Demand {
  return { ...ONE_CORE, tasks: count, minHosts: count, maxHosts: count, isExclusive: true };
}

/** How many of a job's tasks fit in what is `free` of a host that has `capacity`. */
export function tasksIn(demand: Demand, free: Share, capacity: Share): number {
  const { coresPerTask, memoryPerHost, memoryPerCore, gpusPerHost, gpusPerTask } = demand;
  if (demand.isExclusive && free.cores < capacity.cores) return 0;
  const memory = memoryPerHost === Infinity ? capacity.memory : memoryPerHost;
  if (free.memory < memory || free.gpus < gpusPerHost) return 0;
  const cores = memoryPerCore > 0 ? Math.min(free.cores, free.memory / memoryPerCore) : free.cores;
  const byGpus = gpusPerTask > 0 ? free.gpus / gpusPerTask : Infinity;
  return Math.floor(Math.min(cores / coresPerTask, byGpus, demand.tasksPerHost));
}

/** How many of a job's tasks an idle host takes: none if it lacks a feature or the type of GPU. */
export function tasksOnIdle(demand: Demand, capacity: Capacity): number {
  const { features, gpuType } = demand;
  const suits = (features === "" || hasFeatures(features, capacity.features)) &&
    (gpuType === "" || capacity.gpuTypes.includes(gpuType));
  return suits ? tasksIn(demand, capacity, capacity) : 0;
}

/** What that many tasks take of a host. */
export function shareOf(demand: Demand, tasks: number, capacity: Share): Share {
  const cores = tasks * demand.coresPerTask;
  const memory = Math.max(demand.memoryPerHost, cores * demand.memoryPerCore);
  return {
    cores,
    memory: capacity.memory === Infinity ? 0 : Math.min(Math.ceil(memory), capacity.memory),
    gpus: Math.max(demand.gpusPerHost, tasks * demand.gpusPerTask),
  };
}

/** Hosts, as a scheduler or the controller knows them. */
export interface Machine {
  capacityOf(id: number): Capacity;
  freeOn(id: number): Share;
}

/** Places a job on the first of the `candidates` that have room, if there are enough of them. */
export function firstFit(
  demand: Demand,
  candidates: Iterable<number>,
  machine: Machine,
): Allocation | undefined {
  const mostHosts = Math.min(demand.maxHosts, demand.tasks), roomById = new Map<number, number>();
  let totalRoom = 0;
  for (const id of candidates) {
    const capacity = machine.capacityOf(id);
    if (demand.hosts?.has(id) === false || tasksOnIdle(demand, capacity) === 0) continue;
    const room = tasksIn(demand, machine.freeOn(id), capacity);
    if (room === 0 || roomById.has(id)) continue;
    roomById.set(id, room);
    totalRoom += room;
    if (roomById.size > mostHosts) {
      const [tightest, least] = roomById.entries().reduce((a, b) => b[1] <= a[1] ? b : a);
      roomById.delete(tightest);
      totalRoom -= least;
    }
    if (roomById.size >= demand.minHosts && totalRoom >= demand.tasks) break;
  }
  if (roomById.size < demand.minHosts || totalRoom < demand.tasks) return undefined;
  const hosts = IdSet.from(roomById.keys());
  if (demand.isExclusive) return { hosts };
  let tasksLeft = demand.tasks;
  const shares = hosts.toArray().map((id, at) => {
    const tasks = Math.min(roomById.get(id)!, tasksLeft - (hosts.size - 1 - at));
    tasksLeft -= tasks;
    return shareOf(demand, tasks, machine.capacityOf(id));
  });
  return { hosts, shares };
}

/**
 * Why an allocation does not meet a demand, if it does not. A share need not set memory aside, since
 * many sites do not count it, but the host must have it.
 */
export function demandFault(
  demand: Demand,
  { hosts, shares }: Allocation,
  machine: Pick<Machine, "capacityOf">,
): string | undefined {
  const { minHosts, maxHosts } = demand;
  if (hosts.size < minHosts || hosts.size > maxHosts) {
    const count = hosts.size < minHosts ? `${minHosts} at least` : `${maxHosts} at most`;
    return `it is given ${plural(hosts.size, "host")} (${hosts}), but asks for ${count}`;
  }
  if (shares !== undefined && demand.isExclusive) return "it asks for whole hosts, not shares";
  let total = 0, at = 0, lastCapacity: Capacity | undefined, onIdle = 0;
  for (const id of hosts) {
    const capacity = machine.capacityOf(id), share = shares?.[at++];
    if (capacity !== lastCapacity) onIdle = tasksOnIdle(demand, lastCapacity = capacity);
    if (onIdle === 0 || demand.hosts?.has(id) === false) {
      return `host ${id} does not suit it: the job asks for ${describeDemand(demand)}, and the ` +
        `host has ${describeShare(capacity)}`;
    }
    const tasks = share ? tasksIn(demand, { ...share, memory: capacity.memory }, capacity) : onIdle;
    if (tasks === 0) return `its share of host ${id} (${describeShare(share!)}) holds no task`;
    total += tasks;
  }
  if (total >= demand.tasks) return undefined;
  return `it asks for ${describeDemand(demand)}, but is given room for ${plural(total, "task")}`;
}

export function describeShare({ cores, memory, gpus }: Share): string {
  const size = memory > 0 && memory < Infinity ? `, ${memory} MiB` : "";
  return plural(cores, "core") + size + (gpus > 0 ? `, ${plural(gpus, "GPU")}` : "");
}

/** Such as `4 tasks of 2 cores, 1 GPU a host, features ib`. */
export function describeDemand(demand: Demand): string {
  const { memoryPerHost, memoryPerCore, gpusPerHost, gpusPerTask, gpuType, features } = demand;
  return [
    `${plural(demand.tasks, "task")} of ${plural(demand.coresPerTask, "core")}`,
    memoryPerHost === Infinity ? "all the memory" : memoryPerHost && `${memoryPerHost} MiB a host`,
    memoryPerCore && `${memoryPerCore} MiB a core`,
    gpusPerHost && `${plural(gpusPerHost, "GPU")} a host`,
    gpusPerTask && `${plural(gpusPerTask, "GPU")} a task`,
    gpuType && `GPU type ${gpuType}`,
    features && `features ${features}`,
    demand.hosts && `only hosts ${demand.hosts}`,
  ].filter(Boolean).join(", ");
}

/** A job's demand as one partition takes it: with its defaults, in whole cores, sockets or nodes. */

import { shareOf, tasksIn, tasksOnIdle } from "../../../allocation/fit.ts";
import type { Partition } from "../../../site/model.ts";
import type { Selection } from "../../../site/parameters.ts";
import type { Demand, Share } from "../../../workload/demand.ts";
import type { Kind, Layout } from "./layout.ts";

export class Shape {
  readonly demand: Demand;
  readonly partition: Partition;
  /** By kind: how many tasks an idle node takes. It is 0 where the job cannot go. */
  readonly idleTasks: Int32Array;
  /** The fewest nodes that hold the job. It is infinite if no node suits it. */
  readonly leastNodes: number;
  readonly mostNodes: number;
  /** A node with less room is of no use: `--ntasks-per-node`, or more than the others can take. */
  readonly leastTasksPerNode: number;
  /** The CPUs that it would hold, if it takes its nodes whole. */
  readonly wholeCores: number | undefined;
  readonly #isExclusive: boolean;
  readonly #leastCores: number;
  readonly #selection: Selection;

  /** @param mostLeaves The most leaf switches that its nodes may be under. */
  constructor(
    asked: Demand,
    partition: Partition,
    selection: Selection,
    { kinds }: Layout,
    readonly mostLeaves = Infinity,
  ) {
    const demand = this.demand = settled(asked, partition, selection);
    this.partition = partition;
    this.#selection = selection;
    this.idleTasks = Int32Array.from(kinds, (kind) => {
      const suits = kind.partitions.includes(partition) && tasksOnIdle(demand, kind.node) > 0;
      return suits ? this.tasksIn(kind.node, kind, 0) : 0;
    });
    const most = this.idleTasks.reduce((one, other) => Math.max(one, other), 0);
    this.leastNodes = Math.max(demand.minHosts, Math.ceil(demand.tasks / most));
    this.mostNodes = demand.isGreedy ? demand.maxHosts : Math.min(demand.maxHosts, demand.tasks);
    const { tasks, tasksPerHost } = demand;
    const stated = tasksPerHost < Infinity
      ? Math.min(tasksPerHost, Math.ceil(tasks / this.leastNodes))
      : 1;
    this.leastTasksPerNode = Math.max(1, stated, tasks - (this.mostNodes - 1) * most);
    this.#isExclusive = demand.isExclusive;
    this.#leastCores = this.leastTasksPerNode * demand.coresPerTask;
    const roomiest = demand.isExclusive ? kinds[this.idleTasks.indexOf(most)] : undefined;
    this.wholeCores = roomiest && this.leastNodes * roomiest.node.cores;
  }

  /** The fewest free CPUs with which a node is of any use to the job. */
  leastCoresOn({ node }: Kind): number {
    return this.#isExclusive ? node.cores : this.#leastCores;
  }

  /** @param partitionCores How many of the node's CPUs the partition's jobs hold. */
  tasksIn(free: Share, kind: Kind, partitionCores: number): number {
    const { demand } = this, { node } = kind, unit = this.#unitOf(kind);
    if (demand.isExclusive) return tasksIn(demand, free, node);
    const memory = this.#selection.countsMemory ? free.memory : node.memory;
    let cores = Math.min(free.cores, this.partition.maxCpusPerNode - partitionCores);
    if (demand.memoryPerCore > 0 && memory < node.memory) {
      cores = Math.min(cores, memory / demand.memoryPerCore);
    }
    cores = Math.max(0, Math.floor(cores / unit) * unit);
    return tasksIn(demand, { cores, memory, gpus: free.gpus }, node);
  }

  /** What that many tasks take of a node. A core comes with its threads, and they with memory. */
  shareOf(tasks: number, kind: Kind): Share {
    const { demand } = this, { node } = kind, unit = this.#unitOf(kind);
    const { cores: asked, gpus } = shareOf(demand, tasks, node);
    const cores = demand.isExclusive ? node.cores : Math.ceil(asked / unit) * unit;
    const memory = this.#selection.countsMemory
      ? shareOf({ ...demand, coresPerTask: cores }, 1, node).memory
      : 0;
    return { cores, memory, gpus: demand.isExclusive ? node.gpus : gpus };
  }

  #unitOf({ node }: Kind): number {
    const { unit } = this.#selection;
    if (unit === "socket") return Math.max(1, Math.floor(node.cores / node.sockets));
    return unit === "core" ? node.threadsPerCore : 1;
  }
}

function settled(asked: Demand, partition: Partition, { unit, countsMemory }: Selection): Demand {
  const demand = {
    ...asked,
    minHosts: Math.max(asked.minHosts, Math.ceil(asked.tasks / asked.tasksPerHost)),
    isExclusive: asked.isExclusive || partition.isExclusive || unit === "node",
  };
  const { defaultMemory, maxMemory } = partition;
  if (countsMemory && asked.memoryPerHost + asked.memoryPerCore === 0) {
    if (defaultMemory?.per === "cpu") demand.memoryPerCore = defaultMemory.memory;
    else demand.memoryPerHost = defaultMemory?.memory ?? Infinity;
  }
  if (maxMemory?.per !== "cpu" || demand.isExclusive) return demand;
  // A job that needs more memory than its CPUs may have is given more CPUs.
  if (demand.memoryPerCore > maxMemory.memory) {
    const factor = Math.ceil(demand.memoryPerCore / maxMemory.memory);
    demand.coresPerTask *= factor;
    demand.memoryPerCore = Math.floor(demand.memoryPerCore / factor);
  } else if (demand.memoryPerHost < Infinity) {
    const coresPerNode = demand.memoryPerHost / maxMemory.memory;
    const tasksPerNode = Math.ceil(demand.tasks / demand.minHosts);
    demand.coresPerTask = Math.max(demand.coresPerTask, Math.ceil(coresPerNode / tasksPerNode));
  }
  return demand;
}

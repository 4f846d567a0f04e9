/**
 * Works out a job's demand. The command says most, but it lacks the options that stood in the
 * job's script, of which the log keeps only the totals.
 */

import { expandHostList, IdSet, survives } from "../../../base/mod.ts";
import { tasksOnIdle } from "../../allocation/fit.ts";
import { type Demand, ONE_CORE } from "../../workload/demand.ts";
import type { Configuration } from "../conf/read.ts";
import type { Partition, SiteNode } from "../model.ts";
import { MEMORY, readGpus } from "../values.ts";
import type { Shape } from "./requests.ts";

/** Nodes of a partition that no demand can tell apart. */
interface Kind {
  readonly node: SiteNode;
  readonly count: number;
}

export class Demands {
  readonly #kinds = new Map<Partition, Kind[]>();
  readonly #known = new Map<string, Demand>();

  /** `recorded` is the site on which the log's jobs ran, and `changed` the one to simulate. */
  constructor(
    private readonly recorded: Configuration,
    private readonly changed: Configuration,
  ) {}

  /** `partition` is one of the recorded site. Equal demands are one object. */
  of(shape: Shape, partition: Partition): Demand {
    const spread = { ...this.#cores(shape, partition), ...this.#hostCount(shape, partition) };
    const gpus = gpusOf(shape, spread.minHosts, spread.maxHosts);
    const placed = { ...ONE_CORE, ...spread, ...gpus, features: shape.features };
    const demand = {
      ...placed,
      ...this.#memory(shape, partition, placed),
      tasks: Math.max(placed.tasks, placed.minHosts),
      hosts: this.#hosts(shape, placed.minHosts),
    };
    return this.#known.getOrInsert(Object.values(demand).join(), demand);
  }

  /** The fewest whole nodes of a partition that hold a demand, if any do. */
  fewestNodes(demand: Demand, partition: Partition): number | undefined {
    const rooms = this.#kindsOf(partition)
      .map(({ node, count }) => ({ tasks: tasksOnIdle(demand, node), count }))
      .filter(({ tasks }) => tasks > 0).sort((one, other) => other.tasks - one.tasks);
    let left = demand.tasks, used = 0;
    for (const { tasks, count } of rooms) {
      const taken = Math.min(count, Math.ceil(left / tasks));
      used += taken;
      if ((left -= taken * tasks) <= 0) return Math.max(used, demand.minHosts);
    }
  }

  #cores({ asked, given, options }: Shape, partition: Partition) {
    const coresPerTask = wholeNumber(options["cpus-per-task"]) ?? 1;
    const tasksPerHost = wholeNumber(options["ntasks-per-node"] ?? options["tasks-per-node"]);
    const cpus = asked.cpus || given.cpus, nodes = given.nodes || 1;
    // An exclusive or `--hint=nomultithread` in the script shows only in what the job was given.
    const kinds = this.#kindsOf(partition), { unit } = this.recorded.parameters.selection;
    const largestUnit = kinds.reduce((largest, { node }) => {
      const cpusIn = { cpu: 1, core: node.threadsPerCore, socket: node.cores / node.sockets };
      return Math.max(largest, unit === "node" || partition.isExclusive ? Infinity : cpusIn[unit]);
    }, 1);
    // A job with a range of nodes has more CPUs for having more nodes.
    const isEnlarged = !options.nodes?.includes("-") &&
      given.cpus > cpus + nodes * (largestUnit - 1);
    const isWhole = kinds.some(({ node }) => given.cpus >= nodes * node.cores);
    const isExclusive = options.exclusive === "" || (isEnlarged && isWhole);
    const tasks = Math.max(1, Math.ceil(cpus / coresPerTask));
    return {
      tasks,
      coresPerTask: isEnlarged && !isExclusive ? Math.floor(given.cpus / tasks) : coresPerTask,
      tasksPerHost: tasksPerHost ?? Infinity,
      isExclusive,
    };
  }

  /** `ReqTRES` says `node=1` of a job that asked for no count, and of one whose script asked for 1. */
  #hostCount(
    { asked, given, options }: Shape,
    partition: Partition,
  ): Pick<Demand, "minHosts" | "maxHosts" | "isGreedy"> {
    const [least, most = least] = options.nodes?.split("-").map(wholeNumber) ?? [];
    if (least !== most || options["spread-job"] !== undefined) {
      const minHosts = least ?? 1, tasks = wholeNumber(options.ntasks);
      const maxHosts = Math.min(most ?? tasks ?? minHosts, tasks ?? Infinity);
      return { minHosts, maxHosts: Math.max(minHosts, maxHosts), isGreedy: true };
    }
    if (least !== undefined) return { minHosts: least, maxHosts: least };
    const isCommandWhole = options.wrap !== undefined || options.ntasks !== undefined;
    if (isCommandWhole) return { minHosts: Math.max(1, asked.nodes), maxHosts: Infinity };
    const count = asked.nodes || given.nodes;
    // A job that never started was given nothing, but its size may show that it needed more.
    const isEnough = given.nodes <= count &&
      this.#kindsOf(partition).some(({ node }) => count * node.cores >= asked.cpus);
    return { minHosts: count || 1, maxHosts: count > 0 && isEnough ? count : Infinity };
  }

  /** A job that asked for none has none here, so that it follows a change of the default. */
  #memory({ asked, given, options }: Shape, partition: Partition, demand: Demand): Partial<Demand> {
    const perHost = MEMORY.read(options.mem ?? ""),
      perCore = MEMORY.read(options["mem-per-cpu"] ?? "");
    if (perHost !== undefined) return { memoryPerHost: perHost || Infinity };
    if (perCore !== undefined) return { memoryPerCore: perCore };
    const { memory } = asked,
      cpus = asked.cpus || given.cpus,
      nodes = asked.nodes || demand.minHosts;
    const rule = partition.defaultMemory;
    const isDefault = rule
      ? memory === rule.memory * (rule.per === "cpu" ? cpus : nodes)
      : this.#kindsOf(partition).some(({ node }) => memory === node.memory * nodes);
    if (isDefault || memory === 0) return {};
    const grewWithNodes = given.nodes > nodes && given.memory === memory / nodes * given.nodes;
    const isPerHost = grewWithNodes || demand.maxHosts === nodes || demand.isExclusive;
    if (isPerHost) return { memoryPerHost: Math.floor(memory / nodes) };
    // The threads that came with its cores brought no memory if it asked for a total.
    const held = given.memory === memory ? given.cpus : 0;
    return {
      memoryPerCore: Math.floor(memory / Math.max(held, demand.tasks * demand.coresPerTask)),
    };
  }

  /** A list that is shorter than the job names only some of its nodes, and so rules out none. */
  #hosts({ options: { nodelist, exclude } }: Shape, leastCount: number): IdSet | undefined {
    const { nodes, nodeTable } = this.changed;
    const find = (list = "") => {
      let found = IdSet.EMPTY;
      // The value may have been the name of a file.
      survives(() => found = IdSet.from(nodeTable.findNamed(expandHostList(list))), () => {});
      return found;
    };
    const named = find(nodelist), excluded = find(exclude);
    if (named.size >= leastCount) return named.difference(excluded);
    return excluded.size > 0 ? IdSet.range(0, nodes.length).difference(excluded) : undefined;
  }

  #kindsOf(partition: Partition): Kind[] {
    return this.#kinds.getOrInsertComputed(partition, () => {
      const nodes = partition.nodes.map((index) => this.recorded.nodes[index]!);
      const alike = Map.groupBy(nodes, (node) => JSON.stringify({ ...node, name: "", weight: 0 }));
      return [...alike.values()].map((all) => ({ node: all[0]!, count: all.length }));
    });
  }
}

/** A total, as of `--gpus`, is spread evenly over the nodes that the job asked for or had. */
export function gpusOf(
  { asked, given, options, gpuType }: Shape,
  minHosts: number,
  maxHosts: number,
): Partial<Demand> {
  const first = (prefix: string, list?: string) => list ? readGpus(prefix + list)[0] : undefined;
  const perHost = first("", options.gres) ?? first("gpu:", options["gpus-per-node"]);
  if (perHost) return { gpusPerHost: perHost.count, gpuType: perHost.type };
  const perTask = first("gpu:", options["gpus-per-task"]);
  if (perTask) return { gpusPerTask: perTask.count, gpuType: perTask.type };
  const total = first("gpu:", options.gpus) ??
    {
      count: asked.cpus > 0 && asked.memory > 0 ? asked.gpus : asked.gpus || given.gpus,
      type: gpuType,
    };
  if (total.count === 0) return {};
  const grewWithNodes = given.nodes > minHosts && given.gpus > total.count;
  const hosts = minHosts === maxHosts || grewWithNodes ? minHosts : Math.max(minHosts, given.nodes);
  const count = grewWithNodes ? {} : { minHosts: hosts, maxHosts: hosts };
  return { ...count, gpusPerHost: Math.ceil(total.count / hosts), gpuType: total.type };
}

export function wholeNumber(text: string | undefined): number | undefined {
  return /^[1-9]\d{0,8}$/.test(text ?? "") ? Number(text) : undefined;
}

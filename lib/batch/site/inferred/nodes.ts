/** Infers the nodes of each partition from the jobs that ran there. */

import { peakUse } from "../../logs/machine.ts";
import type { Row } from "../../logs/model.ts";

/** What a job of a log held. Its row's `hostCount` is its CPUs. */
export interface Use {
  /** Its dates are the run's. */
  readonly row: Row;
  readonly partition: string;
  /** Empty if the log does not name them. */
  readonly nodeNames: readonly string[];
  /** 0 if the log does not count them. */
  readonly nodeCount: number;
  readonly gpus: number;
}

export interface InferredNode {
  readonly name: string;
  readonly partitions: readonly string[];
  cpus: number;
  gpus: number;
}

type Resource = "cpus" | "gpus";

const RESOURCES: readonly Resource[] = ["cpus", "gpus"];

/** With `areWhole`, the log counts nodes and not CPUs, so that each has one. */
export function inferNodes(uses: readonly Use[], areWhole: boolean): InferredNode[] {
  const byPartition = Map.groupBy(uses, ({ partition }) => partition);
  if (!uses.every(({ nodeNames }) => nodeNames.length > 0)) {
    return [...byPartition].flatMap(([name, own]) => nodesOfPeak(name, own));
  }
  const nodes = namedNodes(uses);
  for (const [name, own] of byPartition) {
    const members = nodes.filter(({ partitions }) => partitions.includes(name));
    for (const resource of RESOURCES) enlarge(members, resource, peakOf(own, resource));
  }
  return areWhole ? nodes.map((node) => ({ ...node, cpus: 1 })) : nodes;
}

/** Nodes of the same partitions and like names are taken to be alike, as few were ever full. */
function namedNodes(uses: readonly Use[]): InferredNode[] {
  const seen = new Map<
    string,
    { partitions: Set<string>; alone: Use[]; cpus: number; gpus: number }
  >();
  for (const use of uses) {
    const { length } = use.nodeNames;
    for (const name of use.nodeNames) {
      const node = seen
        .getOrInsertComputed(name, () => ({ partitions: new Set(), alone: [], cpus: 1, gpus: 0 }));
      node.partitions.add(use.partition);
      if (length === 1) node.alone.push(use);
      for (const it of RESOURCES) {
        node[it] = Math.max(node[it], Math.ceil(amountOf(use, it) / length));
      }
    }
  }
  const nodes = [...seen].map(([name, { partitions, alone, cpus, gpus }]) => ({
    name,
    partitions: [...partitions].sort(),
    cpus: Math.max(cpus, peakOf(alone, "cpus")),
    gpus: Math.max(gpus, peakOf(alone, "gpus")),
  }));
  const kindOf = ({ name, partitions, gpus }: InferredNode) =>
    `${name.replace(/\d+/g, "")} ${partitions} ${gpus > 0}`;
  for (const alike of Map.groupBy(nodes, kindOf).values()) {
    for (const resource of RESOURCES) {
      const most = alike.reduce((most, node) => Math.max(most, node[resource]), 0);
      for (const node of alike) node[resource] = most;
    }
  }
  const { compare } = new Intl.Collator("en", { numeric: true });
  return nodes.sort((one, other) => compare(one.name, other.name));
}

/** As many nodes as hold a partition's peak use, each as large as any job shows a node to be. */
function nodesOfPeak(partition: string, uses: readonly Use[]): InferredNode[] {
  const perNode = (resource: Resource) =>
    uses.reduce((most, use) => {
      const nodeCount = use.nodeCount || (use.gpus > 0 ? 1 : use.row.hostCount);
      return Math.max(most, Math.ceil(amountOf(use, resource) / nodeCount));
    }, 0);
  const cpus = perNode("cpus"), gpus = perNode("gpus");
  const length = Math.max(
    uses.reduce((most, { nodeCount }) => Math.max(most, nodeCount), 0),
    Math.ceil(peakOf(uses, "cpus") / cpus),
    gpus && Math.ceil(peakOf(uses, "gpus") / gpus),
  );
  const stem = partition.replace(/\W/g, "_");
  return Array.from(
    { length },
    (_, at) => ({ name: `${stem}-${at}`, partitions: [partition], cpus, gpus }),
  );
}

/** Adds to each node that has the resource, until together they hold the peak. */
function enlarge(nodes: readonly InferredNode[], resource: Resource, peak: number): void {
  const having = nodes.filter((node) => node[resource] > 0);
  const lack = peak - having.reduce((sum, node) => sum + node[resource], 0);
  for (const node of lack > 0 ? having : []) node[resource] += Math.ceil(lack / having.length);
}

/** Only the jobs whose start is known tell what was held together. */
function peakOf(uses: readonly Use[], resource: Resource): number {
  const rows = uses.filter((use) => use.row.waitSeconds >= 0 && amountOf(use, resource) > 0)
    .map((use) => ({ ...use.row, hostCount: amountOf(use, resource) }));
  return rows.length > 0 ? peakUse(rows) : 0;
}

function amountOf({ row, gpus }: Use, resource: Resource): number {
  return resource === "cpus" ? row.hostCount : gpus;
}

/** A job's trackable resources, by Slurm's names, and what it is billed for them. */

import type { Tres } from "../../site/limits.ts";
import type { Partition, Site } from "../../site/model.ts";
import type { Share, Submission } from "../../workload/demand.ts";
import type { Part } from "./nodes/machine.ts";
import type { Shape } from "./nodes/shape.ts";

/** What a job asks for, before it is given whole cores or nodes. */
export function askedTres({ demand, partition, leastNodes }: Shape, site: Site): Tres {
  const cores = demand.tasks * demand.coresPerTask;
  const perHost = demand.memoryPerHost === Infinity
    ? site.nodes[partition.nodes[0] ?? 0]!.memory
    : demand.memoryPerHost;
  const memory = Math.max(perHost * demand.minHosts, demand.memoryPerCore * cores);
  const gpus = Math.max(demand.gpusPerHost * demand.minHosts, demand.gpusPerTask * demand.tasks);
  const tres = tresOf({ cores, memory, gpus }, demand.gpuType);
  return billed(tres.set("node", leastNodes), partition, site);
}

export function allocatedTres(parts: readonly Part[], partition: Partition, site: Site): Tres {
  const total = { cores: 0, memory: 0, gpus: 0 };
  let nodeCount = 0;
  for (const { count, share } of parts) {
    nodeCount += count;
    total.cores += count * share.cores;
    total.memory += count * share.memory;
    total.gpus += count * share.gpus;
  }
  const tres = tresOf(total, parts[0]!.kind.node.gpuTypes[0] ?? "");
  return billed(tres.set("node", nodeCount), partition, site);
}

export function withLicenses(tres: Tres, { licenses }: Submission): Tres {
  return licenses === undefined ? tres : new Map([...tres, ...licenses]);
}

export function partitionTres({ nodes }: Partition, site: Site): Tres {
  const total = new Map([["node", nodes.length]]);
  for (const node of nodes.map((id) => site.nodes[id]!)) {
    for (const [name, amount] of tresOf(node, node.gpuTypes[0] ?? "")) {
      total.set(name, (total.get(name) ?? 0) + amount);
    }
  }
  return total;
}

function tresOf({ cores, memory, gpus }: Share, gpuType: string): Map<string, number> {
  const tres = new Map([["cpu", cores], ["mem", memory === Infinity ? 0 : memory]]);
  if (gpus > 0) tres.set("gres/gpu", gpus);
  if (gpus > 0 && gpuType !== "") tres.set(`gres/gpu:${gpuType}`, gpus);
  return tres;
}

/** Adds `billing`: the CPUs, or the weighted sum, or with `MAX_TRES` its largest term. */
function billed(tres: Map<string, number>, { billingWeights }: Partition, site: Site): Tres {
  if (billingWeights === undefined) return tres.set("billing", tres.get("cpu")!);
  const takesLargest = site.parameters.priority?.flags.has("MAX_TRES");
  let billing = 0;
  for (const [name, weight] of billingWeights) {
    const term = weight * (tres.get(name) ?? 0);
    billing = takesLargest ? Math.max(billing, term) : billing + term;
  }
  return tres.set("billing", billing);
}

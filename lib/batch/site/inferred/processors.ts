/** An inferred site for the schedulers that give whole hosts: each processor is one, as in any log. */

import { IdSet } from "../../../base/mod.ts";
import { wholeHosts } from "../../allocation/fit.ts";
import type { Row } from "../../logs/model.ts";
import type { Demand } from "../../workload/demand.ts";
import type { Configuration } from "../conf/read.ts";
import type { Use } from "./nodes.ts";

export class Processors {
  readonly configuration: Configuration;
  /** By partition: its processors that lie beside GPUs, and how many GPUs those are. */
  readonly #withGpus = new Map<string, { hosts: IdSet; gpus: number; isAll: boolean }>();
  readonly #demands = new Map<string, Demand>();

  constructor(ofNodes: Configuration) {
    let count = 0;
    const ranges = ofNodes.nodes.map(({ cores }) => IdSet.range((count += cores) - cores, cores));
    const hostsOf = (nodes: readonly number[]) => nodes.flatMap((at) => ranges[at]!.toArray());
    const nodes = ofNodes.nodes.flatMap((node) =>
      Array.from({ length: node.cores }, (_, cpu) => {
        return { ...node, name: `${node.name}-${cpu}`, cores: 1, sockets: 1, gpus: 0 };
      })
    );
    const partitions = ofNodes.partitions.map((it) => ({ ...it, nodes: hostsOf(it.nodes) }));
    this.configuration = { ...ofNodes, nodes, partitions };
    for (const { name, nodes: own } of ofNodes.partitions) {
      const having = own.filter((at) => ofNodes.nodes[at]!.gpus > 0);
      const gpus = having.reduce((sum, at) => sum + ofNodes.nodes[at]!.gpus, 0);
      const hosts = IdSet.from(hostsOf(having));
      this.#withGpus.set(name, { hosts, gpus, isAll: having.length === own.length });
    }
  }

  /** A job takes at least its GPUs' share of the processors beside them, so no GPU is used twice. */
  sizeOf({ row, partition, gpus }: Use): Pick<Row, "hostCount" | "demand"> {
    const { hosts, gpus: allGpus, isAll } = this.#withGpus.get(partition)!;
    if (gpus === 0 || allGpus === 0) return { hostCount: row.hostCount };
    const hostCount = Math.max(row.hostCount, Math.ceil(gpus * hosts.size / allGpus));
    if (isAll) return { hostCount };
    const demand = this.#demands
      .getOrInsertComputed(
        `${hostCount} ${partition}`,
        () => ({ ...wholeHosts(hostCount), hosts }),
      );
    return { hostCount, demand };
  }
}

/** `priority/multifactor`: a weighted sum of factors from 0 to 1. */

import type { Qos, Tres } from "../../../site/limits.ts";
import type { Partition, Site } from "../../../site/model.ts";
import type { Multifactor } from "../../../site/parameters.ts";
import type { Shape } from "../nodes/shape.ts";
import { partitionTres } from "../tres.ts";
import { weighByClassicShare } from "./classic_share.ts";
import { rankByFairTree } from "./fair_tree.ts";
import type { Member, ShareTree } from "./share_tree.ts";

/** The terms of a priority that do not change while the job waits, each times its weight. */
export interface FixedTerms {
  readonly association: number;
  readonly jobSize: number;
  readonly partition: number;
  readonly qos: number;
  readonly tres: number;
  /** Minus the job's nice value. */
  readonly nice: number;
}

export interface PriorityTerms extends FixedTerms {
  readonly age: number;
  readonly fairShare: number;
}

/** What a priority depends on. */
export interface Applicant {
  readonly shape: Shape;
  readonly seconds: number;
  readonly tres: Tres;
  readonly member: Member;
  readonly qos: Qos;
}

export class MultifactorPriority {
  readonly #settings: Multifactor;
  readonly #site: Site;
  readonly #tree: ShareTree;
  readonly #cpuCount: number;
  /** What the priorities of associations, partitions and QOS are divided by. */
  readonly #largest: Record<"association" | "partition" | "qos", number>;
  readonly #totals = new Map<Partition, Tres>();

  constructor(settings: Multifactor, site: Site, tree: ShareTree) {
    this.#settings = settings;
    this.#site = site;
    this.#tree = tree;
    this.#cpuCount = site.nodes.reduce((sum, { cores }) => sum + cores, 0);
    const largest = (flag: string, values: number[]) =>
      settings.flags.has(flag) ? 1 : values.reduce((one, other) => Math.max(one, other), 1);
    this.#largest = {
      association: largest("NO_NORMAL_ASSOC", site.associations.map(({ priority }) => priority)),
      partition: largest("NO_NORMAL_PART", site.partitions.map((it) => it.priorityJobFactor)),
      qos: largest("NO_NORMAL_QOS", site.qos.map(({ priority }) => priority)),
    };
  }

  refreshFairShare(date: number): void {
    const { weights, flags, dampeningFactor } = this.#settings;
    if (weights.fairShare === 0) return;
    this.#tree.sumUsage(date);
    if (flags.has("NO_FAIR_TREE")) weighByClassicShare(this.#tree, dampeningFactor);
    else rankByFairTree(this.#tree);
  }

  /** @param cores How many CPUs its size counts. */
  fixedTerms(job: Applicant, nice: number, cores: number): FixedTerms {
    const { weights } = this.#settings, largest = this.#largest;
    return {
      association: weights.association * job.member.association.priority / largest.association,
      jobSize: weights.jobSize * Math.min(1, Math.max(0, this.#sizeFactor(job, cores))),
      partition: weights.partition * job.shape.partition.priorityJobFactor / largest.partition,
      qos: weights.qos * job.qos.priority / largest.qos,
      tres: this.#tresTerm(job),
      nice: 0 - nice,
    };
  }

  ageTerm(seconds: number): number {
    const { weights, maxAgeSeconds } = this.#settings;
    return seconds <= 0 ? 0 : weights.age * Math.min(1, seconds / maxAgeSeconds);
  }

  fairShareTerm({ factor }: Member): number {
    return this.#settings.weights.fairShare * factor;
  }

  #sizeFactor({ shape: { demand }, seconds }: Applicant, cores: number): number {
    const { favorsSmall, flags } = this.#settings;
    const nodes = demand.minHosts / this.#site.nodes.length;
    const cpus = cores / this.#cpuCount;
    const size = flags.has("SMALL_RELATIVE_TO_TIME")
      ? Math.max(nodes, cpus) / Math.ceil(seconds / 60)
      : (nodes + cpus) / 2;
    return favorsSmall ? 1 - size : size;
  }

  #tresTerm({ shape: { partition }, tres }: Applicant): number {
    const { weights, flags } = this.#settings;
    let term = 0;
    for (const [name, weight] of weights.tres) {
      const totals = this.#totals.getOrInsertComputed(
        partition,
        (it) => partitionTres(it, this.#site),
      );
      const total = flags.has("NO_NORMAL_TRES") ? 1 : totals.get(name) ?? 0;
      if (total > 0) term += weight * (tres.get(name) ?? 0) / total;
    }
    return term;
  }
}

export function sumOf({ association, jobSize, partition, qos, tres, nice }: FixedTerms): number {
  return association + jobSize + partition + qos + tres + nice;
}

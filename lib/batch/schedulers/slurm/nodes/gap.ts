/** A stretch of time in which nothing is planned on some nodes, and what a job would find there. */

import type { Block, Kind } from "./layout.ts";
import type { Holder, Tenancy } from "./machine.ts";
import type { Shape } from "./shape.ts";

/** Later than any date of a plan, and still a small integer. */
export const NEVER = 2 ** 31 - 1;

/** Says which running jobs may be preempted, and so are as good as gone. */
export type IsVictim = (holder: Holder) => boolean;

export class Gap implements Block {
  first: number;
  count: number;
  readonly kind: Kind;
  readonly from: number;
  /** A job must end before it. */
  to: number;
  /** Whether it begins because a job ends that was running when the plan was begun. */
  readonly isRelease: boolean;
  /** The jobs that still run in it, if there may be any. */
  readonly tenancy: Tenancy | undefined;

  constructor(
    first: number,
    count: number,
    kind: Kind,
    from: number,
    to: number,
    isRelease: boolean,
    tenancy: Tenancy | undefined,
  ) {
    this.first = first;
    this.count = count;
    this.kind = kind;
    this.from = from;
    this.to = to;
    this.isRelease = isRelease;
    this.tenancy = tenancy;
  }

  /** The same stretch of time on other nodes. */
  on(first: number, count: number, tenancy = this.tenancy): Gap {
    return new Gap(first, count, this.kind, this.from, this.to, this.isRelease, tenancy);
  }
}

/** Nodes of a gap that each have room for `tasks` of a job's tasks. */
export interface Offer {
  readonly gap: Gap;
  readonly first: number;
  readonly count: number;
  tasks: number;
}

/** How many tasks fit on each node of a tenancy, once the jobs that end by `date` have left. */
export function tasksAmong(
  tenancy: Tenancy,
  shape: Shape,
  date: number,
  isVictim: IsVictim | undefined,
): number {
  const { free, tenants, kind } = tenancy, leastCores = shape.leastCoresOn(kind);
  if (tenancy.lastEnd <= date) return shape.idleTasks[kind.index]!;
  if (isVictim === undefined && leastCores >= kind.node.cores) return 0;
  const looksAtAll = isVictim !== undefined || shape.partition.maxCpusPerNode < Infinity;
  let { cores, memory, gpus } = free, partitionCores = 0;
  for (let at = 0; at < (date < 0 && !looksAtAll ? 0 : tenants.length); at++) {
    const { holder, share } = tenants[at]!;
    if (holder.end <= date || isVictim?.(holder)) {
      cores += share.cores;
      memory += share.memory;
      gpus += share.gpus;
    } else if (!looksAtAll) break;
    else if (holder.partition === shape.partition) partitionCores += share.cores;
  }
  if (cores < leastCores) return 0;
  const tasks = shape.tasksIn({ cores, memory, gpus }, kind, partitionCores);
  return tasks < shape.leastTasksPerNode ? 0 : tasks;
}

/** The first end of a tenant after `date` that frees the cores for more than `tasks` tasks. */
export function nextRise(
  tenancy: Tenancy,
  shape: Shape,
  date: number,
  tasks: number,
  isVictim: IsVictim | undefined,
): number {
  const { free, tenants, kind } = tenancy;
  const wanted = Math.max(shape.leastCoresOn(kind), (tasks + 1) * shape.demand.coresPerTask);
  if (wanted >= kind.node.cores && isVictim === undefined) return tenancy.lastEnd;
  for (let at = 0, { cores } = free; at < tenants.length; at++) {
    const { holder: { end }, share } = tenants[at]!;
    cores += share.cores;
    if (end > date && (cores >= wanted || isVictim !== undefined)) return end;
  }
  return tenancy.lastEnd;
}

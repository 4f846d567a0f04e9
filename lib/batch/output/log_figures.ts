/** The figures of a run by group of jobs, beside the waits that its log's jobs really had. */

import {
  boundedSlowdown,
  grown,
  lastAtMost,
  REAL_ZERO,
  type Statistics,
  statisticsOf,
} from "../../base/mod.ts";
import { finishDateOf, hasRun } from "../batsim4/results/job_times.ts";
import type { Resources } from "../messages.ts";
import type { JobRecord } from "../observer.ts";
import type { Site } from "../site/model.ts";
import type { JobSpec } from "../workload/model.ts";

/** Simulated waits against those of a log, over the jobs that have both. */
export interface WaitComparison {
  readonly jobs: number;
  readonly simulated: Statistics;
  readonly real: Statistics;
}

export interface GroupFigures {
  readonly kind: typeof KINDS[number];
  readonly name: string;
  readonly jobs: number;
  readonly waitSeconds: Statistics;
  readonly meanBoundedSlowdown: number;
  readonly cpuSeconds: number;
  readonly logWaitSeconds: Statistics | null;
}

const KINDS = ["partition", "qos", "account", "size"] as const;
const SIMULATED = 0, REAL = 1;

/** The jobs that are in the same group of every kind. */
interface Cell extends Owner {
  /** Its jobs had up to 2 to this power of CPUs, and more than half as many. */
  readonly size: number;
  count: number;
  slowdownSum: number;
  cpuSeconds: number;
  /** For each job, its simulated wait and then its real one, which is negative if unknown. */
  waits: Float64Array;
}

interface Owner {
  readonly partition: string | undefined;
  readonly qos: string | undefined;
  readonly account: string | undefined;
}

export class LogFigures {
  readonly #cells: Cell[] = [];
  readonly #ownersByAccount = new Map<string | undefined, (Owner & { bySize: Cell[] })[]>();
  /** What the earlier attempts of a job have used, by its first. */
  readonly #earlierCpuSeconds = new Map<JobSpec, number>();

  constructor(private readonly resources: Resources, private readonly site: Site | undefined) {}

  /** A job counts once, and has waited whenever none of its attempts ran. */
  add(record: JobRecord): void {
    if (!hasRun(record)) return;
    const { job, startDate } = record, first = job.earlier?.first ?? job;
    const lastSeconds = finishDateOf(record) - startDate, cpus = this.#cpusOf(record);
    const cpuSeconds = lastSeconds * cpus +
      (job === first ? 0 : this.#earlierCpuSeconds.get(first) ?? 0);
    if (record.interruption?.isRequeued) return void this.#earlierCpuSeconds.set(first, cpuSeconds);
    const earlierSeconds = job.earlier?.runSeconds ?? 0, runSeconds = earlierSeconds + lastSeconds;
    const waitSeconds = Math.max(0, startDate - earlierSeconds - first.submitDate);
    const cell = this.#cellOf(record, cpus);
    const at = 2 * cell.count++;
    if (at === cell.waits.length) cell.waits = grown(cell.waits, 4 * at);
    cell.waits[at] = waitSeconds;
    cell.waits[at + 1] = first.logWaitSeconds ?? -1;
    cell.slowdownSum += boundedSlowdown(waitSeconds + runSeconds, runSeconds);
    cell.cpuSeconds += cpuSeconds;
  }

  comparison(): WaitComparison | undefined {
    const known = waitsOf(this.#cells, SIMULATED, REAL), simulated = statisticsOf(known);
    const real = statisticsOf(waitsOf(this.#cells, REAL));
    return simulated && real ? { jobs: known.length, simulated, real } : undefined;
  }

  /** Sizes rise, and the groups of another kind come by the CPU time that they used. */
  groups(): GroupFigures[] {
    return KINDS.flatMap((kind) => {
      const groups = [...Map.groupBy(this.#cells, (cell) => cell[kind])];
      if (groups.every(([key]) => key === undefined)) return [];
      const rankOf = ([key, cells]: typeof groups[number]) =>
        typeof key === "number" ? key : -sumOver(cells, "cpuSeconds");
      return groups.map((group) => ({ group, rank: rankOf(group) }))
        .sort((one, other) => one.rank - other.rank)
        .map(({ group: [key, cells] }) => figuresOf(kind, key, cells));
    });
  }

  /** A job that states no demand counts each of its hosts as one. */
  #cpusOf({ job, hosts, shares }: JobRecord): number {
    if (job.demand === undefined) return hosts.size;
    const parts = shares ?? hosts.toArray().map((id) => this.resources.capacityOf(id));
    return parts.reduce((sum, { cores }) => sum + cores, 0);
  }

  /** Of those that a job was submitted to, the first that has its hosts. */
  #partitionOf(names: string, { hosts }: JobRecord): string {
    const has = (nodes: readonly number[], id: number) => nodes[lastAtMost(nodes, id)] === id;
    const own = names.split(","), ids = hosts.toArray();
    return this.site?.partitions
      .find(({ name, nodes }) => own.includes(name) && ids.every((id) => has(nodes, id)))?.name ??
      names;
  }

  #cellOf(record: JobRecord, cpus: number): Cell {
    const { submission } = record.job, size = 32 - Math.clz32(cpus - 1);
    const account = submission?.account, qos = submission?.qos, names = submission?.partition;
    const partition = this.site && names?.includes(",") ? this.#partitionOf(names, record) : names;
    let owners = this.#ownersByAccount.get(account);
    if (owners === undefined) this.#ownersByAccount.set(account, owners = []);
    let at = 0;
    while (at < owners.length && (owners[at]!.partition !== partition || owners[at]!.qos !== qos)) {
      at++;
    }
    const { bySize } = owners[at] ??= { partition, qos, account, bySize: [] };
    if (bySize[size] === undefined) {
      const sums = { count: 0, slowdownSum: REAL_ZERO, cpuSeconds: REAL_ZERO };
      bySize[size] = { partition, qos, account, size, ...sums, waits: new Float64Array(8) };
      this.#cells.push(bySize[size]);
    }
    return bySize[size];
  }
}

function figuresOf(
  kind: GroupFigures["kind"],
  key: string | number | undefined,
  cells: readonly Cell[],
): GroupFigures {
  const jobs = sumOver(cells, "count");
  return {
    kind,
    name: typeof key === "number" ? describeSize(key) : key ?? "none",
    jobs,
    waitSeconds: statisticsOf(waitsOf(cells, SIMULATED))!,
    meanBoundedSlowdown: sumOver(cells, "slowdownSum") / jobs,
    cpuSeconds: sumOver(cells, "cpuSeconds"),
    logWaitSeconds: statisticsOf(waitsOf(cells, REAL)),
  };
}

function sumOver(
  cells: readonly Cell[],
  field: "count" | "slowdownSum" | "cpuSeconds",
): number {
  return cells.reduce((sum, cell) => sum + cell[field], 0);
}

/** The waits of one kind, for the jobs whose wait of the kind `known` is. */
function waitsOf(cells: readonly Cell[], kind: number, known = kind): Float64Array {
  const values = new Float64Array(sumOver(cells, "count"));
  let length = 0;
  for (const { waits, count } of cells) {
    for (let at = 0; at < 2 * count; at += 2) {
      if (waits[at + known]! >= 0) values[length++] = waits[at + kind]!;
    }
  }
  return values.subarray(0, length);
}

/** With a unit, so that no spreadsheet takes `3-4` for a date. */
function describeSize(power: number): string {
  const most = 2 ** power;
  return power === 0 ? "1 CPU" : `${power === 1 ? "" : `${most / 2 + 1} to `}${most} CPUs`;
}

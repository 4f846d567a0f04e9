/** The figures of a run by group of jobs, beside the waits that its log's jobs really had. */

import {
  boundedSlowdown,
  grown,
  lastAtMost,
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
const WAIT = 0, LOG_WAIT = 1, SLOWDOWN = 2, CPU_SECONDS = 3, CELL = 4, FIELD_COUNT = 5;

/** The jobs that are in the same group of every kind. */
interface Cell {
  readonly partition: string | undefined;
  readonly qos: string | undefined;
  readonly account: string | undefined;
  /** Its jobs had up to 2 to this power of CPUs, and more than half as many. */
  readonly size: number;
}

export class LogFigures {
  readonly #cells: Cell[] = [];
  readonly #cellsByAccount = new Map<string | undefined, number[]>();
  /** `FIELD_COUNT` numbers for each job that ran. */
  #jobs = new Float64Array(1024 * FIELD_COUNT);
  #count = 0;
  /** What the earlier attempts of a job have used, by its first. */
  readonly #earlierCpuSeconds = new Map<JobSpec, number>();

  constructor(private readonly resources: Resources, private readonly site: Site | undefined) {}

  /** A job counts once, and has waited whenever none of its attempts ran. */
  add(record: JobRecord): void {
    if (!hasRun(record)) return;
    const { job, startDate } = record, { first = job, runSeconds = 0 } = job.earlier ?? {};
    const lastSeconds = finishDateOf(record) - startDate, cpus = this.#cpusOf(record);
    const cpuSeconds = lastSeconds * cpus +
      (job === first ? 0 : this.#earlierCpuSeconds.get(first) ?? 0);
    if (record.interruption?.isRequeued) return void this.#earlierCpuSeconds.set(first, cpuSeconds);
    const at = FIELD_COUNT * this.#count++;
    if (at === this.#jobs.length) this.#jobs = grown(this.#jobs, 2 * at);
    const jobs = this.#jobs, waitSeconds = Math.max(0, startDate - runSeconds - first.submitDate);
    const allSeconds = runSeconds + lastSeconds;
    jobs[at + WAIT] = waitSeconds;
    jobs[at + LOG_WAIT] = first.logWaitSeconds ?? -1;
    jobs[at + SLOWDOWN] = boundedSlowdown(waitSeconds + allSeconds, allSeconds);
    jobs[at + CPU_SECONDS] = cpuSeconds;
    jobs[at + CELL] = this.#cellOf(record, cpus);
  }

  comparison(): WaitComparison | undefined {
    const known = this.#withLogWait(Int32Array.from({ length: this.#count }, (_, job) => job));
    const simulated = statisticsOf(this.#column(known, WAIT));
    const real = statisticsOf(this.#column(known, LOG_WAIT));
    return simulated && real ? { jobs: known.length, simulated, real } : undefined;
  }

  /** Sizes rise, and the groups of another kind come by the CPU time that they used. */
  groups(): GroupFigures[] {
    return KINDS.flatMap((kind) => {
      const keys = [...new Set(this.#cells.map((cell) => cell[kind]))];
      if (keys.every((key) => key === undefined)) return [];
      if (kind === "size") keys.sort((one, other) => Number(one) - Number(other));
      const groupsByKey = new Map(keys.map((key, group) => [key, group]));
      const groupOfCell = this.#cells.map((cell) => groupsByKey.get(cell[kind])!);
      const members = keys.map((): number[] => []);
      for (let job = 0; job < this.#count; job++) {
        members[groupOfCell[this.#jobs[FIELD_COUNT * job + CELL]!]!]!.push(job);
      }
      const groups = keys.map((key, at) =>
        this.#figuresOf(kind, key, Int32Array.from(members[at]!))
      );
      return kind === "size" ? groups : groups.sort((a, b) => b.cpuSeconds - a.cpuSeconds);
    });
  }

  #figuresOf(kind: GroupFigures["kind"], key: Cell[keyof Cell], jobs: Int32Array): GroupFigures {
    const sumOf = (field: number) => this.#column(jobs, field).reduce((sum, it) => sum + it, 0);
    return {
      kind,
      name: typeof key === "number" ? describeSize(key) : key ?? "none",
      jobs: jobs.length,
      waitSeconds: statisticsOf(this.#column(jobs, WAIT))!,
      meanBoundedSlowdown: sumOf(SLOWDOWN) / jobs.length,
      cpuSeconds: sumOf(CPU_SECONDS),
      logWaitSeconds: statisticsOf(this.#column(this.#withLogWait(jobs), LOG_WAIT)),
    };
  }

  #withLogWait(jobs: Int32Array): Int32Array {
    return jobs.filter((job) => this.#jobs[FIELD_COUNT * job + LOG_WAIT]! >= 0);
  }

  #column(jobs: Int32Array, field: number): Float64Array {
    const values = new Float64Array(jobs.length), all = this.#jobs;
    for (let at = 0; at < jobs.length; at++) values[at] = all[FIELD_COUNT * jobs[at]! + field]!;
    return values;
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

  #cellOf(record: JobRecord, cpus: number): number {
    const { submission } = record.job, cells = this.#cells;
    const account = submission?.account, qos = submission?.qos, names = submission?.partition;
    const partition = names?.includes(",") ? this.#partitionOf(names, record) : names;
    const size = 32 - Math.clz32(cpus - 1);
    const known = this.#cellsByAccount.getOrInsertComputed(account, () => []);
    for (const index of known) {
      const cell = cells[index]!;
      if (cell.size === size && cell.partition === partition && cell.qos === qos) return index;
    }
    known.push(cells.length);
    return cells.push({ partition, qos, account, size }) - 1;
  }
}

/** With a unit, so that no spreadsheet takes `3-4` for a date. */
function describeSize(power: number): string {
  const most = 2 ** power;
  return power === 0 ? "1 CPU" : `${power === 1 ? "" : `${most / 2 + 1} to `}${most} CPUs`;
}

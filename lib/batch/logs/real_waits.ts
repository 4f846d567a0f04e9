/** The waits that a log's jobs had on the real machine. */

import { Table } from "../output/table.ts";
import type { JobSpec, Workload } from "../workload/model.ts";
import type { SiteLog } from "./site_log.ts";

export interface MeanWait {
  readonly seconds: number;
  /** Of jobs. */
  readonly count: number;
}

export class RealWaits {
  /** Of the jobs whose wait is known. */
  count = 0;
  readonly #unstartedJobs = new Set<JobSpec>();
  /** In the order of the workload's jobs, and negative where unknown. */
  readonly #secondsByWorkload = new Map<Workload, Float64Array>();

  /** `namesWorkloads` is for a run with several, whose jobs may have the same ids. */
  constructor(private readonly namesWorkloads: boolean) {}

  add(workload: Workload, { rows }: SiteLog): void {
    const waits = new Float64Array(rows.length);
    for (let at = 0; at < rows.length; at++) {
      waits[at] = rows[at]!.waitSeconds;
      if (waits[at]! >= 0) this.count++;
    }
    this.#secondsByWorkload.set(workload, waits);
  }

  /** For a job that never ran in the simulation, so that both mean waits are over the same jobs. */
  leaveOut(job: JobSpec): void {
    this.#unstartedJobs.add(job);
  }

  /** Over the jobs that ran and whose wait is known, if there are any. */
  mean(): MeanWait | undefined {
    let sumSeconds = 0, count = 0;
    for (const [{ jobs }, waits] of this.#secondsByWorkload) {
      for (let at = 0; at < waits.length; at++) {
        if (waits[at]! < 0 || this.#unstartedJobs.has(jobs[at]!)) continue;
        sumSeconds += waits[at]!;
        count++;
      }
    }
    return count > 0 ? { seconds: sumSeconds / count, count } : undefined;
  }

  write(path: string): void {
    const { namesWorkloads } = this;
    const table = new Table(
      path,
      `job_id,log_waiting_time${namesWorkloads ? ",workload_name" : ""}`,
    );
    try {
      for (const [{ jobs, name }, waits] of this.#secondsByWorkload) {
        for (let at = 0; at < jobs.length; at++) {
          if (waits[at]! < 0) continue;
          table.text(jobs[at]!.shortId);
          table.real(waits[at]!);
          if (namesWorkloads) table.text(name);
          table.endRow();
        }
      }
    } finally {
      table.close();
    }
  }
}

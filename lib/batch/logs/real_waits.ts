/** The waits that a log's jobs had on the real machine. */

import { Table } from "../output/table.ts";
import type { Workload } from "../workload/model.ts";
import type { SiteLog } from "./site_log.ts";

export class RealWaits {
  /** Of the jobs whose wait is known. */
  count = 0;
  #sumSeconds = 0;
  /** In the order of the workload's jobs, and negative where unknown. */
  readonly #secondsByWorkload = new Map<Workload, Float64Array>();

  /** `namesWorkloads` is for a run with several, whose jobs may have the same ids. */
  constructor(private readonly namesWorkloads: boolean) {}

  get meanSeconds(): number {
    return this.#sumSeconds / this.count;
  }

  add(workload: Workload, { rows }: SiteLog): void {
    const waits = new Float64Array(rows.length);
    for (let at = 0; at < rows.length; at++) {
      const seconds = waits[at] = rows[at]!.waitSeconds;
      if (seconds < 0) continue;
      this.count++;
      this.#sumSeconds += seconds;
    }
    this.#secondsByWorkload.set(workload, waits);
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
          table.word(jobs[at]!.shortId);
          table.real(waits[at]!);
          if (namesWorkloads) table.word(name);
          table.endRow();
        }
      }
    } finally {
      table.close();
    }
  }
}

/** What the backfilling policies share. */

import type { IdSet } from "../../../base/id_set.ts";
import type { Cluster, Job } from "../api.ts";
import { type ExactDate, isBefore } from "./exact_date.ts";
import type { JobQueue, Waiting } from "./queue.ts";
import { isTooLarge } from "./simple.ts";

/** Queues a job, or rejects it if no plan can hold it. */
export function admit(
  cluster: Cluster,
  queue: JobQueue,
  job: Job,
  date: number,
): Waiting | undefined {
  if (!isTooLarge(cluster, job) && job.walltime < Infinity) return queue.add(job, date);
  cluster.reject(job);
}

interface Holding extends ExactDate {
  readonly hosts: IdSet;
}

/** The running jobs, by the end of their walltime. */
export class Holdings {
  readonly byEnd: Holding[] = [];
  /** In the same order. The engine searches a plain array faster than it hashes an object. */
  readonly #jobs: Job[] = [];

  add(job: Job, hosts: IdSet, { high, low }: ExactDate): void {
    const { byEnd } = this, jobs = this.#jobs, holding = { high, low, hosts };
    let position = byEnd.length;
    for (; position > 0 && isBefore(holding, byEnd[position - 1]!); position--) {
      byEnd[position] = byEnd[position - 1]!;
      jobs[position] = jobs[position - 1]!;
    }
    byEnd[position] = holding;
    jobs[position] = job;
  }

  remove(job: Job): void {
    const position = this.#jobs.indexOf(job);
    this.#jobs.splice(position, 1);
    this.byEnd.splice(position, 1);
  }
}

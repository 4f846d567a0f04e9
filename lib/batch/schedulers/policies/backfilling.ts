/** What the backfilling policies share. */

import type { IdSet } from "../../../base/mod.ts";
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
  readonly job: Job;
  readonly hosts: IdSet;
  next: Holding | undefined;
}

/** The running jobs, by the end of their walltime. Walking a list costs less than shifting an array. */
export class Holdings {
  first: Holding | undefined;

  add(job: Job, hosts: IdSet, { high, low }: ExactDate): void {
    const holding: Holding = { high, low, job, hosts, next: undefined };
    let previous: Holding | undefined, next = this.first;
    for (; next && isBefore(next, holding); next = next.next) previous = next;
    holding.next = next;
    if (previous) previous.next = holding;
    else this.first = holding;
  }

  remove(job: Job): void {
    let previous: Holding | undefined, holding = this.first!;
    for (; holding.job !== job; holding = holding.next!) previous = holding;
    if (previous) previous.next = holding.next;
    else this.first = holding.next;
  }
}

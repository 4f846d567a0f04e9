/** What the backfilling policies share. */

import { grown, type IdSet } from "../../../base/mod.ts";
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

/** The running jobs, by the end of their walltime. Each has a slot, and only slots are shifted. */
export class Holdings {
  count = 0;
  private readonly bySlot: Holding[] = [];
  private readonly jobsBySlot: (Job | undefined)[] = [];
  /** The slots in use, in their order, and then the others. */
  private slots = new Int32Array(0);

  at(position: number): Holding {
    return this.bySlot[this.slots[position]!]!;
  }

  add(job: Job, hosts: IdSet, { high, low }: ExactDate): void {
    const { count } = this, holding: Holding = { high, low, hosts };
    if (count === this.slots.length) this.slots = grown(this.slots, 2 * count + 64);
    let position = 0;
    for (let end = count; position < end;) {
      const middle = (position + end) >> 1;
      if (isBefore(this.at(middle), holding)) position = middle + 1;
      else end = middle;
    }
    const { slots } = this, slot = count < this.bySlot.length ? slots[count]! : count;
    for (let later = this.count++; later > position; later--) slots[later] = slots[later - 1]!;
    slots[position] = slot;
    this.bySlot[slot] = holding;
    this.jobsBySlot[slot] = job;
  }

  remove(job: Job): void {
    const { slots } = this, slot = this.jobsBySlot.indexOf(job), last = --this.count;
    let position = 0;
    while (slots[position] !== slot) position++;
    for (; position < last; position++) slots[position] = slots[position + 1]!;
    slots[last] = slot;
    this.jobsBySlot[slot] = undefined;
  }
}

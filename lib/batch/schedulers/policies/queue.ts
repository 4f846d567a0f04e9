/** The jobs that wait, in a list that a job leaves from anywhere at no cost. */

import type { Job } from "../api.ts";

export interface Waiting {
  readonly job: Job;
  readonly hostCount: number;
  /** Its walltime as the policy plans it. */
  readonly seconds: number;
  /** Its place in the order: the least comes first. */
  readonly rank: number;
  isQueued: boolean;
  previous: Waiting | undefined;
  next: Waiting | undefined;
}

type Rank = (job: Job, arrivalDate: number) => number;

/** batsched takes the time waited as a job's slowdown, so its two slowdown orders are `fcfs`. */
export const QUEUE_ORDERS = {
  fcfs: (_job, arrivalDate) => arrivalDate,
  lcfs: (_job, arrivalDate) => -arrivalDate,
  desc_bounded_slowdown: (_job, arrivalDate) => arrivalDate,
  desc_slowdown: (_job, arrivalDate) => arrivalDate,
  asc_size: (job) => job.hostCount,
  desc_size: (job) => -job.hostCount,
  asc_walltime: (job) => job.walltime,
  desc_walltime: (job) => -job.walltime,
} satisfies Record<string, Rank>;

export type QueueOrder = keyof typeof QUEUE_ORDERS;

/** A shorter walltime is rounded to 0, and a reservation cannot be empty. */
const LEAST_SECONDS = 1e-6;

export class JobQueue {
  first: Waiting | undefined;
  #last: Waiting | undefined;
  /** No job asks for fewer hosts. Until the next whole pass, all may ask for more. */
  #leastHostCount = Infinity;
  readonly #rank: Rank;
  readonly #marginSeconds: number;
  readonly #keepsArrivalOrder: boolean;

  /** Ties go by id as text, or under `fcfs` as `fcfsTies` says. */
  constructor(
    { order, marginSeconds }: { order: QueueOrder; marginSeconds: number },
    fcfsTies: "by id" | "by arrival",
  ) {
    this.#rank = QUEUE_ORDERS[order];
    this.#marginSeconds = marginSeconds;
    this.#keepsArrivalOrder = order === "fcfs" && fcfsTies === "by arrival";
  }

  add(job: Job, arrivalDate: number): Waiting {
    const rank = this.#rank(job, arrivalDate), { hostCount } = job;
    let previous = this.#last;
    if (!this.#keepsArrivalOrder) {
      if (this.first && rank < this.first.rank) previous = undefined;
      while (
        previous && (previous.rank > rank || (previous.rank === rank && previous.job.id > job.id))
      ) previous = previous.previous;
    }
    const next = previous ? previous.next : this.first;
    const seconds = Math.max(job.walltime, LEAST_SECONDS) + this.#marginSeconds;
    const waiting = { job, hostCount, seconds, rank, isQueued: true, previous, next };
    if (previous) previous.next = waiting;
    else this.first = waiting;
    if (next) next.previous = waiting;
    else this.#last = waiting;
    this.#leastHostCount = Math.min(this.#leastHostCount, hostCount);
    return waiting;
  }

  /** Its `next` stays, so that a pass over the queue can go on from it. */
  remove(waiting: Waiting): void {
    const { previous, next } = waiting;
    if (previous) previous.next = next;
    else this.first = next;
    if (next) next.previous = previous;
    else this.#last = previous;
    waiting.isQueued = false;
  }

  /**
   * Goes through the queue, and offers each job that is no larger than the hosts left. `take`
   * removes it and returns true, or leaves it. Stops once no job can fit.
   */
  fill(hostsLeft: number, take: (waiting: Waiting) => boolean): void {
    let least = Infinity;
    for (let waiting = this.first; waiting; waiting = waiting.next) {
      if (hostsLeft < this.#leastHostCount) return;
      const { hostCount } = waiting;
      if (hostCount <= hostsLeft && take(waiting)) hostsLeft -= hostCount;
      else if (hostCount < least) least = hostCount;
    }
    this.#leastHostCount = least;
  }
}

/** The jobs that wait, in a list that a job leaves from anywhere at no cost. */

import { boundedSlowdown } from "../../../base/mod.ts";
import type { Job } from "../api.ts";

export interface Waiting {
  readonly job: Job;
  readonly hostCount: number;
  /** Its walltime as the policy plans it. */
  readonly seconds: number;
  /** Its place in the order: the least comes first. */
  readonly rank: number;
  /** Under an order by slowdown, what it was at the last `reorder`. It comes before the rank. */
  slowdown: number;
  isQueued: boolean;
  previous: Waiting | undefined;
  next: Waiting | undefined;
}

type Rank = (job: Job, arrivalDate: number) => number;

/** Under the two orders by slowdown, the rank only breaks ties. */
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

type Slowdown = (turnaroundSeconds: number, runSeconds: number) => number;

/** The orders that change as time passes. A job counts as starting now and using its walltime. */
export const SLOWDOWNS: Partial<Record<QueueOrder, Slowdown>> = {
  desc_slowdown: (turnaroundSeconds, runSeconds) => turnaroundSeconds / runSeconds,
  desc_bounded_slowdown: boundedSlowdown,
};

/** A shorter walltime is rounded to 0, and a reservation cannot be empty. */
const LEAST_SECONDS = 1e-6;
/** Longer walltimes could add up to a date that is not a number. */
const MOST_SECONDS = 1e300;

export class JobQueue {
  first: Waiting | undefined = undefined;
  private last: Waiting | undefined = undefined;
  /** No job asks for fewer hosts. Until the next whole pass, all may ask for more. */
  private leastHostCount = Infinity;
  private readonly rank: Rank;
  private readonly slowdown: Slowdown | undefined;
  private readonly marginSeconds: number;
  private readonly keepsArrivalOrder: boolean;
  private readonly tiesById: boolean;

  /** Ties go by id as text, or under `fcfs` as `fcfsTies` says. Shuffled ones go by arrival. */
  constructor(
    { order, marginSeconds, isShuffled }: {
      order: QueueOrder;
      marginSeconds: number;
      isShuffled?: boolean;
    },
    fcfsTies: "by id" | "by arrival",
  ) {
    this.rank = QUEUE_ORDERS[order];
    this.slowdown = SLOWDOWNS[order];
    this.marginSeconds = marginSeconds;
    this.keepsArrivalOrder = order === "fcfs" && fcfsTies === "by arrival";
    this.tiesById = !isShuffled;
  }

  /** As in batsched, a job arrives at the date of its request, whatever that of its event. */
  add(job: Job, arrivalDate: number): Waiting {
    const rank = this.rank(job, arrivalDate), { hostCount } = job;
    let previous = this.last;
    if (!this.keepsArrivalOrder) {
      if (this.first && rank < this.first.rank) previous = undefined;
      while (
        previous &&
        (previous.rank > rank ||
          (previous.rank === rank && this.tiesById && previous.job.id > job.id))
      ) previous = previous.previous;
    }
    const next = previous ? previous.next : this.first;
    const seconds = Math.min(Math.max(job.walltime, LEAST_SECONDS), MOST_SECONDS) +
      this.marginSeconds;
    const waiting = { job, hostCount, seconds, rank, slowdown: 0, isQueued: true, previous, next };
    if (previous) previous.next = waiting;
    else this.first = waiting;
    if (next) next.previous = waiting;
    else this.last = waiting;
    this.leastHostCount = Math.min(this.leastHostCount, hostCount);
    return waiting;
  }

  /** Brings an order that changes with time up to date. A policy calls it before it decides. */
  reorder(now: number): void {
    if (this.slowdown !== undefined) this.sortBy(this.slowdown, now);
  }

  private sortBy(slowdownOf: Slowdown, now: number): void {
    const all: Waiting[] = [];
    for (let waiting = this.first; waiting; waiting = waiting.next) {
      const { job, seconds } = waiting;
      waiting.slowdown = slowdownOf(now - job.submitDate + seconds, seconds);
      all.push(waiting);
    }
    all.sort((one, other) =>
      other.slowdown - one.slowdown || one.rank - other.rank ||
      (this.tiesById ? (one.job.id < other.job.id ? -1 : 1) : 0)
    );
    all.forEach((waiting, at) => {
      waiting.previous = all[at - 1];
      waiting.next = all[at + 1];
    });
    this.first = all[0];
    this.last = all.at(-1);
  }

  /** Its `next` stays, so that a pass over the queue can go on from it. */
  remove(waiting: Waiting): void {
    const { previous, next } = waiting;
    if (previous) previous.next = next;
    else this.first = next;
    if (next) next.previous = previous;
    else this.last = previous;
    waiting.isQueued = false;
  }

  /**
   * Goes through the queue, and offers each job that is no larger than the hosts left. `take`
   * removes it and returns true, or leaves it. Stops once no job can fit.
   */
  fill(hostsLeft: number, take: (waiting: Waiting) => boolean): void {
    let least = Infinity;
    for (let waiting = this.first; waiting; waiting = waiting.next) {
      if (hostsLeft < this.leastHostCount) return;
      const { hostCount } = waiting;
      if (hostCount <= hostsLeft && take(waiting)) hostsLeft -= hostCount;
      else if (hostCount < least) least = hostCount;
    }
    this.leastHostCount = least;
  }
}

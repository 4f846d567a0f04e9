/** Conservative backfilling: every waiting job holds a reservation of particular hosts. */

import type { Cluster, Job, Scheduler } from "../api.ts";
import { admit } from "./backfilling.ts";
import { type ExactDate, exactly, isBefore } from "./exact_date.ts";
import type { Settings } from "./options.ts";
import { FreeProfile, type Reservation } from "./profile.ts";
import { JobQueue, type Waiting } from "./queue.ts";

export function conservative(cluster: Cluster, settings: Settings): Scheduler {
  const queue = new JobQueue(settings, "by id");
  const profile = new FreeProfile(cluster.computeHosts.size);
  const reservations = new Map<Job, Reservation>();
  let arrivals: Waiting[] = [], hasCompletion = false;

  function lift(job: Job): void {
    const reservation = reservations.get(job);
    if (reservation) profile.release(reservation);
  }

  function place(waiting: Waiting, now: ExactDate): void {
    const { job, hostCount, seconds } = waiting;
    const reservation = profile.find(hostCount, seconds, cluster.vacantHosts);
    profile.reserve(reservation);
    reservations.set(job, reservation);
    // A job holds its hosts until its completion is heard of, which may be after its walltime.
    if (isBefore(now, reservation.start) || !reservation.hosts.isSubsetOf(cluster.vacantHosts)) {
      return;
    }
    queue.remove(waiting);
    cluster.start(job, reservation.hosts);
  }

  /**
   * After such a late completion, the jobs that were due no longer fit before those that follow
   * them, and would lose their turn. So the whole plan moves, keeping its order.
   */
  function catchUp(now: ExactDate): void {
    const planned: [Waiting, ExactDate][] = [];
    for (let waiting = queue.first; waiting; waiting = waiting.next) {
      const reservation = reservations.get(waiting.job);
      if (reservation) planned.push([waiting, reservation.start]);
    }
    if (!planned.some(([, start]) => isBefore(start, now))) return;
    planned.sort(([, one], [, other]) => one.high - other.high || one.low - other.low);
    for (const [{ job }] of planned) lift(job);
    for (const [waiting] of planned) place(waiting, now);
  }

  return {
    onSubmitted(job, date) {
      const waiting = admit(cluster, queue, job, date);
      if (waiting) arrivals.push(waiting);
    },
    onCompleted(job) {
      lift(job);
      reservations.delete(job);
      hasCompletion = true;
    },
    decide() {
      const now = exactly(cluster.now);
      profile.advance(now);
      if (hasCompletion) {
        catchUp(now);
        for (let waiting = queue.first; waiting; waiting = waiting.next) {
          lift(waiting.job);
          place(waiting, now);
        }
      } else for (const waiting of arrivals) place(waiting, now);
      hasCompletion = false;
      arrivals = [];
    },
  };
}

/** Conservative backfilling: every waiting job holds a reservation of particular hosts. */

import type { Cluster, Job, Scheduler } from "../api.ts";
import { admit } from "./backfilling.ts";
import { compareDates, type ExactDate, exactly, isBefore } from "./exact_date.ts";
import type { PolicySettings } from "./options.ts";
import { FreeProfile, type Reservation } from "./profile.ts";
import { JobQueue, type Waiting } from "./queue.ts";
import { usableHosts } from "./simple.ts";

export function conservative(cluster: Cluster, settings: PolicySettings): Scheduler {
  const queue = new JobQueue(settings, "by id");
  let usable = usableHosts(cluster), profile = new FreeProfile(usable, exactly(0));
  const reservations = new Map<Job, Reservation>();
  let arrivals: Waiting[] = [], hasCompletion = false, haveHostsChanged = false;

  function lift(job: Job): void {
    const reservation = reservations.get(job);
    if (reservation) profile.release(reservation);
    reservations.delete(job);
  }

  function place(waiting: Waiting, now: ExactDate): void {
    const { job, hostCount } = waiting;
    // Nobody knows when enough hosts will be back, so the job has no place in the plan until then.
    if (hostCount > usable.size) return;
    const held = reservations.get(job);
    const reservation = profile.place(waiting, cluster.vacantHosts, held);
    if (reservation !== held) reservations.set(job, reservation);
    // A job holds its hosts until its completion is heard of, which may be after its walltime.
    if (isBefore(now, reservation.start) || !reservation.hosts.isSubsetOf(cluster.vacantHosts)) {
      return;
    }
    queue.remove(waiting);
    cluster.start(job, reservation.hosts);
  }

  /** The waiting jobs that have a reservation. */
  function planned(): [Waiting, ExactDate][] {
    const starts: [Waiting, ExactDate][] = [];
    for (let waiting = queue.first; waiting; waiting = waiting.next) {
      const reservation = reservations.get(waiting.job);
      if (reservation) starts.push([waiting, reservation.start]);
    }
    return starts;
  }

  function isAnyJobLate(now: ExactDate): boolean {
    for (let waiting = queue.first; waiting; waiting = waiting.next) {
      const reservation = reservations.get(waiting.job);
      if (reservation && isBefore(reservation.start, now)) return true;
    }
    return false;
  }

  function placeInTurn(starts: [Waiting, ExactDate][], now: ExactDate): void {
    starts.sort(([, one], [, other]) => compareDates(one, other));
    for (const [waiting] of starts) place(waiting, now);
  }

  /**
   * After such a late completion, the jobs that were due no longer fit before those that follow
   * them, and would lose their turn. So the whole plan moves, keeping its order.
   */
  function catchUp(now: ExactDate): void {
    if (!isAnyJobLate(now)) return;
    const starts = planned();
    for (const [{ job }] of starts) lift(job);
    placeInTurn(starts, now);
  }

  /** Makes the plan anew on the hosts that are usable now, keeping its order. */
  function replan(now: ExactDate): void {
    const starts = planned();
    for (const [{ job }] of starts) reservations.delete(job);
    usable = usableHosts(cluster);
    profile = new FreeProfile(usable, now);
    for (const [job, { end }] of reservations) {
      if (!isBefore(now, end)) reservations.delete(job);
      else reservations.set(job, profile.reserveUntil(end, job.hosts.intersection(usable)));
    }
    placeInTurn(starts, now);
  }

  const noteChange = () => void (haveHostsChanged = true);
  return {
    onSubmitted(job) {
      const waiting = admit(cluster, queue, job, cluster.now);
      if (waiting) arrivals.push(waiting);
    },
    onCompleted(job) {
      lift(job);
      hasCompletion = true;
    },
    onAvailable: noteChange,
    onUnavailable: noteChange,
    decide() {
      queue.reorder(cluster.now);
      const now = exactly(cluster.now);
      profile.advance(now);
      if (hasCompletion || haveHostsChanged) {
        if (haveHostsChanged) replan(now);
        else catchUp(now);
        for (let waiting = queue.first; waiting; waiting = waiting.next) place(waiting, now);
      } else for (const waiting of arrivals) place(waiting, now);
      hasCompletion = haveHostsChanged = false;
      arrivals = [];
    },
  };
}

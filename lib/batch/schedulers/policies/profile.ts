/**
 * Which hosts are free from now on, as the gaps between reservations. A job can only go into gaps
 * as long as itself, and a tight plan has few of those, however many jobs and hosts it holds.
 */

import { IdSet } from "../../../base/mod.ts";
import { after, type ExactDate, isBefore } from "./exact_date.ts";
import { type Gap, type Instant, Timeline } from "./timeline.ts";

export interface Reservation {
  readonly start: Instant;
  readonly end: Instant;
  readonly hosts: IdSet;
}

interface Request {
  readonly hostCount: number;
  readonly seconds: number;
}

export class FreeProfile {
  readonly #timeline = new Timeline();
  #present: Instant;

  constructor(hosts: IdSet, now: ExactDate) {
    this.#present = this.#timeline.take(now);
    this.#timeline.addGap(this.#present, this.#timeline.never, hosts);
  }

  /** Forgets the past. */
  advance(now: ExactDate): void {
    if (!isBefore(this.#present, now)) return;
    const timeline = this.#timeline, present = this.#present = timeline.take(now);
    for (let past = timeline.first; past !== present; past = timeline.first) {
      while (past.opening.length > 0) {
        const gap = past.opening.at(-1)!, { end, hosts } = gap;
        timeline.removeGap(gap);
        if (isBefore(present, end)) timeline.addGap(present, end, hosts);
      }
      timeline.remove(past);
    }
  }

  /**
   * Reserves the earliest date from which enough hosts stay free, and the lowest such hosts. At the
   * present date, `preferred` hosts are chosen if there are enough of them. What the job has `held`
   * so far counts as free, and is given up unless it is the answer.
   */
  place(request: Request, preferred: IdSet, held?: Reservation): Reservation {
    if (held && !isBefore(this.#present, held.start)) {
      this.release(held);
      return this.place(request, preferred);
    }
    const { hostCount, seconds } = request, timeline = this.#timeline;
    const gaps = timeline.longGaps(seconds, held ? held.start : timeline.never);
    const offers = held ? withoutReservation(gaps, held) : gaps;
    const start = earliestStart(offers, request, held ? held.start : timeline.never);
    if (start === held?.start) return this.#moveToLowerHosts(held, gaps);

    const end = timeline.take(after(start, seconds));
    const free = covering(offers, start, end);
    let hosts = IdSet.EMPTY;
    if (start === this.#present) {
      for (const gap of free) hosts = hosts.union(gap.hosts.intersection(preferred));
    }
    hosts = hosts.size >= hostCount
      ? hosts.lowest(hostCount)
      : lowest(hostCount, IdSet.EMPTY, free);
    const reservation = { start: timeline.keep(start), end, hosts };
    if (held) this.release(held);
    this.#occupy(reservation, held ? timeline.longGaps(seconds, start) : free);
    return reservation;
  }

  /** Reserves free hosts from now until a later date. */
  reserveUntil(date: ExactDate, hosts: IdSet): Reservation {
    const start = this.#timeline.keep(this.#present), end = this.#timeline.take(date);
    const reservation = { start, end, hosts };
    this.#occupy(reservation, start.opening);
    return reservation;
  }

  release({ start, end, hosts }: Reservation): void {
    const present = this.#present, isAhead = isBefore(present, start);
    if (!isBefore(present, end)) return;
    this.#vacate(isAhead ? start : present, end, hosts);
    if (isAhead) this.#timeline.drop(start);
    this.#timeline.drop(end);
  }

  #moveToLowerHosts(held: Reservation, gaps: Gap[]): Reservation {
    if (gaps.length === 0) return held;
    const { start, end } = held, free = covering(gaps, start, end);
    const hosts = lowest(held.hosts.size, held.hosts, free);
    if (hosts === held.hosts) return held;
    this.#occupy({ start, end, hosts: hosts.difference(held.hosts) }, free);
    this.#vacate(start, end, held.hosts.difference(hosts));
    return { start, end, hosts };
  }

  /** Cuts a reservation out of the gaps that it lies in, which must be among `gaps`. */
  #occupy({ start, end, hosts }: Reservation, gaps: Gap[]): void {
    const timeline = this.#timeline;
    this.#takeHosts(covering(gaps, start, end), hosts, (gap, taken) => {
      timeline.addGap(gap.start, start, taken);
      timeline.addGap(end, gap.end, taken);
    });
  }

  /** Makes a gap, joined on each host to the one before it and the one after it. */
  #vacate(start: Instant, end: Instant, hosts: IdSet): void {
    const timeline = this.#timeline;
    const openAt = (from: Instant, freed: IdSet) => {
      const join = (next: Gap, taken: IdSet) => timeline.addGap(from, next.end, taken);
      timeline.addGap(from, end, this.#takeHosts(end.opening, freed, join));
    };
    openAt(start, this.#takeHosts(start.closing, hosts, (gap, taken) => openAt(gap.start, taken)));
  }

  /** Takes `hosts` out of `gaps`, tells `use` what each gave, and returns those that none had. */
  #takeHosts(gaps: Gap[], hosts: IdSet, use: (gap: Gap, taken: IdSet) => void): IdSet {
    let rest = hosts;
    for (let at = gaps.length - 1; at >= 0 && rest.size > 0; at--) {
      const gap = gaps[at]!;
      if (gap.hosts.isDisjointFrom(rest)) continue;
      const taken = this.#timeline.shrinkGap(gap, rest);
      rest = taken.size === rest.size ? IdSet.EMPTY : rest.difference(taken);
      use(gap, taken);
    }
    return rest;
  }
}

/**
 * The long `gaps` as they would be without `held`, for a start before its own. A gap that it closes,
 * however short, then lasts long enough on the hosts that they share.
 */
function withoutReservation(gaps: Gap[], held: Reservation): Gap[] {
  let offers = gaps;
  for (const gap of held.start.closing) {
    const { start, end, hosts } = gap;
    if (hosts.isDisjointFrom(held.hosts)) continue;
    if (offers === gaps) offers = gaps.slice();
    const others = hosts.difference(held.hosts), listed = offers.indexOf(gap);
    if (listed >= 0) offers[listed] = { start, end, hosts: others };
    insertInOrder(offers, { start, end: held.end, hosts: hosts.difference(others) });
  }
  return offers;
}

function insertInOrder(gaps: Gap[], gap: Gap): void {
  let at = gaps.length;
  for (; at > 0 && isBefore(gap.start, gaps[at - 1]!.start); at--) gaps[at] = gaps[at - 1]!;
  gaps[at] = gap;
}

/** The first date at which `gaps`, in the order of their starts, can hold a job, or else `latest`. */
function earliestStart(gaps: Gap[], { hostCount, seconds }: Request, latest: Instant): Instant {
  // The count includes gaps that have closed since, so it is redone when it seems enough.
  for (let opened = 0, count = 0; opened < gaps.length;) {
    const { start, hosts } = gaps[opened++]!;
    if (start === latest) break;
    if ((count += hosts.size) < hostCount) continue;
    const end = after(start, seconds);
    count = 0;
    for (let at = 0; at < opened; at++) {
      if (!isBefore(gaps[at]!.end, end)) count += gaps[at]!.hosts.size;
    }
    if (count >= hostCount) return start;
  }
  return latest;
}

function covering(gaps: Gap[], start: Instant, end: Instant): Gap[] {
  return gaps.filter((gap) => !isBefore(gap.end, end) && !isBefore(start, gap.start));
}

/** The `count` lowest of `hosts` and those of `gaps`. It is `hosts` itself if no gap betters it. */
function lowest(count: number, hosts: IdSet, gaps: Gap[]): IdSet {
  let best = hosts;
  for (const gap of gaps) {
    if (best.size < count || gap.hosts.first! < best.last!) {
      best = best.union(gap.hosts.lowest(count)).lowest(count);
    }
  }
  return best;
}

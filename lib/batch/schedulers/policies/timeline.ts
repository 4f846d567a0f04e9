/** The dates at which a plan changes, and the gaps that lie between its reservations. */

import type { IdSet } from "../../../base/mod.ts";
import { type ExactDate, isBefore } from "./exact_date.ts";

/** The hosts that are free from `start` to `end`, and neither just before nor just after. */
export interface Gap {
  readonly start: Instant;
  readonly end: Instant;
  hosts: IdSet;
}

/** A timeline has one for each date in use, so equal dates are the same object. */
export interface Instant extends ExactDate {
  readonly opening: Gap[];
  readonly closing: Gap[];
  /** No gap that opens here is longer. */
  longestSeconds: number;
  userCount: number;
  page: Page;
}

/** Consecutive instants, which a search for long gaps can pass over at once. */
interface Page {
  readonly instants: Instant[];
  /** No gap that opens in it is longer. A search that finds none so long lowers it. */
  longestSeconds: number;
}

const PAGE_SIZE = 32;
/** Lengths are rounded, so they are stretched by this share of their end to stay upper bounds. */
const ROUNDING = 2 ** -49;

export class Timeline {
  /** The end of the gaps that have none. It is the last instant, and lists no closing gaps. */
  readonly never: Instant;
  /** None is empty. */
  readonly #pages: Page[];

  constructor() {
    const page: Page = { instants: [], longestSeconds: 0 };
    this.never = this.keep(newInstant({ high: Infinity, low: 0 }, page));
    page.instants.push(this.never);
    this.#pages = [page];
  }

  get first(): Instant {
    return this.#pages[0]!.instants[0]!;
  }

  /** The instant of `date`, which stays until each who took it has dropped it. */
  take(date: ExactDate): Instant {
    const pages = this.#pages;
    let low = 0, high = pages.length - 1;
    while (low < high) {
      const middle = (low + high) >> 1, { instants } = pages[middle]!;
      if (isBefore(instants[instants.length - 1]!, date)) low = middle + 1;
      else high = middle;
    }
    const page = pages[low]!, { instants } = page;
    let at = 0;
    while (isBefore(instants[at]!, date)) at++;
    if (isBefore(date, instants[at]!)) instants.splice(at, 0, newInstant(date, page));
    const instant = this.keep(instants[at]!);
    if (instants.length > PAGE_SIZE) pages.splice(low + 1, 0, splitOff(page));
    return instant;
  }

  /** Takes an instant that is already in use. */
  keep(instant: Instant): Instant {
    instant.userCount++;
    return instant;
  }

  drop(instant: Instant): void {
    if (--instant.userCount === 0) this.remove(instant);
  }

  /** No gap may open or close at it any more. */
  remove(instant: Instant): void {
    const { page } = instant, { instants } = page;
    instants.splice(instants.indexOf(instant), 1);
    if (instants.length === 0) this.#pages.splice(this.#pages.indexOf(page), 1);
  }

  addGap(start: Instant, end: Instant, hosts: IdSet): void {
    if (start === end || hosts.size === 0) return;
    for (const gap of start.opening) {
      if (gap.end !== end) continue;
      gap.hosts = gap.hosts.union(hosts);
      return;
    }
    const gap = { start, end, hosts }, seconds = longestSecondsOf(gap);
    start.opening.push(gap);
    if (end !== this.never) end.closing.push(gap);
    if (seconds > start.longestSeconds) start.longestSeconds = seconds;
    if (seconds > start.page.longestSeconds) start.page.longestSeconds = seconds;
  }

  /** Takes `hosts` out of a gap, and returns those that it had. */
  shrinkGap(gap: Gap, hosts: IdSet): IdSet {
    const had = gap.hosts, left = had.difference(hosts);
    if (left.size > 0) gap.hosts = left;
    else this.removeGap(gap);
    return had.size - left.size === hosts.size ? hosts : had.difference(left);
  }

  removeGap(gap: Gap): void {
    const { start, end } = gap;
    removeFrom(start.opening, gap);
    if (end !== this.never) removeFrom(end.closing, gap);
    let longest = 0;
    for (const other of start.opening) longest = Math.max(longest, longestSecondsOf(other));
    start.longestSeconds = longest;
  }

  /** The gaps that open by `latest` and may last `seconds`, in the order of their starts. */
  longGaps(seconds: number, latest: Instant): Gap[] {
    const gaps: Gap[] = [];
    for (const page of this.#pages) {
      if (page.longestSeconds >= seconds) {
        let longest = 0;
        for (const instant of page.instants) {
          if (instant.longestSeconds > longest) longest = instant.longestSeconds;
          if (instant.longestSeconds >= seconds) {
            for (const gap of instant.opening) if (longestSecondsOf(gap) >= seconds) gaps.push(gap);
          }
          if (instant === latest) return gaps;
        }
        page.longestSeconds = longest;
      }
      if (page === latest.page) break;
    }
    return gaps;
  }
}

function newInstant({ high, low }: ExactDate, page: Page): Instant {
  return { high, low, opening: [], closing: [], longestSeconds: 0, userCount: 0, page };
}

/** Moves the later half of a page to a new one. */
function splitOff({ instants, longestSeconds }: Page): Page {
  const page = { instants: instants.splice(PAGE_SIZE / 2), longestSeconds };
  for (const instant of page.instants) instant.page = page;
  return page;
}

function longestSecondsOf({ start, end }: Gap): number {
  return end.high - start.high + end.high * ROUNDING;
}

/** The last gap takes its place, so a loop that removes gaps must go backwards. */
function removeFrom(gaps: Gap[], gap: Gap): void {
  const last = gaps.pop()!;
  if (last !== gap) gaps[gaps.indexOf(gap)] = last;
}

import type { Gap } from "./gap.ts";

/**
 * The gaps of a plan in the order of their starts. Most searches end early, so the list is only
 * written out as far as one has gone.
 */
export class GapList {
  /** All that begin by `#writtenUntil`. One that is used up may stay, with no length. */
  readonly written: Gap[] = [];
  #writtenUntil: number;
  /** Those that were added and begin after that. */
  readonly #later: Gap[] = [];
  readonly #source: GapSource | undefined;

  constructor(now: number, source?: GapSource) {
    this.#writtenUntil = now;
    this.#source = source;
  }

  add(gap: Gap): void {
    const list = gap.from <= this.#writtenUntil ? this.written : this.#later;
    if (list.length === 0 || list[list.length - 1]!.from <= gap.from) list.push(gap);
    else list.splice(positionAfter(list, gap.from), 0, gap);
  }

  /** Adds gaps that all begin at one date. */
  addAll(gaps: readonly Gap[]): void {
    if (gaps.length === 0) return;
    const { from } = gaps[0]!, list = from <= this.#writtenUntil ? this.written : this.#later;
    list.splice(positionAfter(list, from), 0, ...gaps);
  }

  /** Writes out some more of the list, unless it has all the gaps that begin by that date. */
  extendTowards(date: number): boolean {
    if (this.#source === undefined || this.#writtenUntil >= date) return false;
    const after = this.#writtenUntil, later = this.#later;
    const until = this.#writtenUntil = this.#source.nextBound(after);
    const due = later.length > 0 && later[0]!.from <= until
      ? later.splice(0, positionAfter(later, until))
      : undefined;
    this.#source.addGaps(after, until);
    if (due !== undefined) this.#merge(due);
    return true;
  }

  /** Drops the gaps that are too short for any job. */
  prune(shortestSeconds: number): void {
    const { written } = this;
    let count = 0;
    for (const gap of written) if (gap.to - gap.from > shortestSeconds) written[count++] = gap;
    written.length = count;
  }

  /** From the end, so that only the gaps after the first of them move. */
  #merge(gaps: readonly Gap[]): void {
    const { written } = this;
    let old = written.length - 1;
    for (const gap of gaps) written.push(gap);
    for (let fresh = gaps.length - 1, at = written.length - 1; fresh >= 0; at--) {
      const takesOld = old >= 0 && written[old]!.from > gaps[fresh]!.from;
      written[at] = takesOld ? written[old--]! : gaps[fresh--]!;
    }
  }
}

/** Where the gaps after the running jobs come from. */
export interface GapSource {
  /** The date up to which to write the list next, or `NEVER` for the rest. */
  nextBound(after: number): number;
  /** Adds those that begin after one date, and by the other. */
  addGaps(after: number, until: number): void;
}

function positionAfter(gaps: readonly Gap[], date: number): number {
  let low = 0;
  for (let high = gaps.length; low < high;) {
    const middle = (low + high) >> 1;
    if (gaps[middle]!.from <= date) low = middle + 1;
    else high = middle;
  }
  return low;
}

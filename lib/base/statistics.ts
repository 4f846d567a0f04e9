/** What a list of values comes to, in a few numbers. */

/** A percentile is the least of the values that at least that share of them do not exceed. */
export interface Statistics {
  readonly mean: number;
  readonly median: number;
  /** The 95th percentile. */
  readonly p95: number;
  readonly max: number;
}

/** Summarises `values`, or gives null if there are none. It reorders them; none may be NaN. */
export function statisticsOf(values: Float64Array): Statistics | null {
  const count = values.length;
  if (count === 0) return null;
  let sum = 0, max = -Infinity;
  for (let at = 0; at < count; at++) {
    sum += values[at]!;
    if (values[at]! > max) max = values[at]!;
  }
  const middle = Math.ceil(count / 2) - 1, median = select(values, middle, 0);
  const p95 = select(values, Math.ceil(95 * count / 100) - 1, middle);
  return { mean: sum / count, median, p95, max };
}

/**
 * Quickselect: the value that sorting would put at `position`, which it moves there, with no smaller
 * one after it. The values before `first` must be the smallest already.
 */
function select(values: Float64Array, position: number, first: number): number {
  for (let last = values.length - 1; first < last;) {
    // A random pivot is quick on any order of the values, and has no bearing on the answer.
    const pivot = values[first + Math.floor(Math.random() * (last - first + 1))]!;
    let low = first, high = last;
    while (low <= high) {
      while (values[low]! < pivot) low++;
      while (values[high]! > pivot) high--;
      if (low > high) break;
      const value = values[low]!;
      values[low++] = values[high]!;
      values[high--] = value;
    }
    if (high < position) first = low;
    if (position < low) last = high;
  }
  return values[position]!;
}

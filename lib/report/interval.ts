/** How far the mean of a few runs may lie from that of all possible runs. */

// The t quantile of @stdlib is newer, but brings more than 200 packages with it.
import jStat from "jstat";

export interface Interval {
  readonly count: number;
  /** NaN if there is no value. */
  readonly mean: number;
  /** The ends of Student's 95 % confidence interval of the mean. NaN with under two values. */
  readonly low: number;
  readonly high: number;
}

/** For a paired difference, `values` are the differences within the pairs. */
export function intervalOf(values: readonly number[]): Interval {
  const count = values.length, mean: number = jStat.mean(values);
  const margin = count < 2
    ? NaN
    : jStat.studentt.inv(0.975, count - 1) * jStat.stdev(values, true) / Math.sqrt(count);
  return { count, mean, low: mean - margin, high: mean + margin };
}

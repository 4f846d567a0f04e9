/** How far the mean of a few runs may lie from that of all possible runs. */

// The t quantile of @stdlib is newer, but brings more than 200 packages with it.
import jStat from "jstat";

export interface Interval {
  readonly count: number;
  /** NaN if there is no value. */
  readonly mean: number;
  /** The ends of Student's 95 % confidence interval of the mean. NaN unless values differ. */
  readonly low: number;
  readonly high: number;
}

/** A seed delays a batch run's arrivals by up to 0.4 us, and each side of a pair has six decimals. */
const BATCH_RESOLUTION = 2.5e-6;
const RELATIVE_RESOLUTION = 1e-9;

/** How far apart values of a figure near `size` may lie, although the seeds have changed nothing. */
export function resolutionOf(figureNames: readonly string[], size: number): number {
  const absolute = figureNames.includes("nb_jobs") ? BATCH_RESOLUTION : 0;
  return absolute + RELATIVE_RESOLUTION * Math.abs(size);
}

/**
 * For a paired difference, `values` are the differences within the pairs. Values within `resolution`
 * of each other tell nothing of how other runs would spread, and so give no ends.
 */
export function intervalOf(values: readonly number[], resolution = 0): Interval {
  const count = values.length, mean: number = jStat.mean(values);
  const margin = jStat.range(values) > resolution
    ? jStat.studentt.inv(0.975, count - 1) * jStat.stdev(values, true) / Math.sqrt(count)
    : NaN;
  return { count, mean, low: mean - margin, high: mean + margin };
}

/**
 * A date in a plan, as the unrounded sum `high + low`. batsched adds dates as exact fractions, so
 * where a job would end just as a reservation begins, a rounded sum would backfill other jobs.
 */
export interface ExactDate {
  readonly high: number;
  readonly low: number;
}

export function exactly(date: number): ExactDate {
  return { high: date, low: 0 };
}

export function after({ high, low }: ExactDate, seconds: number): ExactDate {
  const sum = high + seconds, added = sum - high;
  const lost = high - (sum - added) + (seconds - added) + low;
  const total = sum + lost;
  return { high: total, low: lost - (total - sum) };
}

export function isBefore(one: ExactDate, other: ExactDate): boolean {
  return one.high < other.high || (one.high === other.high && one.low < other.low);
}

export function compareDates(one: ExactDate, other: ExactDate): number {
  return one.high - other.high || one.low - other.low;
}

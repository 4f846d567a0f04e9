/** The kinds of values that charts show: how each is written, and where its axis has ticks. */

import { percent } from "../../base/mod.ts";
import { range, ticks } from "./d3.ts";
import {
  formatDate,
  formatDuration,
  formatEnergy,
  formatExactDuration,
  formatExactNumber,
  formatNumber,
  formatWithPrefix,
  multiplesBetween,
  roundTimeStep,
} from "./format.ts";

export interface Tick {
  readonly value: number;
  /** It may have several lines. */
  readonly label: string;
}

export interface Quantity {
  format(value: number): string;
  exact(value: number): string;
  /** About `count` ticks, evenly apart. */
  ticks(min: number, max: number, count: number): Tick[];
  /** The ticks that a logarithmic axis may have: a fine set, then a coarse one. */
  readonly landmarks: readonly (readonly Tick[])[];
}

const POWERS_OF_TEN = range(-9, 19).map((power) => Number(`1e${power}`));
const ROUND_NUMBERS = POWERS_OF_TEN.flatMap((power) => [power, 2 * power, 5 * power]);
const DAYS = [1, 7, 30, 365, 3650].map((count) => count * 86400);

function decimal(format: (value: number) => string, exact = formatExactNumber): Quantity {
  const tickAt = (value: number) => ({ value, label: format(value) });
  return {
    format,
    exact,
    ticks: (min, max, count) => ticks(min, max, count).map(tickAt),
    landmarks: [ROUND_NUMBERS.map(tickAt), POWERS_OF_TEN.map(tickAt)],
  };
}

export const NUMBER = decimal(formatNumber);

export const COUNT: Quantity = {
  ...NUMBER,
  ticks: (min, max, count) => NUMBER.ticks(min, max, Math.max(1, Math.min(count, max - min))),
};

export const SHARE: Quantity = {
  ...decimal((it) => `${formatNumber(100 * it)}%`),
  format: percent,
};

export const POWER = decimal((watts) => formatWithPrefix(watts, "W"));

/** Ticks are in joules, as the files are, since round joules are not round watt hours. */
const ENERGY = decimal(
  (joules) => formatWithPrefix(joules, "J"),
  (joules) => `${formatEnergy(joules)} (${formatExactNumber(joules)} J)`,
);

export const DURATION: Quantity = {
  format: formatDuration,
  exact: (seconds) => formatExactDuration(seconds, 9),
  ticks(min, max, count) {
    const step = roundTimeStep((max - min) / count);
    return multiplesBetween(min, max, step)
      .map((value) => ({ value, label: formatDate(value, step) }));
  },
  landmarks: [
    [
      ...ROUND_NUMBERS.filter((it) => it <= 10),
      30,
      60,
      120,
      300,
      600,
      1800,
      3600,
      7200,
      21600,
      ...DAYS,
    ],
    [...POWERS_OF_TEN.filter((it) => it <= 10), 60, 600, 3600, 21600, ...DAYS],
  ].map((values) => values.map((value) => ({ value, label: formatDate(value, value) }))),
};

/** The figures that are summed over hosts, and so are no span of time. */
const HOST_SECONDS = ["work_lost", "checkpoint_time"];

/** Tells by a column's name what it holds. */
export function quantityOf(figure: string): Quantity {
  if (/_joules$/.test(figure)) return ENERGY;
  if (/^nb_/.test(figure)) return COUNT;
  if (HOST_SECONDS.includes(figure)) return NUMBER;
  return /_seconds$|_time$|^makespan$/.test(figure) ? DURATION : NUMBER;
}

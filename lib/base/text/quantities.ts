/** Numbers with their units, for people to read. */

import { formatFixed } from "./printf.ts";
import { briefSeconds } from "./wording.ts";

const PREFIXES = ["", "k", "M", "G", "T", "P", "E"];
const TIME_UNITS = [["s", 1], ["ms", 1e-3], ["us", 1e-6], ["ns", 1e-9]] as const;

export function rounded(value: number, digits = 4): number {
  return Number(value.toPrecision(digits));
}

/** Formats a value with an SI prefix, such as `1.25 GB/s`. */
export function scaled(value: number, unit: string): string {
  const power = Math.max(0, PREFIXES.findLastIndex((_, at) => rounded(value) >= 1000 ** at));
  return `${rounded(value / 1000 ** power)} ${PREFIXES[power]}${unit}`;
}

/** Formats a duration in a unit that suits it, such as `12.5 us`. */
export function shortTime(seconds: number): string {
  if (seconds === 0) return "0 s";
  const [unit, worth] = TIME_UNITS.find(([, worth]) => rounded(seconds) >= worth) ?? TIME_UNITS[3];
  return `${rounded(seconds / worth)} ${unit}`;
}

/** A time in a batch run, such as `5400 s (1.5 h)`. */
export function duration(seconds: number): string {
  const exact = briefSeconds(seconds, 6), hours = seconds / 3600;
  if (hours < 1) return exact;
  return `${exact} (${
    hours < 48 ? `${formatFixed(hours, 1)} h` : `${formatFixed(hours / 24, 1)} days`
  })`;
}

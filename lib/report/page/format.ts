/** Numbers as people read them. */

import { roundFixed } from "../../base/mod.ts";
import { tickStep } from "./d3.ts";

const MINUTE = 60, HOUR = 3600, DAY = 86400;
const SMALL_UNITS = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]] as const;
const LARGE_UNITS = [[DAY, "d"], [HOUR, "h"], [MINUTE, "min"]] as const;
/** Only the last part may lack a unit, so `1 000` is refused. */
const PART_OF_A_DATE = /((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*(\p{L}+|$)\s*/guy;
const CLOCK_STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count, count * MINUTE]),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
].sort((one, other) => one - other);

const BRIEF = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const EXACT = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 14 });

/** Formats a number with at least three significant digits, and every digit before the point. */
export function formatNumber(value: number): string {
  return (Math.abs(value) < 100 ? BRIEF : WHOLE).format(value + 0);
}

/** Formats a number with all the digits that a result file can have given it. */
export function formatExactNumber(value: number): string {
  return EXACT.format(roundFixed(value, 9) + 0);
}

export function formatCount(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatNumber(count)} ${count === 1 ? noun : nouns}`;
}

function smallUnit(seconds: number) {
  return SMALL_UNITS.find(([worth]) => seconds >= worth) ?? SMALL_UNITS[seconds > 0 ? 3 : 0];
}

export function formatDuration(seconds: number): string {
  const size = Math.abs(seconds);
  const [worth, unit] = LARGE_UNITS.find(([worth]) => size >= 2 * worth) ?? smallUnit(size);
  return `${formatNumber(seconds / worth)} ${unit}`;
}

/** Formats a duration, and adds it in seconds, as the result files have it. */
export function formatExactDuration(seconds: number, mostDecimals = 2): string {
  const size = Math.abs(seconds), exact = formatExactNumber(roundFixed(seconds, mostDecimals));
  if (size > 0 && size < 1) return formatDate(seconds, Math.min(size / 1e4, 10 ** -mostDecimals));
  return size < 2 * MINUTE ? `${exact} s` : `${formatDuration(seconds)} (${exact} s)`;
}

/** How many decimals tell apart numbers that are `step` away. */
export function decimalsFor(step: number): number {
  return Math.min(12, Math.max(0, Math.ceil(-Math.log10(step) - 1e-9)));
}

/** A date such as `12 d 3 h 20 min`, fine enough to tell apart dates `stepSeconds` away. */
export function formatDate(seconds: number, stepSeconds: number): string {
  if (seconds < 0) return `-${formatDate(-seconds, stepSeconds)}`;
  const rounded = (value: number, step: number) => roundFixed(value, decimalsFor(step));
  if (seconds < 1) {
    const [worth, unit] = smallUnit(seconds);
    return `${rounded(seconds / worth, stepSeconds / worth)} ${unit}`;
  }
  const parts = [];
  let rest = rounded(seconds, stepSeconds);
  for (const [worth, unit] of LARGE_UNITS) {
    if (rest >= worth) parts.push(`${Math.floor(rest / worth)} ${unit}`);
    rest %= worth;
  }
  if (rest > 0) parts.push(`${rounded(rest, stepSeconds)} s`);
  return parts.join(" ");
}

/** The seconds in what `formatDate` writes or in a plain number, and NaN for any other text. */
export function secondsIn(text: string): number {
  const worths = new Map<string, number>([...LARGE_UNITS, ...SMALL_UNITS].map(([a, b]) => [b, a]));
  let seconds = 0;
  const rest = text.replace(/^-/, "").replace(PART_OF_A_DATE, (_, count: string, unit: string) => {
    seconds += Number(count) * (worths.get(unit.replace(/^[uμ]/, "µ") || "s") ?? NaN);
    return "";
  });
  return rest !== "" || !/\d/.test(text) ? NaN : text.startsWith("-") ? -seconds : seconds;
}

export function formatWithPrefix(value: number, unit: string): string {
  const power = Math.min(4, Math.max(0, Math.floor(Math.log10(Math.abs(value)) / 3)));
  return `${formatNumber(value / 1000 ** power)} ${["", "k", "M", "G", "T"][power]}${unit}`;
}

export function formatEnergy(joules: number): string {
  return Math.abs(joules) < HOUR
    ? formatWithPrefix(joules, "J")
    : formatWithPrefix(joules / HOUR, "Wh");
}

/** The one of 1, 2, 5, 10, 20 and so on that is nearest to `step`. */
export function roundStep(step: number): number {
  return tickStep(0, step, 1);
}

/** A tick step of about `least` seconds or more, in round minutes, hours or days. */
export function roundTimeStep(least: number): number {
  if (least < 1) return roundStep(least);
  return CLOCK_STEPS.find((step) => step >= least) ?? DAY * roundStep(Math.max(1, least / DAY));
}

export function multiplesBetween(min: number, max: number, step: number): number[] {
  const first = Math.ceil(min / step), count = Math.floor(max / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, at) => (first + at) * step + 0);
}

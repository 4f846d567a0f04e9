/** Numbers as people read them. */

import { roundFixed } from "../../base/mod.ts";

const MINUTE = 60, HOUR = 3600, DAY = 86400;
const SMALL_UNITS = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]] as const;
const LARGE_UNITS = [[DAY, "d"], [HOUR, "h"], [MINUTE, "min"]] as const;
const CLOCK_STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count, count * MINUTE]),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
].sort((one, other) => one - other);

/** Formats a number with at least three significant digits, and every digit before the point. */
export function formatNumber(value: number): string {
  const digits = Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : {};
  return value.toLocaleString("en-US", { maximumFractionDigits: 0, ...digits });
}

export function formatCount(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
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
export function formatExactDuration(seconds: number): string {
  const exact = seconds.toLocaleString("en-US", { maximumFractionDigits: seconds < 1 ? 9 : 2 });
  if (seconds > 0 && seconds < 1) return formatDate(seconds, seconds / 1e4);
  return seconds < 2 * MINUTE ? `${exact} s` : `${formatDuration(seconds)} (${exact} s)`;
}

/** A date such as `12 d 3 h 20 min`, fine enough to tell apart dates `stepSeconds` away. */
export function formatDate(seconds: number, stepSeconds: number): string {
  if (seconds < 0) return `-${formatDate(-seconds, stepSeconds)}`;
  const rounded = (value: number, step: number) =>
    roundFixed(value, Math.min(12, Math.max(0, Math.ceil(-Math.log10(step) - 1e-9))));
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

export function formatWithPrefix(value: number, unit: string): string {
  const power = Math.min(4, Math.max(0, Math.floor(Math.log10(Math.abs(value)) / 3)));
  return `${formatNumber(value / 1000 ** power)} ${["", "k", "M", "G", "T"][power]}${unit}`;
}

export function formatEnergy(joules: number): string {
  return joules < HOUR ? formatWithPrefix(joules, "J") : formatWithPrefix(joules / HOUR, "Wh");
}

/** The least of 1, 2, 5, 10, 20 and so on that is at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** A tick step of at least `least` seconds, in round minutes, hours or days. */
export function roundTimeStep(least: number): number {
  if (least < 1) return roundStep(least);
  return CLOCK_STEPS.find((step) => step >= least) ?? DAY * roundStep(Math.max(1, least / DAY));
}

export function multiplesBetween(min: number, max: number, step: number): number[] {
  const first = Math.ceil(min / step), count = Math.floor(max / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, at) => (first + at) * step + 0);
}

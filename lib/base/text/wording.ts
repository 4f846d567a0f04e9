/** The pieces of which messages and summaries are made. */

import { formatFixed, roundFixed } from "./printf.ts";

type Rows = readonly (readonly string[])[];

/** A count with its noun, such as `1 host` or `2 hosts`. */
export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

export function percent(share: number): string {
  return `${formatFixed(100 * share, 1)}%`;
}

/** Simulated time, to the nanosecond. */
export function formatSeconds(seconds: number): string {
  return `${formatFixed(seconds, 9)} s`;
}

/** Simulated time with no trailing zeros, such as `2.5 s`. */
export function briefSeconds(seconds: number, mostDecimals: number): string {
  return `${roundFixed(seconds, mostDecimals)} s`;
}

/** Lines of aligned columns, each as wide as its widest cell. */
export function table(rows: Rows, indent = "  "): string {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach(({ length }, column) => widths[column] = Math.max(widths[column] ?? 0, length));
  }
  return rows.map((row) =>
    `${indent}${row.map((cell, column) => cell.padEnd(widths[column]!)).join("  ").trimEnd()}\n`
  ).join("");
}

/** Lines of a label and a value. The width is given, so that separate blocks line up. */
export function labelledLines(rows: Rows, labelWidth: number): string {
  return rows.map(([label, value]) => `${label!.padEnd(labelWidth)}${value}\n`).join("");
}

/** A value of a user's code, on one line, for a message. */
export function shown(value: unknown): string {
  return Deno.inspect(value, { depth: 0, breakLength: Infinity, iterableLimit: 8 });
}

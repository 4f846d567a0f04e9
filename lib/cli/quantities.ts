/** Numbers with their units, and tables, for people to read. */

const PREFIXES = ["", "k", "M", "G", "T", "P", "E"];
const TIME_UNITS = [["s", 1], ["ms", 1e-3], ["us", 1e-6], ["ns", 1e-9]] as const;

export function rounded(value: number, digits = 4): number {
  return Number(value.toPrecision(digits));
}

/** Such as `1.25 GB/s`, in powers of 1000. */
export function scaled(value: number, unit: string): string {
  const power = Math.max(0, PREFIXES.findLastIndex((_, at) => rounded(value) >= 1000 ** at));
  return `${rounded(value / 1000 ** power)} ${PREFIXES[power]}${unit}`;
}

/** Such as `12.5 us`. */
export function shortTime(seconds: number): string {
  if (seconds === 0) return "0 s";
  const [unit, worth] = TIME_UNITS.find(([, worth]) => rounded(seconds) >= worth) ?? TIME_UNITS[3];
  return `${rounded(seconds / worth)} ${unit}`;
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Lines of aligned columns. */
export function table(rows: readonly (readonly string[])[], indent = "  "): string {
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    `${indent}${row.map((cell, column) => cell.padEnd(widthOf(column))).join("  ").trimEnd()}\n`
  ).join("");
}

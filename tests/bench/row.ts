/** What a benchmark is. Each file of `rows/` exports some, and `main.ts` lists them. */

import type { Measurement } from "./measure.ts";

export interface Settings {
  /** The absolute path of the binary under test. */
  readonly prony: string;
  /** Whether to run a peer only in its faster mode, and each size of a growth row once. */
  readonly isQuick: boolean;
  /** How many times to run prony; the median counts. */
  readonly runs: number;
  /** Whether the cost of the diagnostics is counted in instructions, and not timed. */
  readonly countsInstructions: boolean;
  /** Of the inputs. Without one they are those of `expected.json`. */
  readonly seed: number | undefined;
  /** What has been measured so far, for `once`. */
  readonly measured: Map<string, Measurement>;
}

/** A bound on a ratio of two figures taken in the same run. */
export type Target = { readonly atLeast: number } | { readonly atMost: number };

interface MemoryLimit {
  readonly words: string;
  readonly isMet: boolean;
}

export interface Outcome {
  /** Absent from a row that sums up others. */
  readonly ours?: Measurement;
  readonly reference?: Measurement;
  readonly referenceName: string;
  readonly ratio: number;
  readonly target: Target;
  readonly memory?: MemoryLimit;
  /** What the result was checked against. */
  readonly check?: string;
  /** The files that prony read. */
  readonly inputs?: readonly string[];
}

export interface Row {
  readonly name: string;
  /** Another form of a row, which a quick run leaves out unless it is named. */
  readonly isVariant?: boolean;
  /** The peer that it needs and this machine lacks, if any. The row is then skipped. */
  missing?(): string | undefined;
  /** Throws if a result is wrong, since a time counts only when it is right. */
  run(settings: Settings): Outcome;
}

/** Rows that need the same measurement share it. */
export function once({ measured }: Settings, key: string, run: () => Measurement): Measurement {
  if (!measured.has(key)) measured.set(key, run());
  return measured.get(key)!;
}

export function growthRuns({ isQuick, runs }: Settings): number {
  return isQuick ? 1 : runs;
}

export function memoryUnder(bytes: number, { peakBytes }: Measurement): MemoryLimit {
  return { words: `< ${bytes / 1e6} MB`, isMet: peakBytes < bytes };
}

export function meetsTarget({ ratio, target, memory }: Outcome): boolean {
  if (memory?.isMet === false) return false;
  return "atLeast" in target ? ratio >= target.atLeast : ratio <= target.atMost;
}

export function checkResult(
  what: string,
  found: number,
  expected: number,
  tolerance: number,
): void {
  if (Math.abs(found - expected) <= tolerance * Math.abs(expected)) return;
  throw new Error(`${what} is ${found}, expected ${expected} within ${tolerance}`);
}

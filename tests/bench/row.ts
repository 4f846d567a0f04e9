/** What a benchmark is. Each file of `rows/` exports some, and `main.ts` lists them. */

import type { Measurement } from "./measure.ts";

export interface Settings {
  /** The absolute path of the binary under test. */
  readonly prony: string;
  /** Whether to run a peer only in the mode that is known to be its faster one. */
  readonly isQuick: boolean;
  /** How many times to run prony; the median counts. */
  readonly runs: number;
  /** Whether the cost of the diagnostics is counted in instructions, and not timed. */
  readonly countsInstructions: boolean;
}

/** A bound on a ratio of two figures taken in the same run. */
export type Target = { readonly atLeast: number } | { readonly atMost: number };

export interface Outcome {
  readonly ours: Measurement;
  readonly reference: Measurement;
  readonly referenceName: string;
  readonly ratio: number;
  readonly target: Target;
}

export interface Row {
  readonly name: string;
  /** Throws if a result is wrong, since a time counts only when it is right. */
  run(settings: Settings): Outcome;
}

export function meetsTarget({ ratio, target }: Outcome): boolean {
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

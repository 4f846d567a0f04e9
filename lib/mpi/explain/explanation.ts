/** Why a replay took as long as it did: the `explanation` of `prony replay --explain --json`. */

export const PARTS = ["compute", "latency", "transfer", "contention", "overhead", "sleep"] as const;

export type Part = typeof PARTS[number];

/** Simulated seconds. */
export type Parts = Record<Part, number>;

/** What one line of the trace puts on the critical path. Its parts add up to `end - start`. */
export interface PathStep extends Parts {
  /** For a message, its sender. */
  rank: number;
  /** For a message, its receiver. */
  to?: number;
  action: string;
  file: string;
  line: number;
  start: number;
  end: number;
}

export interface LinkUse {
  readonly name: string;
  readonly bytes: number;
  readonly messages: number;
  /** The part of its capacity over the whole run that was used, from 0 to 1. */
  readonly load: number;
}

export interface Explanation {
  /** They add up to the makespan. */
  readonly parts: Parts;
  /** Each step begins when the one before it ends. */
  readonly criticalPath: readonly PathStep[];
  readonly busiestLinks: readonly LinkUse[];
}

export function noParts(): Parts {
  return { compute: 0, latency: 0, transfer: 0, contention: 0, overhead: 0, sleep: 0 };
}

export function addParts(sum: Parts, more: Parts): Parts {
  for (const part of PARTS) sum[part] += more[part];
  return sum;
}

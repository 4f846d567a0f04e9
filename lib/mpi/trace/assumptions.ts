/** What the user vouches for, where a trace has lost something and cannot show it. */

import { InputError } from "../../base/mod.ts";

export interface Assumptions {
  /** Which requests a `waitall N` or `waitAny N` means, if more than N could be meant. */
  readonly requests?: "oldest" | "newest" | "all";
  /** The size of one element of any derived type. */
  readonly derivedBytes?: number;
  /** Whether collectives span all ranks even after a `comm_split`. */
  readonly spansAllRanks?: boolean;
  /** Whether no line is missing, even if a rank lacks its `finalize` or a wait. */
  readonly isComplete?: boolean;
  /** What a `reducescatter` of about one zero for each rank stands for. */
  readonly zeroScatter?: "empty" | "block";
  /** Whether a recording's calls that are not modelled may pass for computation. */
  readonly unmodelledAreComputation?: boolean;
}

const FIXED_WORDS: ReadonlyMap<string, Assumptions> = new Map([
  ["requests:oldest", { requests: "oldest" }],
  ["requests:newest", { requests: "newest" }],
  ["requests:all", { requests: "all" }],
  ["collectives:world", { spansAllRanks: true }],
  ["trace:complete", { isComplete: true }],
  ["reducescatter:empty", { zeroScatter: "empty" }],
  ["reducescatter:block", { zeroScatter: "block" }],
  ["unmodelled:compute", { unmodelledAreComputation: true }],
]);

/** Reads the values of `--assume`. Of two with one key, the later wins. */
export function readAssumptions(words: readonly string[] = []): Assumptions {
  return Object.assign({}, ...words.map(readAssumption));
}

function readAssumption(word: string): Assumptions {
  const digits = /^derived-bytes:(\d{1,10})$/.exec(word)?.[1];
  const assumption = digits ? { derivedBytes: Number(digits) } : FIXED_WORDS.get(word);
  if (assumption !== undefined) return assumption;
  const known = [...FIXED_WORDS.keys(), "derived-bytes:N"].join(", ");
  throw new InputError(`--assume takes one of ${known}, not ${JSON.stringify(word)}`);
}

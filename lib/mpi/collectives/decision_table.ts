/** Tables that choose an algorithm by the number of ranks and the size. */

import { invariant } from "../../base/mod.ts";
import type { Algorithm } from "./participant.ts";

export type DecisionTable = (rankCount: number, sizeBytes: number) => Algorithm;

/** Choices by ascending threshold. Each applies from its own threshold up to the next. */
type Ranges<Choice> = readonly { readonly from: number; readonly choice: Choice }[];

const UNIT_BYTES: Readonly<Record<string, number>> = { K: 2 ** 10, M: 2 ** 20 };

/**
 * Each row applies from its number of ranks on. `32: "doubling, 1K ring"` chooses
 * `algorithms.doubling` below 1 KiB, and `algorithms.ring` from there.
 */
export function decisionTable(
  algorithms: Readonly<Record<string, Algorithm>>,
  rows: Readonly<Record<number, string>>,
): DecisionTable {
  const readCell = (cell: string) => {
    const [, count = 0, unit = "", name = ""] = /^(?:(\d+)([KM]?) )?(\w+)$/.exec(cell) ?? [];
    const choice = algorithms[name];
    invariant(choice !== undefined, "a decision table names only its own algorithms");
    return { from: Number(count) * (UNIT_BYTES[unit] ?? 1), choice };
  };
  // Read at the first call, since a run uses few of the tables.
  let byRanks: Ranges<Ranges<Algorithm>> | undefined;
  return (rankCount, sizeBytes) => {
    byRanks ??= Object.entries(rows)
      .map(([ranks, row]) => ({ from: Number(ranks), choice: row.split(", ").map(readCell) }));
    return choiceAt(choiceAt(byRanks, rankCount), sizeBytes);
  };
}

function choiceAt<Choice>(ranges: Ranges<Choice>, value: number): Choice {
  let index = ranges.length - 1;
  while (ranges[index]!.from > value) index--;
  return ranges[index]!.choice;
}

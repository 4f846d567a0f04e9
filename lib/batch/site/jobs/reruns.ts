/** The rows of a log that are runs of one job. */

import type { Ledger } from "../../logs/ledger.ts";
import { type Row, UNKNOWN } from "../../logs/model.ts";

/** `12`, of the id `12~2` that a second run has. */
export function writtenId({ id }: Pick<Row, "id">): string {
  return typeof id === "number" ? `${id}` : id.split("~")[0]!;
}

/**
 * Joins each run that was preempted and requeued to the next, since preemption is for the simulated
 * scheduler to decide. The job then has its first id and submission, and the run time of its end.
 */
export function withoutPreemptedRuns(
  rows: readonly Row[],
  wasPreempted: (row: Row) => boolean,
  ledger: Ledger,
): Row[] {
  const kept: Row[] = [], preemptedAt = new Map<string, number>();
  for (const row of rows) {
    const at = preemptedAt.size > 0 ? preemptedAt.get(writtenId(row)) : undefined;
    if (at === undefined) kept.push(row);
    else {
      const { id, submitDate, waitSeconds } = kept[at]!;
      const isKnown = waitSeconds >= 0 && row.waitSeconds >= 0;
      ledger.add("skipped", "a run that was preempted: its job runs once", kept[at]!);
      kept[at] = {
        ...row,
        id,
        submitDate,
        waitSeconds: isKnown ? waitSeconds + row.waitSeconds : UNKNOWN,
      };
      preemptedAt.delete(writtenId(row));
    }
    if (wasPreempted(row)) preemptedAt.set(writtenId(row), at ?? kept.length - 1);
  }
  return kept;
}

/** Makes the jobs of a log fit to simulate, and enters every change in the ledger. */

import type { Ledger } from "./ledger.ts";
import type { Row } from "./model.ts";

/**
 * Leaves out the jobs that an earlier log has too: `sacct` lists a job in every period in which it
 * waited or ran. `shiftSeconds` is how far the clocks of the two logs may be apart.
 */
export function withoutJobsOf(
  earlier: readonly Row[],
  rows: Row[],
  shiftSeconds: number,
  ledger: Ledger,
): Row[] {
  const writtenId = ({ id }: Row) => String(id).split("~")[0];
  const earlierById = Map.groupBy(earlier, writtenId);
  return rows.filter((row) => {
    const isRepeated = earlierById.get(writtenId(row))?.some((other) =>
      [0, shiftSeconds].includes(Math.abs(other.submitDate - row.submitDate)) &&
      Math.round(other.runSeconds) === Math.round(row.runSeconds) &&
      other.hostCount === row.hostCount && other.twin === row.twin
    );
    if (isRepeated) ledger.add("skipped", "the same as a row of an earlier log", row);
    return !isRepeated;
  });
}

/** Leaves out rows that repeat an earlier one, and gives the others ids of their own. */
export function withDistinctIds(rows: Row[], ledger: Ledger): Row[] {
  const rise = rows.every(({ id }, at) =>
    typeof id === "number" && (at === 0 || id > (rows[at - 1]!.id as number))
  );
  if (rise) return rows;
  const earlierById = new Map<Row["id"], Row | Set<string>>();
  return rows.filter((row) => {
    const earlier = earlierById.get(row.id);
    if (earlier === undefined) return earlierById.set(row.id, row);
    const runs = earlier instanceof Set ? earlier : new Set([factsOf(earlier)]);
    earlierById.set(row.id, runs);
    if (runs.size === runs.add(factsOf(row)).size) {
      return ledger.add("skipped", "the same as an earlier row", row);
    }
    ledger.add("noted", "has the id of an earlier job: ~2, ~3 and so on are added to it", row);
    row.id = `${row.id}~${runs.size}`;
    return true;
  });
}

/** Without the limit, which one of two exports may lack. */
function factsOf({ submitDate, waitSeconds, runSeconds, hostCount, twin }: Row): string {
  return [submitDate, waitSeconds, runSeconds, hostCount, twin].join();
}

/** Gives a row a run time and a limit above 0. Returns whether it was adjusted in any way. */
export function adjust(row: Row, allowOverrun: boolean, ledger: Ledger): boolean {
  const isInstant = row.runSeconds === 0;
  if (isInstant) {
    row.runSeconds = 0.001;
    ledger.add("adjusted", "run time of 0: it runs for 1 ms", row);
  }
  for (const reason of row.adjustments ?? []) ledger.add("adjusted", reason, row);
  const { runSeconds, limitSeconds } = row;
  if (runSeconds < limitSeconds) return isInstant || row.adjustments !== undefined;
  if (limitSeconds > 0 && runSeconds > limitSeconds && !allowOverrun) {
    ledger.add("adjusted", "ran past its limit: stopped there, see --allow-overrun", row);
    return true;
  }
  const reason = limitSeconds <= 0
    ? "no limit: its run time plus 1 ms stands in"
    : runSeconds === limitSeconds
    ? "ran exactly to its limit: the limit gains 1 ms"
    : "ran past its limit: the limit becomes its run time plus 1 ms";
  ledger.add("adjusted", reason, row);
  row.limitSeconds = roundedToMicroseconds(runSeconds + 0.001);
  return true;
}

/** Drops the noise that sums of decimals leave in the last bits. */
export function roundedToMicroseconds(seconds: number): number {
  return Number.isInteger(seconds) ? seconds : Math.round(seconds * 1e6) / 1e6;
}

/** A requeued job has a row for each attempt: `7`, then `7#1`, `7#2`. Figures count it once. */

import { type Jobs, REQUEUED } from "./model.ts";

type Attempts = Pick<Jobs, "submitDates" | "startDates" | "finishDates" | "outcomes">;

interface Folded extends Pick<Jobs, "earlierWaitSeconds" | "earlierRunSeconds"> {
  /** The row of each requeued job's last attempt, by that of its first. */
  readonly lastAttempts: ReadonlyMap<number, number>;
}

export function foldAttempts(ids: readonly string[], attempts: Attempts): Folded {
  const { submitDates, startDates, finishDates, outcomes } = attempts;
  const earlierWaitSeconds = new Float64Array(ids.length);
  const earlierRunSeconds = new Float64Array(ids.length), lastAttempts = new Map<number, number>();
  const rows = new Map(outcomes.includes(REQUEUED) ? ids.map((id, row) => [id, row]) : []);
  for (const [id, first] of rows) {
    let last: number | undefined = first, waited = 0, ran = 0;
    for (let count = 1; last !== undefined && outcomes[last] === REQUEUED; count++) {
      waited += startDates[last]! - submitDates[last]!;
      ran += finishDates[last]! - startDates[last]!;
      // Where a job of the workload has that id, the attempt's has more marks.
      let marks = "#";
      while (rows.has(`${id}#${marks}${count}`)) marks += "#";
      last = rows.get(`${id}${marks}${count}`);
    }
    if (last === undefined || last === first) continue;
    lastAttempts.set(first, last);
    earlierWaitSeconds[last] = waited;
    earlierRunSeconds[last] = ran;
  }
  return { earlierWaitSeconds, earlierRunSeconds, lastAttempts };
}

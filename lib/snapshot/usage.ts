/**
 * The usage of each association at the start of a snapshot's period. `sshare` knows only today's,
 * so it is added up from the jobs that ended before.
 */

import { DAY, type Multifactor, TRES } from "../batch/mod.ts";
import { askJobs, type Fields, piecesOf } from "./queries.ts";

/** What is older counts for under 1 %. */
const HALF_LIVES = 7;
const LONGEST_SECONDS = 366 * DAY;
const FIELDS = ["User", "Account", "Partition", "QOS", "Start", "End", "AllocTRES"];

/** Rows of `Account`, `User`, `Partition` and `RawUsage`. */
export async function usageAt(
  date: number,
  priority: Multifactor,
  qosRows: readonly Fields[],
): Promise<Fields[]> {
  const { halfLifeSeconds } = priority, usages = new Map<string, number>();
  const factors = new Map(qosRows.map(({ Name, UsageFactor }) => [Name, Number(UsageFactor || 1)]));
  const first = Math.max(
    date - Math.min(LONGEST_SECONDS, HALF_LIVES * halfLifeSeconds),
    lastReset(date, priority.usageResetPeriod),
  );
  for (const [from, to] of piecesOf(first, date)) {
    for (
      const { User, Account, Partition, QOS, Start, End, AllocTRES } of await askJobs(
        FIELDS,
        from,
        to,
      )
    ) {
      const start = Math.max(first, Number(Start)), end = Number(End), tres = TRES.read(AllocTRES!);
      // One that ended later is in the next piece, or in the log.
      if (!(end > start && end >= from && end < to)) continue;
      const billing = (tres?.get("billing") ?? tres?.get("cpu") ?? 0) * (factors.get(QOS) ?? 1);
      const key = [Account, User, Partition].join("|");
      const seconds = decayedSeconds(date - start, date - end, halfLifeSeconds);
      usages.set(key, (usages.get(key) ?? 0) + billing * seconds);
    }
  }
  return [...usages].map(([key, usage]) => {
    const [Account = "", User = "", Partition = ""] = key.split("|");
    return { Account, User, Partition, RawUsage: `${Math.round(usage)}` };
  });
}

/** What is left of the seconds between two ages. */
export function decayedSeconds(oldest: number, youngest: number, halfLife: number): number {
  if (halfLife === Infinity) return oldest - youngest;
  return halfLife / Math.LN2 * (2 ** (-youngest / halfLife) - 2 ** (-oldest / halfLife));
}

function lastReset(date: number, period: Multifactor["usageResetPeriod"]): number {
  if (period === "none") return -Infinity;
  const day = Temporal.Instant.fromEpochMilliseconds(1000 * date)
    .toZonedDateTimeISO(Temporal.Now.timeZoneId()).startOfDay();
  const first = {
    daily: day,
    weekly: day.subtract({ days: day.dayOfWeek % 7 }),
    monthly: day.with({ day: 1 }),
    quarterly: day.with({ day: 1, month: day.month - (day.month - 1) % 3 }),
    yearly: day.with({ day: 1, month: 1 }),
  };
  return first[period].epochMilliseconds / 1000;
}

/** The date that `--begin` names. */

import type { Calendar } from "../../logs/calendar.ts";
import { dateForm } from "../periods.ts";
import { DAY, HOUR, MINUTE } from "../values.ts";

const UNITS: Readonly<Record<string, number>> = { s: 1, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
const HOURS_BY_WORD: Readonly<Record<string, number>> = {
  midnight: 0,
  noon: 12,
  fika: 15,
  teatime: 16,
};

/** Nothing for one of Slurm's rarer forms. */
export function beginDateOf(
  text: string,
  submitDate: number,
  calendar: Calendar,
): number | undefined {
  const [, count, unit] = /^now\+(\d+)([smhdw]?)[a-z]*$/i.exec(text) ?? [];
  if (count !== undefined) return submitDate + Number(count) * UNITS[unit!.toLowerCase() || "s"]!;
  const wallDate = calendar.wallDateOf(submitDate), midnight = wallDate - wallDate % DAY;
  if (/^tomorrow$/i.test(text)) return calendar.dateOf(midnight + DAY);
  const [, hours = HOURS_BY_WORD[text.toLowerCase()], minutes = 0, seconds = 0] =
    /^(\d\d?):(\d\d)(?::(\d\d))?$/.exec(text) ?? [];
  if (hours === undefined) return /^\d{4}-/.test(text) ? dateForm(calendar).read(text) : undefined;
  const today = midnight + HOUR * Number(hours) + MINUTE * Number(minutes) + Number(seconds);
  return calendar.dateOf(today < wallDate ? today + DAY : today);
}

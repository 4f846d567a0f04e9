/** The values in the cells of `sacct` output. Each reader gives NaN for what it cannot read. */

import { expandHostList, survives } from "../../base/mod.ts";
import { LARGEST_COUNT } from "../workload/fields.ts";
import { LONGEST_SECONDS, UNKNOWN } from "./model.ts";

/** The value of a cell that the aligned output has cut short, and so lost. */
export const CUT = -2;

/** `123`, `123_4`, `123_[4-9%2]` or `123+0`, then the step if it is one. It may be cut. */
export const JOB_ID = /^\d+(?:_\d+|(_\[[\d,:%.-]*\]?)|\+\d+|[_+](?=\+))?(?:\+|([.,][\w+.-]+))?$/;

const PLACEHOLDER =
  /^(|unknown|none|n\/a|invalid|unlimited|infinite|partition_limit|(un|no|in|pa)[a-z_]*\+)$/i;
const DATE =
  /^(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})(?:(?:T|,?\s+)(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?)?\s*([AP]M)?(?:Z|([+-])(\d\d):?(\d\d))?$/i;
const DURATION = /^(?:(\d+)-)?(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)$/;

export type DayOrder = "day first" | "month first";

/** The aligned output ends a cell that is too wide for its column with a plus sign. */
export function isCut(text: string): boolean {
  return text.endsWith("+");
}

/** What a date with the year last proves about the order of its other two numbers. */
export function dayOrderIn(line: string): DayOrder | undefined {
  for (const [, first, second] of line.matchAll(/\b(\d\d?)[/-](\d\d?)[/-]\d{4},? \d\d?:/g)) {
    if (Number(first) > 12) return "day first";
    if (Number(second) > 12) return "month first";
  }
}

/** Seconds since 1970 on the log's own clock. `dayOrder` is asked only about the like of 1/2/2024. */
export function readDate(text: string, dayOrder: () => DayOrder): number {
  const match = DATE.exec(text);
  if (match === null) return /^\d{9,10}$/.test(text) ? Number(text) : placeholder(text);
  const [, first, mark, second, third, hour = 0, minute = 0, seconds = 0, half, sign] = match;
  const isYearFirst = first!.length === 4;
  if (!isYearFirst && third!.length !== 4) return NaN;
  const isMonthFirst = !isYearFirst && mark !== "." && dayOrder() === "month first";
  const year = Number(isYearFirst ? first : third), month = Number(isMonthFirst ? first : second);
  const day = Number(isYearFirst ? third : isMonthFirst ? second : first);
  const midnight = Date.UTC(year, month - 1, day) / 1000;
  const isDay = year >= 1970 && month >= 1 && month <= 12 && day >= 1 &&
    (day <= 28 || midnight < Date.UTC(year, month, 1) / 1000);
  if (!isDay || Number(hour) > 23 || Number(minute) > 59 || Number(seconds) >= 61) return NaN;
  const hours = half ? Number(hour) % 12 + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const zoneMinutes = sign ? Number(`${sign}1`) * (60 * Number(match[10]) + Number(match[11])) : 0;
  return midnight + 3600 * hours + 60 * (Number(minute) - zoneMinutes) + Number(seconds);
}

/** `[D-][HH:]MM:SS`, in seconds. */
export function readDuration(text: string): number {
  const match = DURATION.exec(text);
  if (match === null) return placeholder(text);
  const [, days = 0, hours = 0, minutes, seconds] = match;
  const total = 60 * (60 * (24 * Number(days) + Number(hours)) + Number(minutes)) + Number(seconds);
  return total < LONGEST_SECONDS ? total : NaN;
}

/** Slurm's limits are whole minutes, so one that is cut in its seconds has lost nothing. */
export function readLimit(text: string): number {
  return readDuration(text.replace(/^((?:\d+-)?\d+:\d\d)(?::\d?)?\+$/, "$1:00"));
}

/** `TimelimitRaw`, in seconds. */
export function readMinutes(text: string): number {
  const minutes = readCount(text);
  return minutes > 0 ? 60 * minutes : minutes;
}

/** `12`, `1.50K` (1,536), and what a spreadsheet makes of them: `12.0`, `1,024`, `1.2E+01`. */
export function readCount(text: string): number {
  const [, digits, suffix] = /^(\d+(?:\.\d+)?)([KM])$/i.exec(text) ?? [];
  let count;
  if (suffix) count = Math.round(Number(digits) * (/k/i.test(suffix) ? 1024 : 1024 ** 2));
  else if (/^\d+([.,]0{1,2})?$/.test(text)) count = parseInt(text);
  else if (/^\d(\.\d+)?e\+?\d+$/i.test(text)) count = Math.round(Number(text));
  // Three zeros may be thousands or decimals.
  else if (/^\d+\.000$/.test(text)) return NaN;
  else if (/^[1-9]\d{0,2}([,.'\s]\d{3})+$/.test(text)) count = Number(text.replace(/\D/g, ""));
  else return placeholder(text);
  return count <= LARGEST_COUNT ? count : NaN;
}

/** One count out of `cpu=12,mem=48G,node=1`. */
export function readResource(text: string, name: "cpu" | "node"): number {
  if (!text.includes("=")) return isCut(text) ? CUT : placeholder(text);
  const entry = text.toLowerCase().split(",").find((entry) => entry.startsWith(`${name}=`));
  if (entry === undefined) return isCut(text) ? CUT : UNKNOWN;
  return isCut(entry) ? CUT : readCount(entry.slice(name.length + 1));
}

/** How many nodes a `NodeList` names. */
export function readNodeCount(list: string): number {
  return isCut(list) ? CUT : expandNodeList(list).length || UNKNOWN;
}

/** The names in `n[01-04,07],m3`, or none if the list is cut or absurdly long. */
export function expandNodeList(list: string): string[] {
  if (isCut(list) || hasNoNodes(list) || PLACEHOLDER.test(list)) return [];
  let names: string[] = [];
  survives(() => names = expandHostList(list), () => {});
  return names;
}

export function hasNoNodes(list: string): boolean {
  return /^none( assigned|( [a-z]*)?\+)$/i.test(list);
}

function placeholder(text: string): number {
  return PLACEHOLDER.test(text) ? UNKNOWN : /^\d[\d:.T-]*\+$/.test(text) ? CUT : NaN;
}

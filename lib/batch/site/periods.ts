/** The periods in which nodes are not for every job: reservations, outages and maintenance. */

import { InputError, type Place } from "../../base/mod.ts";
import { readInputText } from "../../base/io/mod.ts";
import type { Calendar } from "../logs/calendar.ts";
import { readDate } from "../logs/sacct_values.ts";
import type { NodeTable } from "./conf/nodes.ts";
import type { Configuration } from "./conf/read.ts";
import type { Outage, Reservation } from "./model.ts";
import { Settings } from "./settings.ts";
import { readRows } from "./tables.ts";
import { DAY, type Form, HOUR, itemsOf, TIME } from "./values.ts";

/** For each flag of a recurring reservation, its period and the days on which it falls. */
const RECURRENCES: readonly (readonly [flag: string, seconds: number, weekdays?: number[]])[] = [
  ["HOURLY", HOUR],
  ["DAILY", DAY],
  ["WEEKLY", 7 * DAY],
  ["WEEKDAY", DAY, [1, 2, 3, 4, 5]],
  ["WEEKEND", DAY, [0, 6]],
];
/** A node that only sleeps, or lies in a reservation, has events too. */
const OUT_OF_SERVICE = /\b(DOWN|DRAIN|DRNG|FAIL|INVAL)/i;

/** Reads a date of the run from Unix time or from the site's wall clock. */
export function dateForm(calendar: Calendar): Form<number> {
  return {
    advice: "a date such as 2026-03-01T08:00",
    read(text) {
      if (/^(unknown|none)$/i.test(text)) return Infinity;
      if (/^\d{9,10}$/.test(text)) return Number(text) - calendar.epoch;
      const wallDate = /^\d{4}-/.test(text) ? readDate(text, () => "day first") : NaN;
      return wallDate >= 0 ? calendar.dateOf(wallDate) : undefined;
    },
  };
}

/** Reads what `scontrol show reservation` prints. One that recurs does so until `lastDate`. */
export function readReservations(
  file: string,
  nodeTable: NodeTable,
  calendar: Calendar,
  lastDate: number,
): Reservation[] {
  const date = dateForm(calendar), seen = new Set<string>();
  return recordsOf(file).flatMap(({ settings, place }) => {
    const start = settings.read(date, "StartTime"), end = settings.read(date, "EndTime");
    if (start === undefined || end === undefined) {
      throw new InputError("A reservation needs StartTime and EndTime: add them", place);
    }
    // A name behind a minus is barred, so that the reservation is for nobody in particular.
    const allowed = (key: string) => itemsOf(settings.text(key)).filter((it) => it[0] !== "-");
    const reservation = {
      name: settings.text("ReservationName") ?? "",
      start,
      end,
      nodes: nodeTable.find(itemsOf(settings.text("Nodes")).join(), place),
      users: allowed("Users"),
      accounts: allowed("Accounts"),
      flags: new Set(itemsOf(settings.text("Flags")?.toUpperCase())),
    };
    return reservation.nodes.length > 0 ? periodsOf(reservation, calendar, lastDate) : [];
  }).filter(({ name, start, end }) =>
    end > Math.max(0, start) && seen.size < seen.add(`${name} ${start}`).size
  );
}

/** Reads what `sacctmgr show event` prints. A node that is still out comes back at `lastDate`. */
export function readOutages(
  file: string,
  nodeTable: NodeTable,
  calendar: Calendar,
  lastDate: number,
): Outage[] {
  const date = dateForm(calendar);
  return readRows(file, "events", ["nodename", "timestart"]).flatMap(({ settings, place }) => {
    const start = Math.max(0, settings.read(date, "TimeStart") ?? Infinity);
    const written = settings.read(date, "TimeEnd") ?? Infinity;
    const end = written < Infinity ? written : lastDate;
    if (end <= start || !OUT_OF_SERVICE.test(settings.text("State") ?? "DOWN")) return [];
    return nodeTable.find(settings.text("NodeName") ?? "", place)
      .map((node) => ({ node, start, end }));
  });
}

/** The reservation that a value of `--maintenance` stands for: `START/END`, then `/NODES` or not. */
export function readMaintenance(
  window: string,
  { nodes, nodeTable, partitions }: Configuration,
  calendar: Calendar | undefined,
): Reservation {
  const place = { file: "--maintenance" };
  if (calendar === undefined) {
    throw new InputError("The jobs have no calendar dates: use a log that has them", place);
  }
  const [from = "", to = "", where, ...rest] = window.split("/").map((part) => part.trim());
  const date = dateForm(calendar), start = date.read(from) ?? NaN;
  const end = to[0] === "+" ? start + (TIME.read(to.slice(1)) ?? NaN) : date.read(to) ?? NaN;
  if (!(start < end && end < Infinity) || rest.length > 0) {
    throw new InputError(
      `Cannot read "${window}": write START/END, as in 2026-03-02T08:00/2026-03-03, or ` +
        "START/+HH:MM:SS, and then /PARTITION or /NODES for a part of the machine",
      place,
    );
  }
  const reserved = where === undefined
    ? [...nodes.keys()]
    : partitions.find(({ name }) => name === where)?.nodes ?? nodeTable.require(where, place);
  const flags = new Set(["MAINT"]);
  return { name: "maintenance", start, end, nodes: reserved, users: [], accounts: [], flags };
}

/** Each begins with its name, and may go on over several lines. */
function recordsOf(file: string): { settings: Settings; place: Place }[] {
  const records: { settings: Settings; place: Place }[] = [];
  for (const [at, line] of readInputText(file, "reservations").split(/\r\n?|\n/).entries()) {
    const place = { file, line: at + 1 };
    if (/^\s*ReservationName=/i.test(line)) records.push({ settings: new Settings(), place });
    if (records.length === 0 && !/^\s*(#|No reservations|$)/.test(line)) {
      throw new InputError('Cannot read this: give what "scontrol show reservation" prints', place);
    }
    for (const [, key, text] of line.replace(/\sComment=.*/, "").matchAll(/(\w+)=(\S*)/g)) {
      records.at(-1)?.settings.add({ key: key!, text: text!, place });
    }
  }
  return records;
}

function periodsOf(first: Reservation, calendar: Calendar, lastDate: number): Reservation[] {
  const [, step, weekdays] = RECURRENCES.find(([flag]) => first.flags.has(flag)) ?? [];
  const periods = [first], seconds = first.end - first.start;
  if (step === undefined || !(seconds < Infinity)) return periods;
  for (let wallDate = calendar.wallDateOf(first.start) + step;; wallDate += step) {
    const start = calendar.dateOf(wallDate);
    if (start > lastDate) return periods;
    if (weekdays?.includes(new Date(1000 * wallDate).getUTCDay()) === false) continue;
    periods.push({ ...first, start, end: start + seconds });
  }
}

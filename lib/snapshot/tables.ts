/** The tables of a snapshot that come from the accounting database, and its reservations. */

import { itemsOf } from "../batch/mod.ts";
import type { Aliases } from "./aliases.ts";
import { askEntities, askTable, type Fields, localTime } from "./queries.ts";

const LIMITS = ("GrpTRES GrpTRESMins GrpTRESRunMins GrpJobs GrpJobsAccrue GrpSubmit GrpWall " +
  "MaxTRES MaxTRESPerNode MaxTRESMins MaxWall").split(" ");
const perUserAndAccount = (name: string) => [`${name}PU`, `${name}PA`];

export const ASSOCIATION_COLUMNS = [
  ..."Account User Partition ParentName Share Priority MaxJobs MaxJobsAccrue MaxSubmit".split(" "),
  ...LIMITS,
];
export const QOS_COLUMNS = [
  ..."Name Priority UsageFactor Flags Preempt PreemptMode PreemptExemptTime GraceTime".split(" "),
  ...LIMITS,
  ...["MaxTRES", "MaxJobs", "MaxJobsAccrue", "MaxSubmitJobs"].flatMap(perUserAndAccount),
];
export const EVENT_COLUMNS = ["NodeName", "TimeStart", "TimeEnd", "State"];
export const USAGE_COLUMNS = ["Account", "User", "Partition", "RawUsage"];

/** The database has a row for each period of such a reservation that has passed. */
const RECURRENCE = /^(HOURLY|DAILY|WEEKLY|WEEKDAY|WEEKEND)$/;

/** What `sacctmgr` takes for the period of a snapshot. */
export function periodOf(cluster: string, since: number, until: number): string[] {
  return [`clusters=${cluster}`, `start=${localTime(since)}`, `end=${localTime(until)}`];
}

/** Its rows are sorted, since the order of the real names would give them away. */
export function tableText(
  columns: readonly string[],
  rows: readonly Fields[],
  aliases: Aliases,
): string {
  const cellOf = (column: string, text = "") => {
    if (column === "User") return aliases.personal("user", text);
    if (column === "Account" || column === "ParentName") return aliases.personal("account", text);
    if (column === "Partition") return aliases.shared("partition", text);
    if (column === "Name" || column === "Preempt") return aliases.shared("qos", text);
    if (column === "NodeName") return aliases.shared("node", text);
    return column.includes("TRES") ? aliases.resources(text) : text;
  };
  const lines = rows.map((row) => columns.map((column) => cellOf(column, row[column])).join("|"));
  return [columns.join("|"), ...lines.sort()].map((line) => `${line}\n`).join("");
}

export async function pastReservations(period: readonly string[]): Promise<Fields[]> {
  const rows = await askTable(
    "reservation",
    ["Name", "Start", "End", "Flags", "Nodenames"],
    ...period,
  );
  return rows.map(({ Name = "", Start = "", End = "", Flags, Nodenames = "" }) => ({
    ReservationName: Name,
    StartTime: Start,
    EndTime: End,
    Nodes: Nodenames,
    Flags: itemsOf(Flags).filter((flag) => !RECURRENCE.test(flag)).join(),
  }));
}

export function presentReservations(): Promise<Fields[]> {
  return askEntities("reservations");
}

/** As `scontrol --oneliner show reservation` prints them, without their comments. */
export function reservationsText(reservations: readonly Fields[], aliases: Aliases): string {
  const people = (kind: "user" | "account", list: string | undefined) =>
    itemsOf(list).filter((name) => name[0] !== "-").map((name) => aliases.personal(kind, name));
  return reservations.map((
    { ReservationName, StartTime, EndTime, Nodes, Flags, Users, Accounts },
  ) =>
    `ReservationName=${aliases.personal("reservation", ReservationName).replace(/\s/g, "_")} ` +
    `StartTime=${StartTime} EndTime=${EndTime} Nodes=${aliases.hostList("node", Nodes)} ` +
    `Flags=${Flags} Users=${people("user", Users)} Accounts=${people("account", Accounts)}\n`
  ).join("");
}

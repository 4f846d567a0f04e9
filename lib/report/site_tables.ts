/** Reads what a batch run knows of its site: outages, groups of jobs and the calendar. */

import { BATCH_COLUMNS, type BatchFigures } from "../base/mod.ts";
import { readTable } from "../base/formats/mod.ts";
import { BlockList } from "./blocks.ts";
import { clockSecondsIn } from "./clock_text.ts";
import { hostsIn } from "./jobs_table.ts";
import type { Calendar, JobGroup, Outages } from "./model.ts";
import { countBusyHosts, timeFrom } from "./steps.ts";

export function readOutages(path: string, figures: BatchFigures): Outages | undefined {
  const { computeHosts, makespanSeconds } = figures;
  const list = new BlockList(), causes: string[] = [], areOpen: boolean[] = [];
  readTable(path, "outages", ["start_time", "end_time", "hosts"], (row) => {
    const start = row.number("start_time"), end = row.optionalNumber("end_time");
    if (end < start) {
      throw row.fault(`This outage ends at ${end}, before its start: swap its dates`);
    }
    const isOpen = Number.isNaN(end), drawnEnd = isOpen ? Math.max(start, makespanSeconds) : end;
    hostsIn(row, "hosts").forEachRange((first, last) => {
      list.add(start, drawnEnd, first, last - first + 1, causes.length);
    });
    causes.push(row.text("cause"));
    areOpen.push(isOpen);
  });
  if (list.length === 0) return undefined;
  const blocks = list.sorted();
  const downHosts = countBusyHosts(
    blocks,
    computeHosts,
    Math.min(0, blocks.starts[0]!),
    makespanSeconds,
  );
  return { blocks, causes, areOpen, downHosts };
}

export function readGroups(path: string): JobGroup[] {
  const groups: JobGroup[] = [];
  readTable(path, "figures by group", ["kind", "name"], (row) => {
    const figures = row.columns.filter(isFigure)
      .map((column) => [column, row.optionalNumber(column)] as const)
      .filter(([, value]) => !Number.isNaN(value));
    groups.push({ kind: row.text("kind"), name: row.text("name"), figures });
  });
  return groups;
}

/** Any other column is someone's remarks. */
function isFigure(column: string): boolean {
  return BATCH_COLUMNS.includes(column.replace(/^log_/, "")) || column.endsWith("_hours");
}

export function readCalendar(path: string): Calendar | undefined {
  const dates: number[] = [], clockSeconds: number[] = [];
  readTable(path, "calendar", ["time", "date"], (row) => {
    const date = timeFrom(dates.at(-1) ?? -Infinity, row);
    const seconds = clockSecondsIn(row.text("date"));
    if (Number.isNaN(seconds)) {
      throw row.fault(
        `Cannot use "${row.text("date")}" as a date: write it as 2026-01-31T08:15:00`,
      );
    }
    dates.push(date);
    clockSeconds.push(seconds);
  });
  if (dates.length === 0) return undefined;
  return { dates: Float64Array.from(dates), clockSeconds: Float64Array.from(clockSeconds) };
}

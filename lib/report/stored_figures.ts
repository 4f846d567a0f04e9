/** Sweep folders of prony 0.1.0 hold Batsim's figures, whose means count the rejected jobs. */

import { join } from "@std/path";
import { BATCH_COLUMNS, columnsOf, InputError, roundFixed } from "../base/mod.ts";
import { filesBelow, statusOf } from "../base/io/mod.ts";
import { readBatchRun } from "./batch_run.ts";

type Figures = Record<string, number>;

const FIRST_ADDED = BATCH_COLUMNS.indexOf("nb_jobs_ran");

/** Whether these are the names of a batch run's figures as prony 0.1.0 stored them. */
export function areBatsimFigures(names: readonly string[]): boolean {
  return ["mean_slowdown", "nb_jobs", "nb_jobs_rejected"].every((name) => names.includes(name)) &&
    !BATCH_COLUMNS.slice(FIRST_ADDED).some((name) => names.includes(name));
}

/** Our figures for the run in `folder`: from its tables, or else those that `stored` still tells. */
export function correctedFigures(stored: Figures, folder: string): Figures {
  return figuresOfTables(folder) ?? overJobsThatRan(stored);
}

/** Nothing if the tables are gone or damaged. */
function figuresOfTables(folder: string): Figures | undefined {
  const prefix = statusOf(folder)?.isDirectory ? findPrefix(folder) : undefined;
  if (prefix === undefined) return undefined;
  const totals = (name: string) => name === "schedule.csv" ? `${prefix}_${name}` : undefined;
  try {
    return columnsOf(readBatchRun(prefix, `${prefix}_jobs.csv`, totals).figures);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Means can be divided anew. Slowdowns cannot be rid of the jobs that took no time. */
function overJobsThatRan(stored: Figures): Figures {
  const { mean_slowdown: _mean, max_slowdown: _max, ...figures } = stored;
  const ran = figures.nb_jobs! - figures.nb_jobs_rejected!;
  for (const name of ["mean_waiting_time", "mean_turnaround_time"]) {
    if (ran > 0 && name in figures) {
      figures[name] = roundFixed(figures[name]! * figures.nb_jobs! / ran, 6);
    } else delete figures[name];
  }
  return { ...figures, nb_jobs_ran: ran };
}

/** The prefix of a run's results may have been a pattern, which only the run could fill in. */
function findPrefix(folder: string): string | undefined {
  return filesBelow(folder).filter((name) => name.endsWith("_schedule.csv"))
    .map((name) => join(folder, name.slice(0, -"_schedule.csv".length)))
    .find((prefix) => statusOf(`${prefix}_jobs.csv`));
}

/** The headline figures of a run, from the files that it wrote. */

import { InputError } from "../base/errors.ts";
import { readTable } from "../base/table.ts";
import { filesBelow, readRecord } from "./files.ts";
import type { Run, SweepCommand } from "./model.ts";

export const FIGURE_NAMES: Readonly<Record<SweepCommand, readonly string[]>> = {
  batch: [
    "makespan",
    "mean_waiting_time",
    "max_waiting_time",
    "mean_turnaround_time",
    "mean_slowdown",
    "max_slowdown",
    "nb_jobs",
    "nb_jobs_success",
    "nb_jobs_killed",
    "nb_jobs_rejected",
    "consumed_joules",
  ],
  replay: ["makespan", "ranks", "mean_computing_time", "mean_waiting_time"],
  run: ["makespan", "actors", "actors_killed"],
};

type Figures = Record<string, number>;

/** Nothing if the run has not written them, as when its own code ends the process. */
export function readFigures(command: SweepCommand, run: Run, folder: string): Figures | undefined {
  if (command === "batch") return readSchedule(folder, run.flags.includes("--energy"));
  const name = run.outputs.find(([flag]) => flag === "--figures")?.[1];
  return name === undefined ? {} : readRecord<Figures>(`${folder}/${name}`) as Figures | undefined;
}

function readSchedule(folder: string, countsEnergy: boolean): Figures | undefined {
  // The prefix may be a pattern, which only the run could fill in.
  const file = filesBelow(folder).find((name) => name.endsWith("_schedule.csv"));
  const names = FIGURE_NAMES.batch.filter((name) => countsEnergy || name !== "consumed_joules");
  let figures: Figures | undefined;
  try {
    if (file === undefined) return undefined;
    readTable(`${folder}/${file}`, "results", names, (row) => {
      figures = Object.fromEntries(names.map((name) => [name, row.number(name)]));
    });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  return figures;
}

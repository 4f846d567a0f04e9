/** Reads the files of one batch run, ours or Batsim's. Only the table of jobs is needed. */

import { InputError } from "../base/mod.ts";
import { readInputText } from "../base/io/mod.ts";
import { readTable } from "../base/formats/mod.ts";
import { rowsCovered } from "./blocks.ts";
import { readJobs } from "./jobs_table.ts";
import { inLanes } from "./lanes.ts";
import type { BatchRun, Steps } from "./model.ts";
import { readCalendar, readGroups, readOutages } from "./site_tables.ts";
import { countBusyHosts, countWaitingJobs, integralOf, StepList, timeFrom } from "./steps.ts";
import { readTotals, readTotalsInJson } from "./totals.ts";

const MOST_HOSTS = 1e8;

/** `companion` finds the run's other files by what follows the prefix. */
export function readBatchRun(
  name: string,
  jobsPath: string,
  companion: (name: string) => string | undefined,
): BatchRun {
  const { jobs, rejectedJobs, blocks, ended } = readJobs(jobsPath, companion("log_waits.csv"));
  const notes: string[] = [];
  const marker = companion("partial");
  if (marker !== undefined) {
    const cause = /^Cause: .*/m.exec(readInputText(marker, "marker of partial results"))?.[0];
    notes.push(
      "Partial results: jobs that had not ended are missing from every figure and chart. " +
        (cause ?? "The run is still going, or was killed or crashed."),
    );
  }
  const read = <Content>(name: string, reader: (path: string) => Content) => {
    const path = companion(name);
    // A killed run leaves files with not even a header.
    return path === undefined || marker && Deno.statSync(path).size === 0
      ? undefined
      : reader(path);
  };
  const totals = read("schedule.csv", readTotals) ?? read("schedule.json", readTotalsInJson);
  const hostCount = totals?.hostCount ?? rowsCovered(blocks);
  if (hostCount > MOST_HOSTS) {
    throw new InputError(`Cannot draw ${hostCount} hosts: check the hosts' numbers`, {
      file: jobsPath,
    });
  }
  const isWhole = marker === undefined && totals?.jobCount === ended.counts().total;
  if (totals === undefined) {
    notes.push(
      "With no totals in a _schedule.csv, the machine's size and utilisation are unknown.",
    );
  } else if (marker === undefined && !isWhole) {
    notes.push(
      `The totals count ${totals.jobCount} jobs, but the table of jobs has ` +
        `${ended.counts().total}: it was cut or filtered, or is another run's. ` +
        "Its figures have no utilisation and no energy.",
    );
  }
  const busyHosts = countBusyHosts(blocks, hostCount, ended.firstSubmitDate);
  const cores = read("cores.csv", readCores);
  const isCut = cores !== undefined && cores.busy.values.at(-1) !== 0;
  if (isWhole && isCut && jobs.names.length > 0) {
    notes.push("The table of cores stops before the last job's end, so there is no utilisation.");
  }
  const figures = ended.figures({
    computeHosts: hostCount,
    computeCores: cores?.count,
    busySeconds: isWhole && !isCut ? integralOf(cores?.busy ?? busyHosts) : null,
    consumedJoules: isWhole && totals.joules > 0 ? totals.joules : null,
  });
  return {
    name,
    isPartial: marker !== undefined,
    notes,
    figures,
    knowsHosts: totals !== undefined,
    jobs,
    rejectedJobs,
    firstSubmitDate: ended.firstSubmitDate,
    blocks: inLanes(blocks),
    busyHosts,
    busyCores: cores?.busy,
    waitingJobs: countWaitingJobs(jobs.submitDates, jobs.startDates, figures.makespanSeconds),
    watts: read("consumed_energy.csv", readWatts),
    outages: read("outages.csv", (path) => readOutages(path, figures)),
    groups: read("groups.csv", readGroups),
    calendar: read("calendar.csv", readCalendar),
  };
}

/** The machine's `count` is unknown if no job has started. */
function readCores(path: string): { count: number | undefined; busy: Steps } {
  const list = new StepList();
  let count: number | undefined, lastDate = 0;
  readTable(path, "cores in use", ["time", "nb_busy_cores", "nb_cores"], (row) => {
    list.set(lastDate = timeFrom(lastDate, row), row.number("nb_busy_cores"));
    count = row.number("nb_cores");
  });
  return { count, busy: list.steps() };
}

/** The mean power between each two dates of the energy used so far. */
function readWatts(path: string): Steps {
  const list = new StepList();
  let lastDate = 0, lastJoules = 0;
  readTable(path, "energy over time", ["time", "energy"], (row) => {
    const date = timeFrom(lastDate, row), joules = row.number("energy");
    if (date === lastDate) return;
    list.set(lastDate, (joules - lastJoules) / (date - lastDate));
    [lastDate, lastJoules] = [date, joules];
  });
  list.set(lastDate, 0);
  return list.steps();
}

/** Reads `PREFIX_jobs.csv`, and the real waits that go with it. */

import { EndedJobs, type FinalState, IdSet } from "../base/mod.ts";
import { readTable, type Row } from "../base/formats/mod.ts";
import { BlockList, type Blocks } from "./blocks.ts";
import type { Jobs } from "./model.ts";

/** The columns that are empty for a job that never started. */
const COLUMNS_OF_A_RUN = ["starting_time", "finish_time", "allocated_resources"];
const COLUMNS = ["job_id", "submission_time", "final_state", ...COLUMNS_OF_A_RUN];

/** The first four are in the order of `OUTCOMES`. */
const FINAL_STATES: readonly FinalState[] = [
  "COMPLETED_SUCCESSFULLY",
  "COMPLETED_FAILED",
  "COMPLETED_WALLTIME_REACHED",
  "COMPLETED_KILLED",
  "REJECTED",
];

/** Dates are written with six decimals. */
const ROUNDING_SECONDS = 2e-6;

interface JobsTable {
  readonly jobs: Jobs;
  readonly blocks: Blocks;
  readonly ended: EndedJobs;
}

export function readJobs(path: string, logWaitsPath: string | undefined): JobsTable {
  const ids: string[] = [], workloads: string[] = [], outcomes: number[] = [];
  const submits: number[] = [], starts: number[] = [], finishes: number[] = [];
  const limits: number[] = [], blocks = new BlockList();
  const ended = new EndedJobs();
  readTable(path, "table of jobs", COLUMNS, (row) => {
    const submit = row.number("submission_time"), state = stateOf(row);
    if (state === "REJECTED" || COLUMNS_OF_A_RUN.every((column) => row.text(column) === "")) {
      return ended.addUnstarted(state);
    }
    const start = row.number("starting_time"), finish = row.number("finish_time");
    // A job that the scheduler registers may bear a date after its start, and its row then says so.
    const isEarly = start < submit - ROUNDING_SECONDS && !(row.optionalNumber("waiting_time") < 0);
    if (isEarly || finish < start) {
      throw row.fault(
        `This job is submitted at ${submit}, starts at ${start} and finishes at ${finish}: ` +
          "these dates must be in order",
      );
    }
    ended.addStarted(state, submit, start, finish);
    hostsOf(row).forEachRange((first, last) => {
      blocks.add(start, finish, first, last - first + 1, ids.length);
    });
    ids.push(row.text("job_id"));
    workloads.push(row.text("workload_name"));
    outcomes.push(FINAL_STATES.indexOf(state));
    submits.push(Math.min(submit, start));
    starts.push(start);
    finishes.push(finish);
    limits.push(row.optionalNumber("requested_time"));
  });
  const hasOneWorkload = workloads.every((name) => name === workloads[0]);
  const jobs = {
    names: hasOneWorkload ? ids : ids.map((id, job) => `${workloads[job]}!${id}`),
    submitDates: Float64Array.from(submits),
    startDates: Float64Array.from(starts),
    finishDates: Float64Array.from(finishes),
    limitSeconds: Float64Array.from(limits).map((limit) => limit > 0 ? limit : NaN),
    logWaitSeconds: readLogWaits(logWaitsPath, ids, workloads),
    outcomes: Int32Array.from(outcomes),
  };
  return { jobs, blocks: blocks.sorted(), ended };
}

function stateOf(row: Row): FinalState {
  const text = row.text("final_state").toUpperCase();
  const state = FINAL_STATES.find((known) => known === text);
  if (state !== undefined) return state;
  throw row.fault(`Unknown final state "${text}": use one of ${FINAL_STATES.join(", ")}`);
}

function hostsOf(row: Row): IdSet {
  const text = row.text("allocated_resources"), hosts = IdSet.parse(text);
  if (hosts !== undefined) return hosts;
  throw row.fault(
    `Cannot use "${text}" as hosts, which read like "0-2 5". If a spreadsheet took a range for ` +
      'a date, import the first file again with "allocated_resources" as text',
  );
}

/** With several workloads, a row names its own. */
function readLogWaits(path: string | undefined, ids: string[], workloads: string[]): Float64Array {
  const waits = new Float64Array(ids.length).fill(NaN);
  if (path === undefined) return waits;
  const jobByName = new Map(ids.map((id, job) => [`${workloads[job]}!${id}`, job]));
  readTable(path, "log's waits", ["job_id", "log_waiting_time"], (row) => {
    const workload = row.text("workload_name") || workloads[0];
    const job = jobByName.get(`${workload}!${row.text("job_id")}`);
    const wait = row.optionalNumber("log_waiting_time");
    if (job !== undefined && wait >= 0) waits[job] = wait;
  });
  return waits;
}

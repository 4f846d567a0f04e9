/** Reads `PREFIX_jobs.csv`, and the real waits that go with it. */

import { EndedJobs, type FinalState, IdSet } from "../base/mod.ts";
import { readTable, type Row } from "../base/formats/mod.ts";
import { BlockList, type Blocks } from "./blocks.ts";
import { foldAttempts } from "./attempts.ts";
import { type Jobs, REQUEUED } from "./model.ts";

/** The columns that are empty for a job that never started. */
const COLUMNS_OF_A_RUN = ["starting_time", "finish_time", "allocated_resources"];
const COLUMNS = ["job_id", "submission_time", "final_state", ...COLUMNS_OF_A_RUN];

type State = FinalState | "REQUEUED";

/** All but the last are in the order of `OUTCOMES`. */
const FINAL_STATES: readonly State[] = [
  "COMPLETED_SUCCESSFULLY",
  "COMPLETED_FAILED",
  "COMPLETED_WALLTIME_REACHED",
  "COMPLETED_KILLED",
  "REQUEUED",
  "REJECTED",
];

/** Dates are written with six decimals. */
const ROUNDING_SECONDS = 2e-6;

interface JobsTable {
  readonly jobs: Jobs;
  readonly rejectedJobs: string[];
  readonly blocks: Blocks;
  readonly ended: EndedJobs;
}

export function readJobs(path: string, logWaitsPath: string | undefined): JobsTable {
  const ids: string[] = [], workloads: string[] = [], outcomes: number[] = [];
  const submits: number[] = [], starts: number[] = [], finishes: number[] = [];
  const limits: number[] = [], blocks = new BlockList();
  const ended = new EndedJobs(), rejectedJobs: string[] = [];
  readTable(path, "table of jobs", COLUMNS, (row) => {
    const submit = row.number("submission_time"), state = stateOf(row);
    if (state === "REJECTED" || COLUMNS_OF_A_RUN.every((column) => row.text(column) === "")) {
      if (state === "REJECTED") rejectedJobs.push(row.text("job_id"));
      if (state !== "REQUEUED") ended.addUnstarted(state);
      return;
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
    hostsIn(row, "allocated_resources").forEachRange((first, last) => {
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
  const fullIds = ids.map((id, job) => `${workloads[job]}!${id}`);
  const attempts = {
    submitDates: Float64Array.from(submits),
    startDates: Float64Array.from(starts),
    finishDates: Float64Array.from(finishes),
    outcomes: Int32Array.from(outcomes),
  };
  const { lastAttempts, ...earlier } = foldAttempts(fullIds, attempts);
  outcomes.forEach((outcome, job) => {
    if (outcome === REQUEUED) return;
    const ran = earlier.earlierRunSeconds[job]!, waited = earlier.earlierWaitSeconds[job]!;
    const state = FINAL_STATES[outcome] as FinalState;
    ended.addStarted(state, submits[job]! - waited - ran, starts[job]! - ran, finishes[job]!);
  });
  const logWaitSeconds = new Float64Array(ids.length).fill(NaN);
  if (logWaitsPath !== undefined) {
    const waits = readLogWaits(logWaitsPath, workloads[0]);
    fullIds.forEach((id, job) => {
      if (waits.has(id)) logWaitSeconds[lastAttempts.get(job) ?? job] = waits.get(id)!;
    });
  }
  const jobs = {
    ...attempts,
    ...earlier,
    names: workloads.every((name) => name === workloads[0]) ? ids : fullIds,
    limitSeconds: Float64Array.from(limits).map((limit) => limit > 0 ? limit : NaN),
    logWaitSeconds,
  };
  return { jobs, rejectedJobs, blocks: blocks.sorted(), ended };
}

function stateOf(row: Row): State {
  const text = row.text("final_state").toUpperCase();
  const state = FINAL_STATES.find((known) => known === text);
  if (state !== undefined) return state;
  throw row.fault(`Unknown final state "${text}": use one of ${FINAL_STATES.join(", ")}`);
}

export function hostsIn(row: Row, column: string): IdSet {
  const text = row.text(column), hosts = IdSet.parse(text);
  if (hosts !== undefined) return hosts;
  throw row.fault(
    `Cannot use "${text}" as hosts, which read like "0-2 5". If a spreadsheet took a range for ` +
      `a date, import the first file again with "${column}" as text`,
  );
}

/** The known waits by `WORKLOAD!ID`. With several workloads, a row names its own. */
function readLogWaits(path: string, onlyWorkload: string | undefined): Map<string, number> {
  const waits = new Map<string, number>();
  readTable(path, "log's waits", ["job_id", "log_waiting_time"], (row) => {
    const wait = row.optionalNumber("log_waiting_time");
    if (wait >= 0) {
      waits.set(`${row.text("workload_name") || onlyWorkload}!${row.text("job_id")}`, wait);
    }
  });
  return waits;
}

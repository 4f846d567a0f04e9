/** Small result files, worked out by hand. */

import { csvParse } from "d3-dsv";

export const JOBS_HEADER = "job_id,workload_name,submission_time,requested_time,final_state," +
  "starting_time,finish_time,allocated_resources\n";

export function rowsOf(path) {
  return csvParse(Deno.readTextFileSync(path));
}

export const SWEEP = `run,--hosts,--scheduler,status,wall_seconds,mean_wait_seconds,slowdown
1,16,fcfs,ok,0.5,100,9
2,16,easy,ok,0.5,60,5
3,32,fcfs,ok,0.5,40,4
4,32,easy,<b>timed out</b>,60,1,
5,8,fcfs,OK,0.5,110,20
6,8,easy,ok,0.5,90,12
7,32,easy,pending,,,
`;

export const DAY = 86400;

/**
 * Four hosts for 139 days from 1 March 2026, with a change of the clock on the 29th. Job `a` waits
 * for nothing, `b` for 10 days, and `c`, which alone has host 3, for 100.
 */
export function writeSite(folder, prefix = "site") {
  const job = (id, submit, start, finish, hosts) =>
    `${id},w0,${submit * DAY},-1,COMPLETED_SUCCESSFULLY,${start * DAY},${finish * DAY},${hosts}\n`;
  const files = {
    jobs: JOBS_HEADER + job("a", 0, 0, 10, "0-2") + job("b", 0, 10, 60, "0 2") +
      job("c", 30, 130, 139, "3") + "no,w0,5,-1,REJECTED,,,\n",
    schedule: "nb_computing_machines,nb_jobs\n4,4\n",
    log_waits: `job_id,log_waiting_time\na,${2 * DAY}\nb,${4 * DAY}\nc,${50 * DAY}\n`,
    calendar: `time,date\n0,2026-03-01T00:00:00\n${28 * DAY + 7200},2026-03-29T03:00:00\n`,
    outages: `start_time,end_time,hosts,cause\n${70 * DAY},${80 * DAY},0-3,maintenance\n` +
      `${100 * DAY},,1,failure\n`,
    groups: "kind,name,nb_jobs,mean_waiting_time,log_mean_waiting_time\n" +
      "partition,cpu,2,432000,259200\npartition,gpu,1,8640000,4320000\n",
  };
  for (const [name, text] of Object.entries(files)) folder.write(`${prefix}_${name}.csv`, text);
}

/**
 * Three seeds. On 8 hosts, fcfs waits 10, 20 and 60 s and easy 9, 18 and 54 s. On 16, the third
 * run of easy failed. Every makespan is 100 s, and the runs on 8 hosts rejected 2 jobs.
 */
export const REPLICATED = `run,--hosts,--scheduler,seed,status,wall_seconds,makespan,\
mean_waiting_time,nb_jobs_rejected
r1,8,fcfs,1,ok,1,100,10,2
r2,8,fcfs,2,ok,1,100,20,2
r3,8,fcfs,3,ok,1,100,60,2
r4,8,easy,1,ok,1,100,9,2
r5,8,easy,2,ok,1,100,18,2
r6,8,easy,3,ok,1,100,54,2
r7,16,fcfs,1,ok,1,100,1,0
r8,16,fcfs,2,ok,1,100,2,0
r9,16,fcfs,3,ok,1,100,6,0
r10,16,easy,1,ok,1,100,0.125,0
r11,16,easy,2,ok,1,100,0.375,0
r12,16,easy,3,timed out,9,,,
`;

/** The seconds in `90 s` or `2.5 min (150 s)`. */
export const secondsIn = (text) => Number(/([\d,.]+) s\)?$/.exec(text)[1].replaceAll(",", ""));

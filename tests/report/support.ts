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

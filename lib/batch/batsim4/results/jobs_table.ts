/** `PREFIX_jobs.csv` */

import { Phrase } from "../../../base/io/mod.ts";
import type { JobRecord } from "../../observer.ts";
import { finishDateOf, hasRun, stretchOf } from "./job_times.ts";
import type { Table } from "../../output/table.ts";

export const JOBS_HEADER = "job_id,workload_name,profile,submission_time," +
  "requested_number_of_resources,requested_time,success,final_state,starting_time," +
  "execution_time,finish_time,waiting_time,turnaround_time,stretch,allocated_resources," +
  "consumed_energy,metadata";

const CELLS_OF_A_RUN = 8;
const NONE = new Phrase("-1.000000");
const SUCCESS = new Phrase("1,COMPLETED_SUCCESSFULLY");

export function writeJobRow(
  table: Table,
  record: JobRecord,
  hasEnergy: boolean,
  quotesMetadata: boolean,
): void {
  const { job, state, startDate } = record;
  table.text(job.shortId);
  table.text(job.workload.name);
  table.text(job.profile.name);
  table.real(job.submitDate);
  table.integer(job.hostCount);
  if (job.walltimeSeconds === Infinity) table.cells(NONE);
  else table.real(job.walltimeSeconds);
  if (state === "COMPLETED_SUCCESSFULLY") table.cells(SUCCESS);
  else {
    table.integer(0);
    table.word(record.interruption?.isRequeued ? "REQUEUED" : state);
  }
  if (hasRun(record)) {
    const finishDate = finishDateOf(record);
    table.real(startDate);
    table.real(finishDate - startDate);
    table.real(finishDate);
    table.real(startDate - job.submitDate);
    table.real(finishDate - job.submitDate);
    table.real(stretchOf(finishDate - job.submitDate, finishDate - startDate));
    table.ids(record.hosts);
    if (hasEnergy) table.real(record.hostJoules);
    else table.cells(NONE);
  } else {
    for (let cell = 0; cell < CELLS_OF_A_RUN; cell++) table.word("");
  }
  if (quotesMetadata) table.quoted(record.metadata);
  else table.text(record.metadata);
  table.endRow();
}

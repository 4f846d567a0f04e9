/** `PREFIX_schedule.csv` */

import manifest from "../../../../deno.json" with { type: "json" };
import type { Table } from "../../output/table.ts";
import type { Summary } from "../../output/tally.ts";

/** The release whose results prony gives, then who really ran, as semantic versions allow. */
export const BATSIM_VERSION = `4.2.1+prony.${manifest.version}`;

export const SCHEDULE_HEADER = "batsim_version,consumed_joules,makespan,max_slowdown," +
  "max_turnaround_time,max_waiting_time,mean_slowdown,mean_turnaround_time,mean_waiting_time," +
  "nb_computing_machines,nb_grouped_switches,nb_jobs,nb_jobs_finished,nb_jobs_killed," +
  "nb_jobs_rejected,nb_jobs_success,nb_machine_switches,scheduling_time,simulation_time," +
  "success_rate,time_computing,time_idle,time_sleeping,time_switching_off,time_switching_on," +
  "time_unavailable";

/** Real seconds, which differ from one run to the next. */
export interface WallClock {
  readonly schedulingSeconds: number;
  readonly simulationSeconds: number;
}

export function writeScheduleRow(table: Table, summary: Summary, clock: WallClock): void {
  const { figures, hostSeconds } = summary;
  const { total: jobs, rejected, succeeded: successful } = figures.jobs;
  // Batsim divides by the rejected jobs too.
  const perJob = (amount: number) => jobs > 0 ? amount / jobs : 0;
  const spreads = [summary.stretch, summary.turnaroundSeconds, summary.waitSeconds];
  table.word(BATSIM_VERSION);
  table.real(summary.energy?.spanJoules ?? 0);
  table.real(figures.makespanSeconds);
  for (const { max } of spreads) table.real(max);
  for (const { sum } of spreads) table.real(perJob(sum));
  table.integer(figures.computeHosts);
  table.integer(summary.switchRequests);
  table.integer(jobs);
  table.integer(jobs - rejected);
  table.integer(jobs - rejected - successful);
  table.integer(rejected);
  table.integer(successful);
  table.integer(summary.hostSwitches);
  table.real(clock.schedulingSeconds);
  table.real(clock.simulationSeconds);
  table.real(perJob(successful));
  table.real(hostSeconds.computing + hostSeconds.busyStorage);
  table.real(hostSeconds.idle);
  table.real(hostSeconds.sleeping);
  table.real(hostSeconds.switchingOff);
  table.real(hostSeconds.switchingOn);
  table.real(hostSeconds.unavailable);
  table.endRow();
}

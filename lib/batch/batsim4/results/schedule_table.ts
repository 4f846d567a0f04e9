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
  const totals: Record<string, number> = {
    ...totalsOf(summary),
    scheduling_time: clock.schedulingSeconds,
    simulation_time: clock.simulationSeconds,
  };
  table.word(BATSIM_VERSION);
  for (const name of SCHEDULE_HEADER.split(",").slice(1)) {
    if (name.startsWith("nb_")) table.integer(totals[name]!);
    else table.real(totals[name]!);
  }
  table.endRow();
}

/** The totals that Batsim 4 and 5 both give, in the order of their names. */
export function totalsOf(summary: Summary): Record<string, number> {
  const { headline, hostSeconds, stretch, turnaroundSeconds, waitSeconds } = summary;
  const { total: jobs, rejected, succeeded } = headline.jobs;
  // Batsim divides by the rejected jobs too.
  const perJob = (amount: number) => jobs > 0 ? amount / jobs : 0;
  return {
    consumed_joules: summary.energy?.spanJoules ?? 0,
    makespan: headline.makespanSeconds,
    max_slowdown: stretch.max,
    max_turnaround_time: turnaroundSeconds.max,
    max_waiting_time: waitSeconds.max,
    mean_slowdown: perJob(stretch.sum),
    mean_turnaround_time: perJob(turnaroundSeconds.sum),
    mean_waiting_time: perJob(waitSeconds.sum),
    nb_computing_machines: headline.computeHosts,
    nb_grouped_switches: summary.switchRequests,
    nb_jobs: jobs,
    nb_jobs_finished: jobs - rejected,
    nb_jobs_killed: jobs - rejected - succeeded,
    nb_jobs_rejected: rejected,
    nb_jobs_success: succeeded,
    nb_machine_switches: summary.hostSwitches,
    success_rate: perJob(succeeded),
    time_computing: hostSeconds.computing + hostSeconds.busyStorage,
    time_idle: hostSeconds.idle,
    time_sleeping: hostSeconds.sleeping,
    time_switching_off: hostSeconds.switchingOff,
    time_switching_on: hostSeconds.switchingOn,
    time_unavailable: hostSeconds.unavailable,
  };
}

/** Scales the work that is submitted, and leaves the calendar as it is. */

import type { JobSpec, Workload } from "../workload/model.ts";

/**
 * Copies or drops jobs at even steps among those of one partition and of about one size, so that the
 * mix stays the same. The copies of a job arrive between it and the next of its kind.
 */
export function withLoad(workload: Workload, factor: number): Workload {
  const taken = new Set(workload.jobs.map(({ shortId }) => shortId));
  const kept = new Set<JobSpec>(), copies: JobSpec[] = [];
  const byPartition = Map.groupBy(workload.jobs, ({ submission }) => submission?.partition);
  for (const own of byPartition.values()) {
    const kinds = [...Map.groupBy(own, (job) => Math.round(Math.log2(workOf(job))))]
      .sort(([one], [other]) => other - one).map(([, jobs]) => jobs);
    // What the large jobs leave of the work is made up by the smaller, one job of each kind at most.
    let owedWork = 0;
    for (const jobs of kinds) {
      let owed = Math.max(-0.5, Math.min(0.5, owedWork / workOf(jobs[0]!)));
      jobs.forEach((job, at) => {
        const count = Math.max(0, Math.round(owed += factor));
        owed -= count;
        owedWork += (factor - count) * workOf(job);
        if (count > 0) kept.add(job);
        const gap = (jobs[at + 1] ?? job).submitDate - job.submitDate;
        for (let copy = 1; copy < count; copy++) {
          copies.push(copyOf(job, Math.round(gap * copy / count), taken));
        }
      });
    }
  }
  const jobs = [...workload.jobs.filter((job) => kept.has(job)), ...copies];
  return { ...workload, jobs: jobs.sort((one, other) => one.submitDate - other.submitDate) };
}

/** In core-seconds, or in host-seconds for a job that states no demand. */
function workOf({ demand, hostCount, profile, walltimeSeconds }: JobSpec): number {
  const size = demand ? demand.tasks * demand.coresPerTask : hostCount;
  const seconds = profile.kind === "delay" ? profile.seconds : walltimeSeconds;
  return size * (seconds > 1 && seconds < Infinity ? seconds : 1);
}

function copyOf(job: JobSpec, delaySeconds: number, taken: Set<string>): JobSpec {
  let number = 1;
  while (taken.has(`${job.shortId}~copy${number}`)) number++;
  const shortId = `${job.shortId}~copy${number}`, submitDate = job.submitDate + delaySeconds;
  taken.add(shortId);
  const later = (date: number | undefined) => date === undefined ? date : date + delaySeconds;
  const { submission } = job;
  return {
    ...job,
    id: `${job.workload.name}!${shortId}`,
    shortId,
    submitDate,
    submission: submission &&
      {
        ...submission,
        beginDate: later(submission.beginDate),
        cancelDate: later(submission.cancelDate),
      },
    logWaitSeconds: undefined,
    json: { ...job.json, id: shortId, subtime: submitDate },
  };
}

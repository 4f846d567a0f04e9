/** Lets a seed decide what the order of a file, or the last bits of a date, would decide. */

import { Generator } from "../../base/mod.ts";
import type { JobSpec, Workload } from "../workload/model.ts";

/** Of the streams of the run's seed. */
const TIE_STREAM = 2;
/** Far above the drift of Batsim's clock, and too little to show in a date of six decimals. */
const LONGEST_LAG_SECONDS = 4e-7;

/**
 * Shuffles the jobs of each date, and has them arrive a moment late. A job's end inherits the lag of
 * its start, so ends and submissions of one date then come in a random order. No job changes places
 * with one that has a dependency, whose meaning rests on what was submitted before it.
 */
export function withShuffledTies(workloads: readonly Workload[], seed: number): Workload[] {
  const generator = new Generator(seed, TIE_STREAM);
  return workloads.map((workload) => {
    const jobs: JobSpec[] = [], lagsByDate = new Map<number, number>();
    let firstMovable = 0;
    for (const job of workload.jobs) {
      if (!lagsByDate.has(job.submitDate)) {
        lagsByDate.set(job.submitDate, LONGEST_LAG_SECONDS * generator.fraction());
        firstMovable = jobs.length;
      }
      if (job.submission?.dependency !== undefined) {
        firstMovable = jobs.push(job);
        continue;
      }
      const position = firstMovable + generator.below(jobs.length - firstMovable + 1);
      jobs.push(jobs[position] ?? job);
      jobs[position] = job;
    }
    const arrivalOf = ({ submitDate }: JobSpec) => submitDate + lagsByDate.get(submitDate)!;
    return { ...workload, jobs, arrivalOf };
  });
}

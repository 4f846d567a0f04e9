/** Refuses, before the run, jobs with which a built-in policy can give no meaningful result. */

import { InputError, plural } from "../../../base/mod.ts";
import type { Scenario } from "../../setup.ts";
import type { JobSpec } from "../../workload/model.ts";
import type { PolicySettings } from "./options.ts";
import { SLOWDOWNS } from "./queue.ts";

export interface Policy {
  readonly name: string;
  readonly settings: PolicySettings;
  /** Whether it rejects a job that has no walltime. */
  readonly plans: boolean;
}

type Wish = Pick<JobSpec, "hostCount" | "walltimeSeconds">;

export function checkFitness(
  { name, settings: { order }, plans }: Policy,
  { workloads, workflows }: Pick<Scenario, "workloads" | "workflows">,
  hostCount: number,
): void {
  // The other tasks of a workflow are submitted only after a root has run.
  const jobs = ([] as Wish[]).concat(
    ...workloads.map((it) => it.jobs),
    ...workflows.map((it) => it.roots),
  );
  if (jobs.length === 0) return;
  const fits = (job: Wish) => job.hostCount <= hostCount;
  const isUntimed = (job: Wish) => job.walltimeSeconds === Infinity;
  const refusal = (causeAndFix: string) => new InputError(causeAndFix, { file: "--scheduler" });
  if (!jobs.some(fits)) {
    const leastHostCount = jobs.reduce((least, job) => Math.min(least, job.hostCount), Infinity);
    throw refusal(
      `"${name}" would reject every job: the smallest asks for ${plural(leastHostCount, "host")} ` +
        `and the machine has ${hostCount}. Use a larger machine`,
    );
  }
  if (plans && !jobs.some((job) => fits(job) && !isUntimed(job))) {
    throw refusal(
      `"${name}" would reject every job: it needs walltimes, and no job that fits the machine ` +
        `has one. Give the jobs a "walltime", or use fcfs or filler`,
    );
  }
  const untimedCount = !plans && order in SLOWDOWNS ? jobs.filter(isUntimed).length : 0;
  if (untimedCount > 0) {
    throw refusal(
      `queue_order=${order} needs walltimes, and there is none for ` +
        `${plural(untimedCount, "job")}. Give each job a "walltime", or use another order`,
    );
  }
}

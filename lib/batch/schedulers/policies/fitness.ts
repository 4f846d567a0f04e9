/** Refuses, before the run, jobs with which a built-in policy can give no meaningful result. */

import { InputError, plural } from "../../../base/mod.ts";
import type { Scenario } from "../../setup.ts";
import type { PolicySettings } from "./options.ts";
import { SLOWDOWNS } from "./queue.ts";

export interface Policy {
  readonly name: string;
  readonly settings: PolicySettings;
  /** Whether it rejects a job that has no walltime. */
  readonly plans: boolean;
}

export function checkFitness(
  { name, settings: { order }, plans }: Policy,
  { workloads, workflows }: Pick<Scenario, "workloads" | "workflows">,
  hostCount: number,
): void {
  let leastHostCount = Infinity, leastTimedHostCount = Infinity, untimedCount = 0;
  // The other tasks of a workflow are submitted only after a root has run.
  for (const jobs of [...workloads.map((it) => it.jobs), ...workflows.map((it) => it.roots)]) {
    for (let index = 0; index < jobs.length; index++) {
      const job = jobs[index]!;
      leastHostCount = Math.min(leastHostCount, job.hostCount);
      if (job.walltimeSeconds === Infinity) untimedCount++;
      else leastTimedHostCount = Math.min(leastTimedHostCount, job.hostCount);
    }
  }
  if (leastHostCount === Infinity) return;
  const refusal = (causeAndFix: string) => new InputError(causeAndFix, { file: "--scheduler" });
  if (leastHostCount > hostCount) {
    throw refusal(
      `"${name}" would reject every job: the smallest asks for ${plural(leastHostCount, "host")} ` +
        `and the machine has ${hostCount}. Use a larger machine`,
    );
  }
  if (plans && leastTimedHostCount > hostCount) {
    throw refusal(
      `"${name}" would reject every job: it needs walltimes, and no job that fits the machine ` +
        `has one. Give the jobs a "walltime", or use fcfs or filler`,
    );
  }
  if (!plans && untimedCount > 0 && order in SLOWDOWNS) {
    throw refusal(
      `queue_order=${order} needs walltimes, and there is none for ` +
        `${plural(untimedCount, "job")}. Give each job a "walltime", or use another order`,
    );
  }
}

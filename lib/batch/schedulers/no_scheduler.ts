import { IdSet } from "../../base/mod.ts";
import type { Decider } from "../messages.ts";
import { SchedulerAdapter } from "./adapter.ts";

/** `--no-sched`: each job starts on the first hosts as soon as it arrives, so they must be shared. */
export function noScheduler(): Decider {
  return new SchedulerAdapter((cluster) => ({
    onSubmitted(job) {
      if (job.hostCount > cluster.computeHosts.size) cluster.reject(job);
      else cluster.start(job, IdSet.range(0, job.hostCount));
    },
  }), new Map());
}

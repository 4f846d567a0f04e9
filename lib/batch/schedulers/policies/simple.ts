/** The policies that make no plans. */

import type { IdSet } from "../../../base/mod.ts";
import type { Cluster, Job, Scheduler } from "../api.ts";
import type { PolicySettings } from "./options.ts";
import { JobQueue, type Waiting } from "./queue.ts";

export function isTooLarge(cluster: Cluster, job: Job): boolean {
  return job.hostCount > cluster.computeHosts.size;
}

/** For a policy that wakes no host: those that can have a job, now or once theirs has ended. */
export function usableHosts(cluster: Cluster): IdSet {
  return cluster.computeHosts.difference(cluster.unavailableHosts).difference(
    cluster.sleepingHosts,
  );
}

function queueOrReject(cluster: Cluster, queue: JobQueue, job: Job): void {
  if (isTooLarge(cluster, job)) cluster.reject(job);
  else queue.add(job, cluster.now);
}

export function fcfs(cluster: Cluster, settings: PolicySettings): Scheduler {
  const queue = new JobQueue(settings, "by arrival");
  // Each decision takes a control message, so a rejection comes in its turn, as in batsched.
  let turns: { rejected: Job; after: Job | undefined }[] = [];
  let lastArrival: Job | undefined;
  const startUpTo = (last?: Job) => {
    while (queue.first && queue.first.hostCount <= cluster.freeHosts.size) {
      if (last && last.state !== "SUBMITTED") return;
      const { job } = queue.first;
      queue.remove(queue.first);
      cluster.start(job);
    }
  };
  return {
    onSubmitted(job) {
      if (isTooLarge(cluster, job)) turns.push({ rejected: job, after: lastArrival });
      else lastArrival = queue.add(job, cluster.now).job;
    },
    decide() {
      queue.reorder(cluster.now);
      for (const { rejected, after } of turns) {
        if (after) startUpTo(after);
        cluster.reject(rejected);
      }
      if (turns.length > 0) turns = [];
      startUpTo();
    },
  };
}

export function filler(cluster: Cluster, settings: PolicySettings): Scheduler {
  const queue = new JobQueue(settings, "by id");
  const start = (waiting: Waiting) => {
    queue.remove(waiting);
    cluster.start(waiting.job);
    return true;
  };
  return {
    onSubmitted: (job) => queueOrReject(cluster, queue, job),
    decide() {
      queue.reorder(cluster.now);
      queue.fill(cluster.freeHosts.size, start);
    },
  };
}

export function sequencer(cluster: Cluster, settings: PolicySettings): Scheduler {
  const queue = new JobQueue(settings, "by id");
  return {
    onSubmitted: (job) => queueOrReject(cluster, queue, job),
    decide() {
      if (cluster.vacantHosts.size < cluster.computeHosts.size) return;
      queue.reorder(cluster.now);
      const head = queue.first;
      if (!head || head.hostCount > cluster.freeHosts.size) return;
      queue.remove(head);
      cluster.start(head.job);
    },
  };
}

/** When a job arrives, kills the running one and starts the new one. */
export function preempt(cluster: Cluster, settings: PolicySettings): Scheduler {
  const queue = new JobQueue(settings, "by arrival");
  let running: Job | undefined;
  return {
    onSubmitted: (job) => queueOrReject(cluster, queue, job),
    decide() {
      const usableCount = usableHosts(cluster).size;
      while (queue.first && queue.first.hostCount <= usableCount) {
        if (running?.state === "RUNNING") cluster.kill(running);
        running = queue.first.job;
        queue.remove(queue.first);
        cluster.start(running);
      }
    },
  };
}

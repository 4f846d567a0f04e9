/** The policies that make no plans. */

import type { Cluster, Job, Scheduler } from "../api.ts";
import type { Settings } from "./options.ts";
import { JobQueue, type Waiting } from "./queue.ts";

export function isTooLarge(cluster: Cluster, job: Job): boolean {
  return job.hostCount > cluster.computeHosts.size;
}

export function fcfs(cluster: Cluster, settings: Settings): Scheduler {
  const queue = new JobQueue(settings, "by arrival");
  // Each decision takes a control message, so a rejection comes in its turn, as in batsched.
  let turns: { rejected: Job; after: Job | undefined }[] = [];
  let lastArrival: Job | undefined;
  const startUpTo = (last?: Job) => {
    while (queue.first && queue.first.hostCount <= cluster.vacantHosts.size) {
      if (last && last.state !== "SUBMITTED") return;
      const { job, hostCount } = queue.first;
      queue.remove(queue.first);
      cluster.start(job, cluster.vacantHosts.lowest(hostCount));
    }
  };
  return {
    onSubmitted(job, date) {
      if (isTooLarge(cluster, job)) turns.push({ rejected: job, after: lastArrival });
      else lastArrival = queue.add(job, date).job;
    },
    decide() {
      for (const { rejected, after } of turns) {
        if (after) startUpTo(after);
        cluster.reject(rejected);
      }
      if (turns.length > 0) turns = [];
      startUpTo();
    },
  };
}

export function filler(cluster: Cluster, settings: Settings): Scheduler {
  const queue = new JobQueue(settings, "by id");
  const start = (waiting: Waiting) => {
    queue.remove(waiting);
    cluster.start(waiting.job);
    return true;
  };
  return {
    onSubmitted(job, date) {
      if (isTooLarge(cluster, job)) cluster.reject(job);
      else queue.add(job, date);
    },
    decide: () => queue.fill(cluster.freeHosts.size, start),
  };
}

export function sequencer(cluster: Cluster, settings: Settings): Scheduler {
  const queue = new JobQueue(settings, "by id");
  return {
    onSubmitted(job, date) {
      if (isTooLarge(cluster, job)) cluster.reject(job);
      else queue.add(job, date);
    },
    decide() {
      const head = queue.first;
      if (!head || cluster.vacantHosts.size < cluster.computeHosts.size) return;
      queue.remove(head);
      cluster.start(head.job, cluster.computeHosts.lowest(head.hostCount));
    },
  };
}

/** When a job arrives, kills the running one and starts the new one. */
export function preempt(cluster: Cluster, settings: Settings): Scheduler {
  const queue = new JobQueue(settings, "by arrival");
  let running: Job | undefined;
  return {
    onSubmitted(job, date) {
      if (isTooLarge(cluster, job)) cluster.reject(job);
      else queue.add(job, date);
    },
    decide() {
      const usableCount = cluster.computeHosts.difference(cluster.unavailableHosts).size;
      while (queue.first && queue.first.hostCount <= usableCount) {
        if (running?.state === "RUNNING") cluster.kill(running);
        running = queue.first.job;
        queue.remove(queue.first);
        cluster.start(running);
      }
    },
  };
}

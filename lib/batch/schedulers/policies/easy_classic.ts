/** EASY backfilling as the literature has it: the head of the queue reserves a count of hosts. */

import type { Cluster, Scheduler } from "../api.ts";
import { toSixDecimals } from "../dates.ts";
import { admit, Holdings } from "./backfilling.ts";
import { exactly } from "./exact_date.ts";
import type { PolicySettings } from "./options.ts";
import { JobQueue, type Waiting } from "./queue.ts";

export function easyClassic(cluster: Cluster, settings: PolicySettings): Scheduler {
  const queue = new JobQueue(settings, "by arrival"), running = new Holdings();
  let arrivals: Waiting[] = [], haveHostsChanged = false;
  let head: Waiting | undefined, shadowDate = 0, spareCount = 0;

  const endOf = ({ seconds }: Waiting) => toSixDecimals(cluster.now + seconds);

  function start(waiting: Waiting): void {
    queue.remove(waiting);
    cluster.start(waiting.job);
    running.add(waiting.job, waiting.job.hosts, exactly(endOf(waiting)));
  }

  function placeHead(): void {
    while (queue.first && queue.first.hostCount <= cluster.freeHosts.size) start(queue.first);
    head = queue.first;
    if (!head) return;
    spareCount = cluster.freeHosts.size - head.hostCount;
    for (let position = 0; position < running.count; position++) {
      const { high: end, hosts } = running.at(position);
      if (spareCount >= 0 && end > shadowDate) return;
      shadowDate = end;
      spareCount += hosts.difference(cluster.unavailableHosts).size;
    }
    // Too many hosts are unavailable, and nobody knows until when.
    if (spareCount < 0) shadowDate = Infinity;
  }

  function backfill(waiting: Waiting): boolean {
    if (endOf(waiting) > shadowDate) {
      if (waiting.hostCount > spareCount) return false;
      spareCount -= waiting.hostCount;
    }
    start(waiting);
    return true;
  }

  const noteChange = () => void (haveHostsChanged = true);
  return {
    onSubmitted(job) {
      const waiting = admit(cluster, queue, job, cluster.now);
      if (waiting) arrivals.push(waiting);
    },
    onCompleted(job) {
      running.remove(job);
      noteChange();
    },
    onAvailable: noteChange,
    onUnavailable: noteChange,
    decide() {
      queue.reorder(cluster.now);
      // While the head and the hosts stay as they are, a job that could not start still cannot.
      // In other orders than that of arrival, the new ones have to be found in the queue.
      if (haveHostsChanged || queue.first !== head || settings.order !== "fcfs") {
        placeHead();
        queue.fill(cluster.freeHosts.size, backfill);
      } else {
        for (const waiting of arrivals) {
          if (waiting.hostCount <= cluster.freeHosts.size) backfill(waiting);
        }
      }
      haveHostsChanged = false;
      arrivals = [];
    },
  };
}

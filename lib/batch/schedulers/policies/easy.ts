/** EASY backfilling where the head of the queue reserves particular hosts, as in batsched. */

import { empty, IdSet } from "../../../base/mod.ts";
import type { Cluster, Job, Scheduler } from "../api.ts";
import { admit, Holdings } from "./backfilling.ts";
import { after, type ExactDate, exactly, isBefore } from "./exact_date.ts";
import { addIds, bitsFor, idOfRank } from "./host_bits.ts";
import type { PolicySettings } from "./options.ts";
import { JobQueue, type Waiting } from "./queue.ts";

/** What the plan is carried out on. */
export interface JobStarter {
  /** The hosts that are available, and that no job has been given. */
  readonly freeHosts: IdSet;
  start(job: Job, hosts: IdSet): void;
}

export function easy(cluster: Cluster, settings: PolicySettings): Scheduler {
  return new Easy(cluster, settings, cluster);
}

export class Easy implements Scheduler {
  private readonly queue: JobQueue;
  private readonly running = new Holdings();
  private readonly arrivals: Waiting[] = [];
  /** The date of the latest decision. */
  private now: ExactDate = exactly(0);
  private haveHostsChanged = false;
  /** The job that holds the reservation. */
  private head: Waiting | undefined = undefined;
  private reservedDate: ExactDate = exactly(0);
  /** The free hosts outside the reservation. They are worked out only when a job needs them. */
  private spareHosts: IdSet | undefined = undefined;
  /** How many more hosts are free by then than the head needs. No more than that are spare. */
  private surplus = 0;
  private readonly freeByThen: Int32Array;

  constructor(
    private readonly cluster: Cluster,
    settings: PolicySettings,
    private readonly starter: JobStarter,
  ) {
    this.freeByThen = bitsFor((cluster.computeHosts.last ?? 0) + 1);
    this.queue = new JobQueue(settings, "by id");
  }

  onSubmitted(job: Job): void {
    this.enqueue(job, this.cluster.now);
  }

  enqueue(job: Job, arrivalDate: number): void {
    const waiting = admit(this.cluster, this.queue, job, arrivalDate);
    if (waiting) this.arrivals.push(waiting);
  }

  onCompleted(job: Job): void {
    this.running.remove(job);
    this.haveHostsChanged = true;
  }

  onAvailable(): void {
    this.haveHostsChanged = true;
  }

  onUnavailable(): void {
    this.haveHostsChanged = true;
  }

  decide(): void {
    const { queue, starter, arrivals } = this;
    this.now = exactly(this.cluster.now);
    queue.reorder(this.now.high);
    if (this.haveHostsChanged || queue.first !== this.head) this.placeHead();
    if (this.haveHostsChanged) queue.fill(starter.freeHosts.size, this.backfill);
    else {
      for (let index = 0; index < arrivals.length; index++) {
        const waiting = arrivals[index]!;
        if (waiting.isQueued && waiting.hostCount <= starter.freeHosts.size) {
          this.backfill(waiting);
        }
      }
    }
    this.haveHostsChanged = false;
    empty(arrivals);
  }

  private placeHead(): void {
    const { queue, starter } = this;
    while (queue.first && queue.first.hostCount <= starter.freeHosts.size) {
      this.start(queue.first, starter.freeHosts);
    }
    this.head = queue.first;
    if (!this.head) return;
    this.spareHosts = undefined;
    const { unavailableHosts } = this.cluster, { running } = this;
    let date = this.now, surplus = starter.freeHosts.size - this.head.hostCount;
    for (let position = 0; position < running.count; position++) {
      const holding = running.at(position);
      if (isBefore(date, holding)) {
        if (surplus >= 0) break;
        date = holding;
      }
      surplus += holding.hosts.difference(unavailableHosts).size;
    }
    // With too many hosts unavailable, nobody knows when the head is due, so it holds no job back.
    this.reservedDate = surplus < 0 ? exactly(Infinity) : date;
    this.surplus = surplus;
  }

  private readonly backfill = (waiting: Waiting): boolean => {
    const end = after(this.now, waiting.seconds);
    if (!isBefore(this.reservedDate, end)) {
      const hosts = this.start(waiting, this.starter.freeHosts);
      this.spareHosts = this.spareHosts?.difference(hosts);
      return true;
    }
    if (waiting.hostCount > this.surplus) return false;
    const spare = this.spareHosts ??= this.findSpareHosts();
    if (waiting.hostCount > spare.size) return false;
    this.spareHosts = spare.difference(this.start(waiting, spare));
    return true;
  };

  /** The head takes the lowest of the hosts that are free by its date. */
  private findSpareHosts(): IdSet {
    const free = this.freeByThen.fill(0), { freeHosts } = this.starter;
    addIds(free, freeHosts);
    const { unavailableHosts } = this.cluster, { running } = this;
    for (let position = 0; position < running.count; position++) {
      const holding = running.at(position);
      if (isBefore(this.reservedDate, holding)) break;
      addIds(free, holding.hosts.difference(unavailableHosts));
    }
    return freeHosts.difference(IdSet.range(0, idOfRank(free, this.head!.hostCount)));
  }

  private start(waiting: Waiting, among: IdSet): IdSet {
    const hosts = among.lowest(waiting.hostCount);
    this.queue.remove(waiting);
    this.running.add(waiting.job, hosts, after(this.now, waiting.seconds));
    this.starter.start(waiting.job, hosts);
    return hosts;
  }
}

/**
 * The whole-host policies take all hosts for equal. Where jobs can only use some of them, each such
 * set is a pool with a policy of its own, which sees the hosts that other pools hold as unavailable.
 */

import { IdSet, InputError } from "../../../base/mod.ts";
import { tasksOnIdle } from "../../allocation/fit.ts";
import type { Beginning } from "../../messages.ts";
import type { Cluster, Job, Scheduler } from "../api.ts";
import { hostsOfPartitions } from "../cluster.ts";

/** These take hosts from running jobs or put them to sleep, so no other pool may have the same. */
const POSSESSIVE = ["preempt", "power-saver"];

interface Pool {
  readonly hosts: IdSet;
  policy: Scheduler;
  /** Its hosts that the jobs of other pools hold. */
  lent: IdSet;
  callDates: number[];
}

export function needsPools({ site, workloads }: Beginning): boolean {
  return (site?.partitions.length ?? 0) > 1 ||
    workloads.some(({ jobs }) => jobs.some(({ demand }) => demand !== undefined));
}

export class Pools implements Scheduler {
  /** By their hosts, as text. */
  readonly #pools = new Map<string, Pool>();
  readonly #byJob = new Map<Job, Pool>();
  readonly #byDemand = new WeakMap<object, Map<string, Pool>>();

  constructor(
    private readonly cluster: Cluster,
    private readonly name: string,
    private readonly policyOn: (cluster: Cluster) => Scheduler,
  ) {
    // Hosts must go to sleep even before the first job comes to their partition.
    for (const { hosts } of name === "power-saver" ? cluster.partitions : []) this.#poolOn(hosts);
  }

  onSubmitted(job: Job, date: number): void {
    const known = this.#byDemand.getOrInsertComputed(job.demand ?? this, () => new Map());
    const key = `${job.hostCount} ${job.submission.partition}`;
    const pool = known.getOrInsertComputed(
      key,
      () => this.#poolOn(suitableHosts(this.cluster, job)),
    );
    this.#byJob.set(job, pool);
    pool.policy.onSubmitted?.(job, date);
  }

  onCompleted(job: Job, date: number): void {
    this.#byJob.get(job)!.policy.onCompleted?.(job, date);
    this.#noteLoan(job, false);
    this.#byJob.delete(job);
  }

  onAvailable(hosts: IdSet, date: number): void {
    this.#tell(hosts, ({ policy }, own) => policy.onAvailable?.(own, date));
  }

  onUnavailable(hosts: IdSet, date: number): void {
    this.#tell(hosts, ({ policy }, own) => policy.onUnavailable?.(own, date));
  }

  onPstateChanged(hosts: IdSet, pstate: number, date: number): void {
    this.#tell(hosts, ({ policy }, own) => policy.onPstateChanged?.(own, pstate, date));
  }

  onCall(date: number): void {
    for (const pool of this.#pools.values()) {
      if (pool.callDates.some((it) => it <= date)) pool.policy.onCall?.(date);
      pool.callDates = pool.callDates.filter((it) => it > date);
    }
  }

  decide(): void {
    for (const { policy } of this.#pools.values()) policy.decide?.();
  }

  #poolOn(hosts: IdSet): Pool {
    return this.#pools.getOrInsertComputed(`${hosts}`, () => {
      const other = this.#pools.values().find((pool) => !pool.hosts.isDisjointFrom(hosts));
      if (other !== undefined && POSSESSIVE.includes(this.name)) {
        throw new InputError(
          `"${this.name}" takes all hosts for equal, but some jobs can use hosts ${hosts} and ` +
            `others hosts ${other.hosts}. Use another policy, such as slurm`,
          { file: "--scheduler" },
        );
      }
      const held = this.#byJob.keys().reduce((all, job) => all.union(job.hosts), IdSet.EMPTY);
      const pool = { hosts, policy: {}, lent: held.intersection(hosts), callDates: [] };
      pool.policy = this.policyOn(this.#viewOf(pool));
      return pool;
    });
  }

  #tell(hosts: IdSet, tell: (pool: Pool, own: IdSet) => void): void {
    for (const pool of this.#pools.values()) {
      if (!pool.hosts.isDisjointFrom(hosts)) tell(pool, hosts.intersection(pool.hosts));
    }
  }

  /** Tells the other pools of a job's start or end. */
  #noteLoan(job: Job, isStart: boolean): void {
    this.#tell(job.hosts, (pool, own) => {
      if (pool === this.#byJob.get(job)) return;
      pool.lent = isStart ? pool.lent.union(own) : pool.lent.difference(own);
      pool.policy[isStart ? "onUnavailable" : "onAvailable"]?.(own, this.cluster.now);
    });
  }

  /** The cluster, as if it had only the pool's hosts. */
  #viewOf(pool: Pool): Cluster {
    const { cluster } = this, own = (hosts: IdSet) => hosts.intersection(pool.hosts);
    const view: Partial<Cluster> = {
      computeHosts: pool.hosts,
      get freeHosts() {
        return own(cluster.freeHosts);
      },
      get vacantHosts() {
        return own(cluster.vacantHosts).union(pool.lent);
      },
      get unavailableHosts() {
        return own(cluster.unavailableHosts).union(pool.lent);
      },
      start: (job, hosts = view.freeHosts!.lowest(job.hostCount)) => {
        cluster.start(job, hosts);
        this.#noteLoan(job, true);
      },
      reject: (job) => {
        cluster.reject(job);
        this.#byJob.delete(job);
      },
      callAt: (date) => {
        cluster.callAt(date);
        pool.callDates.push(date);
      },
    };
    return new Proxy(cluster, {
      get(_, key: keyof Cluster) {
        const value = view[key] ?? cluster[key];
        return typeof value === "function" ? value.bind(cluster) : value;
      },
    });
  }
}

/** The hosts of a job's partitions of which any `hostCount` will hold it. */
function suitableHosts(cluster: Cluster, job: Job): IdSet {
  const hosts = hostsOfPartitions(cluster, job), { demand, hostCount } = job;
  if (demand === undefined) return hosts;
  const suits = (id: number) => tasksOnIdle(demand, cluster.hosts[id]!) * hostCount >= demand.tasks;
  return IdSet.from(hosts.intersection(demand.hosts ?? hosts).toArray().filter(suits));
}

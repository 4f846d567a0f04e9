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
  /** By id, each job that has not ended, and how its policy is shown it. */
  readonly #members = new Map<string, { job: Job; shown: Job; pool: Pool }>();
  readonly #byDemand = new WeakMap<object, Map<string, { pool: Pool; hostCount: number }>>();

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
    const { pool, hostCount } = known.getOrInsertComputed(
      `${job.hostCount} ${job.submission.partition}`,
      () => {
        const { hosts, hostCount } = suitableHosts(this.cluster, job);
        return { pool: this.#poolOn(hosts), hostCount };
      },
    );
    const shown = hostCount === job.hostCount ? job : overridden(job, { hostCount });
    this.#members.set(job.id, { job, shown, pool });
    pool.policy.onSubmitted?.(shown, date);
  }

  onCompleted(job: Job, date: number): void {
    const { pool, shown } = this.#members.get(job.id)!;
    pool.policy.onCompleted?.(shown, date);
    this.#noteLoan(job, false);
    this.#members.delete(job.id);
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
      const held = this.#members.values().reduce(
        (all, { job }) => all.union(job.hosts),
        IdSet.EMPTY,
      );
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
      if (pool === this.#members.get(job.id)!.pool) return;
      pool.lent = isStart ? pool.lent.union(own) : pool.lent.difference(own);
      pool.policy[isStart ? "onUnavailable" : "onAvailable"]?.(own, this.cluster.now);
    });
  }

  /** The cluster, as if it had only the pool's hosts. */
  #viewOf(pool: Pool): Cluster {
    const { cluster } = this, own = (hosts: IdSet) => hosts.intersection(pool.hosts);
    const real = ({ id }: Job) => this.#members.get(id)!.job;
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
        cluster.start(real(job), hosts);
        this.#noteLoan(job, true);
      },
      reject: (job) => {
        cluster.reject(real(job));
        this.#members.delete(job.id);
      },
      kill: (job) => cluster.kill(real(job as Job)),
      callAt: (date) => {
        cluster.callAt(date);
        pool.callDates.push(date);
      },
    };
    return overridden(cluster, view);
  }
}

/** An object that is like another, but for some members. */
function overridden<Target extends object>(target: Target, members: Partial<Target>): Target {
  return new Proxy(target, {
    get(_, key) {
      const value = members[key as keyof Target] ?? target[key as keyof Target];
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
}

/**
 * The hosts of a job's partitions of which any `hostCount` will hold it. That count is above the
 * job's own if the large hosts that it assumes are too few.
 */
function suitableHosts(cluster: Cluster, job: Job): { hosts: IdSet; hostCount: number } {
  const all = hostsOfPartitions(cluster, job), { demand } = job;
  if (demand === undefined) return { hosts: all, hostCount: job.hostCount };
  const ids = all.intersection(demand.hosts ?? all).toArray();
  const rooms = ids.map((id) => tasksOnIdle(demand, cluster.hosts[id]!));
  for (const least of [...new Set(rooms)].sort((one, other) => other - one)) {
    const hostCount = Math.max(job.hostCount, Math.ceil(demand.tasks / least));
    const suited = ids.filter((_, at) => rooms[at]! * hostCount >= demand.tasks);
    if (hostCount <= Math.min(suited.length, demand.maxHosts)) {
      return { hosts: IdSet.from(suited), hostCount };
    }
  }
  return { hosts: IdSet.EMPTY, hostCount: job.hostCount };
}

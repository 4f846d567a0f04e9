/** EASY that puts idle hosts to sleep. A job that is given sleeping hosts starts once they wake. */

import { IdSet, InputError } from "../../../base/mod.ts";
import type { Cluster, Host, Job, Scheduler } from "../api.ts";
import { toSixDecimals } from "../dates.ts";
import { Easy, type JobStarter } from "./easy.ts";
import type { PolicySettings } from "./options.ts";

export function powerSaver(cluster: Cluster, settings: PolicySettings): Scheduler {
  if (!cluster.settings.energy) {
    throw new InputError(`"power-saver" changes power states: add -E`, { file: "--scheduler" });
  }
  return new PowerSaver(cluster, settings);
}

class PowerSaver implements Scheduler, JobStarter {
  /** The hosts that no job has been given. */
  #vacantHosts: IdSet;
  readonly #cluster: Cluster;
  readonly #easy: Easy;
  readonly #delaySeconds: number;
  /** The hosts that can sleep, by the power state in which they do, and in which they compute. */
  readonly #sleepStates: ReadonlyMap<number, IdSet>;
  readonly #computingStates: ReadonlyMap<number, IdSet>;
  /** The jobs whose hosts are not all awake yet. */
  readonly #pending = new Map<Job, IdSet>();
  /** Idle hosts by the date at which they may sleep, ascending. */
  #naps: { readonly date: number; hosts: IdSet }[] = [];
  #isCallPending = false;

  constructor(cluster: Cluster, settings: PolicySettings) {
    this.#cluster = cluster;
    this.#easy = new Easy(cluster, settings, this);
    this.#delaySeconds = settings.sleepDelaySeconds;
    this.#vacantHosts = cluster.computeHosts;
    const firstOf = (host: Host, kind: string) => host.pstates.findIndex((it) => it.kind === kind);
    const sleepers = cluster.hosts
      .filter((host) => cluster.computeHosts.has(host.id) && firstOf(host, "sleep") >= 0);
    this.#sleepStates = grouped(sleepers, (host) => firstOf(host, "sleep"));
    this.#computingStates = grouped(
      sleepers,
      (host) => cluster.sleepingHosts.has(host.id) ? firstOf(host, "computing") : host.pstate,
    );
    this.#planNap(cluster.freeHosts);
  }

  get freeHosts(): IdSet {
    return this.#vacantHosts.difference(this.#cluster.unavailableHosts);
  }

  onSubmitted(job: Job): void {
    this.#easy.onSubmitted(job);
  }

  onCompleted(job: Job): void {
    this.#takeBack(job, job.hosts);
  }

  onAvailable(hosts: IdSet): void {
    this.#easy.onAvailable();
    this.#planNap(hosts.intersection(this.#vacantHosts));
  }

  /** A job that was waiting for one of these hosts to wake goes back into the queue. */
  onUnavailable(hosts: IdSet): void {
    this.#easy.onUnavailable();
    for (const [job, given] of this.#pending) {
      if (given.isDisjointFrom(hosts)) continue;
      this.#pending.delete(job);
      this.#takeBack(job, given);
      this.#easy.enqueue(job, job.submitDate);
    }
  }

  onPstateChanged(hosts: IdSet): void {
    this.#planNap(hosts.intersection(this.#vacantHosts).intersection(this.#cluster.freeHosts));
  }

  onCall(): void {
    this.#isCallPending = false;
  }

  start(job: Job, hosts: IdSet): void {
    this.#vacantHosts = this.#vacantHosts.difference(hosts);
    for (const nap of this.#naps) nap.hosts = nap.hosts.difference(hosts);
    this.#naps = this.#naps.filter((nap) => nap.hosts.size > 0);
    this.#pending.set(job, hosts);
  }

  decide(): void {
    const cluster = this.#cluster;
    this.#easy.decide();
    for (const [job, hosts] of this.#pending) {
      this.#switch(hosts.intersection(cluster.sleepingHosts), this.#computingStates);
      if (!hosts.isDisjointFrom(cluster.switchingHosts)) continue;
      this.#pending.delete(job);
      cluster.start(job, hosts);
    }
    let due = IdSet.EMPTY;
    while (this.#naps[0] && this.#naps[0].date <= cluster.now) {
      due = due.union(this.#naps.shift()!.hosts);
    }
    this.#switch(due.intersection(cluster.freeHosts), this.#sleepStates);
    if (this.#naps[0] && !this.#isCallPending) {
      cluster.callAt(this.#naps[0].date);
      this.#isCallPending = true;
    }
  }

  #takeBack(job: Job, hosts: IdSet): void {
    this.#easy.onCompleted(job);
    this.#vacantHosts = this.#vacantHosts.union(hosts);
    this.#planNap(hosts);
  }

  #planNap(hosts: IdSet): void {
    if (this.#sleepStates.size === 0 || hosts.size === 0) return;
    this.#naps.push({ date: toSixDecimals(this.#cluster.now + this.#delaySeconds), hosts });
  }

  #switch(hosts: IdSet, states: ReadonlyMap<number, IdSet>): void {
    if (hosts.size === 0) return;
    for (const [pstate, group] of states) {
      this.#cluster.setPstate(hosts.intersection(group), pstate);
    }
  }
}

function grouped(hosts: readonly Host[], pstateOf: (host: Host) => number): Map<number, IdSet> {
  const groups = [...Map.groupBy(hosts, pstateOf)];
  return new Map(groups.map(([pstate, group]) => [pstate, IdSet.from(group.map(({ id }) => id))]));
}

/** What each host is doing, and how many compute hosts do each thing. */

import { edgesOf, IdSet, plural } from "../../base/mod.ts";
import { describeShare } from "../allocation/fit.ts";
import { isWithin, SharedHosts } from "../allocation/shared_hosts.ts";
import type { Resources, Rules, SchedulerEvent } from "../messages.ts";
import type { HostCounts } from "../observer.ts";
import type { Allocation, Share } from "../workload/demand.ts";
import { IllegalDecision } from "./illegal.ts";
import type { TrackedJob } from "./job.ts";
import { nameHosts } from "./wording.ts";

export const AWAKE = 0;
export const GOING_DOWN = 1;
export const ASLEEP = 2;
export const COMING_UP = 3;

type Wakefulness = typeof AWAKE | typeof GOING_DOWN | typeof ASLEEP | typeof COMING_UP;

export const WAKEFULNESS_NAMES = ["awake", "going to sleep", "asleep", "waking up"] as const;

// A host's state is one integer: its wakefulness, a bit, and above them how many jobs it runs.
// So 0 is a host that any job may take.
const WAKEFULNESS_MASK = 3;
const UNAVAILABLE = 4;
const ONE_JOB = 8;

// Hosts are counted by wakefulness, or as unavailable, or as this.
const COMPUTING = 5;

const MOST_HOLDERS_SHOWN = 3;

export class Hosts {
  private readonly states: Int32Array;
  private readonly countsByCategory = new Int32Array(COMPUTING + 1);
  private readonly shared: SharedHosts;
  private busyUnavailableCount = 0;
  private busyStorageCount = 0;

  constructor(private readonly resources: Resources, private readonly rules: Rules) {
    this.shared = new SharedHosts(resources);
    this.states = new Int32Array(resources.platformHosts.length);
    this.countsByCategory[AWAKE] = resources.computeCount;
  }

  counts(): HostCounts {
    const counts = this.countsByCategory;
    return {
      sleeping: counts[ASLEEP]!,
      switchingOn: counts[COMING_UP]!,
      switchingOff: counts[GOING_DOWN]!,
      idle: counts[AWAKE]!,
      computing: counts[COMPUTING]!,
      unavailable: counts[UNAVAILABLE]!,
      busyUnavailable: this.busyUnavailableCount,
      busyStorage: this.busyStorageCount,
    };
  }

  /** Words a fault if some of the ids name no host. */
  unknownAmong(hosts: IdSet): string | undefined {
    const count = this.states.length;
    if (hosts.size === 0 || hosts.last! < count) return undefined;
    const known = count === 0 ? "there is no host" : `ids go from 0 to ${count - 1}`;
    return `the platform lacks ${nameHosts(hosts.difference(IdSet.range(0, count)))}, ${known}`;
  }

  checkKnown(hosts: IdSet): void {
    const fault = hosts.size === 0 ? "it names no host" : this.unknownAmong(hosts);
    if (fault !== undefined) throw new IllegalDecision("unknown-host", fault);
  }

  /**
   * Throws unless a job may start on these known hosts. `jobs` is read only then. A scheduler cannot
   * avoid a host whose loss is among the `news` that it has yet to hear, so such a host takes a job.
   */
  checkFree(
    { hosts, shares }: Allocation,
    jobs: Iterable<TrackedJob>,
    news: readonly SchedulerEvent[],
  ): void {
    const { states } = this, edges = edgesOf(hosts);
    for (let edge = 0; edge < edges.length; edge += 2) {
      for (let id = edges[edge]!, end = edges[edge + 1]!; id < end; id++) {
        if (states[id] === 0) continue;
        const isNews = news.some((event) => event.type === "unavailable" && event.hosts.has(id));
        const state = isNews ? states[id]! & ~UNAVAILABLE : states[id]!;
        if (state === 0 || this.takesAnotherJob(id, state)) continue;
        const isShared = shares && categoryOf(state) === COMPUTING && this.shared.freeOn(id);
        if (!isShared) throw this.refusal(id, hosts, jobs);
      }
    }
    if (shares !== undefined) this.checkRoom(hosts, shares, jobs);
  }

  occupy({ hosts, shares }: Allocation): void {
    this.addJobs(hosts, ONE_JOB);
    if (shares !== undefined) this.shared.take(hosts, shares);
  }

  vacate({ hosts, shares }: Allocation): void {
    this.addJobs(hosts, -ONE_JOB);
    if (shares !== undefined) this.shared.giveBack(hosts, shares);
  }

  hasJobs(id: number): boolean {
    return this.states[id]! >= ONE_JOB;
  }

  wakefulnessOf(id: number): Wakefulness {
    return (this.states[id]! & WAKEFULNESS_MASK) as Wakefulness;
  }

  setWakefulness(id: number, wakefulness: Wakefulness): void {
    this.set(id, this.states[id]! & ~WAKEFULNESS_MASK | wakefulness);
  }

  setAvailable(hosts: IdSet, isAvailable: boolean): void {
    for (const id of hosts) {
      this.set(id, this.states[id]! & ~UNAVAILABLE | (isAvailable ? 0 : UNAVAILABLE));
    }
  }

  private checkRoom(hosts: IdSet, shares: readonly Share[], jobs: Iterable<TrackedJob>): void {
    if (shares.length !== hosts.size) {
      const found = `it gives ${plural(shares.length, "share")} for ${plural(hosts.size, "host")}`;
      throw new IllegalDecision("placement", found);
    }
    hosts.toArray().forEach((id, at) => {
      const free = this.shared.freeOn(id) ?? this.resources.capacityOf(id), share = shares[at]!;
      if (isWithin(share, free)) return;
      const found = `it takes ${describeShare(share)} of host ${id}, which has ` +
        `${describeShare(free)} left`;
      throw new IllegalDecision(
        "full-host",
        found,
        holdersOf(IdSet.range(id, 1), jobs).slice(0, MOST_HOLDERS_SHOWN),
      );
    });
  }

  private addJobs(hosts: IdSet, change: number): void {
    const edges = edgesOf(hosts);
    for (let edge = 0; edge < edges.length; edge += 2) {
      this.addJobsToRange(edges[edge]!, edges[edge + 1]!, change);
    }
  }

  private addJobsToRange(first: number, end: number, change: number): void {
    const { states } = this, sign = change > 0 ? 1 : -1;
    const computeEnd = Math.min(end, this.resources.computeCount);
    let id = first, turned = 0; // From idle to computing.
    for (; id < computeEnd; id++) {
      const before = states[id]!, after = states[id] = before + change;
      if (before === 0 || after === 0) turned += sign;
      else if (before < ONE_JOB || after < ONE_JOB) this.busyUnavailableCount += sign;
    }
    for (; id < end; id++) {
      const before = states[id]!, after = states[id] = before + change;
      if (before < ONE_JOB || after < ONE_JOB) this.busyStorageCount += sign;
    }
    this.countsByCategory[COMPUTING]! += turned;
    this.countsByCategory[AWAKE]! -= turned;
  }

  private set(id: number, state: number): void {
    const before = this.states[id]!;
    if (id < this.resources.computeCount) {
      this.countsByCategory[categoryOf(before)]!--;
      this.countsByCategory[categoryOf(state)]!++;
      const change = Math.sign((state & UNAVAILABLE) - (before & UNAVAILABLE));
      if (state >= ONE_JOB) this.busyUnavailableCount += change;
    }
    this.states[id] = state;
  }

  private takesAnotherJob(id: number, state = this.states[id]!): boolean {
    if (categoryOf(state) !== COMPUTING) return false;
    const { computeSharing, storageSharing } = this.rules;
    return id < this.resources.computeCount ? computeSharing : storageSharing;
  }

  /** Names `first` and the other hosts that are refused for the same reason. */
  private refusal(first: number, hosts: IdSet, jobs: Iterable<TrackedJob>): IllegalDecision {
    const category = categoryOf(this.states[first]!);
    const refused = IdSet.from(
      hosts.toArray().filter((id) =>
        categoryOf(this.states[id]!) === category && !this.takesAnotherJob(id)
      ),
    );
    const subject = hostsAre(refused);
    if (category === UNAVAILABLE) {
      return new IllegalDecision("unavailable-host", `${subject} unavailable`);
    }
    if (category !== COMPUTING) {
      return new IllegalDecision("sleeping-host", `${subject} ${WAKEFULNESS_NAMES[category]}`);
    }
    return busyHostsError("busy-host", refused, jobs);
  }
}

/** Names the jobs that run on the given hosts. */
export function busyHostsError(
  rule: "busy-host" | "busy-sleep",
  hosts: IdSet,
  jobs: Iterable<TrackedJob>,
): IllegalDecision {
  const holders = holdersOf(hosts, jobs);
  const shown = holders.slice(0, MOST_HOLDERS_SHOWN), hiddenCount = holders.length - shown.length;
  const names = shown.map(({ id }) => id).join(", ") +
    (hiddenCount > 0 ? ` and ${hiddenCount} more` : "");
  return new IllegalDecision(rule, `${hostsAre(hosts)} busy with ${names}`, shown);
}

function holdersOf(hosts: IdSet, jobs: Iterable<TrackedJob>): TrackedJob[] {
  return [...jobs].filter((job) => job.state === "RUNNING" && !job.hosts.isDisjointFrom(hosts));
}

function hostsAre(hosts: IdSet): string {
  return `${nameHosts(hosts)} ${hosts.size === 1 ? "is" : "are"}`;
}

function categoryOf(state: number): number {
  if (state & UNAVAILABLE) return UNAVAILABLE;
  return state >= ONE_JOB ? COMPUTING : state;
}

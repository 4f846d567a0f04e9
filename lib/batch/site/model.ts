/**
 * A Slurm site, as its files describe it. Dates are seconds from the run's date 0, durations are
 * seconds, memory is in MiB, and a limit that is not set is `Infinity` unless it may be `undefined`.
 */

import type { Capacity } from "../workload/demand.ts";
import type { Association, PreemptMode, Qos, Tres } from "./limits.ts";
import type { Parameters } from "./parameters.ts";

export interface Site {
  /** The folder, or the log from which the site was inferred. */
  readonly source: string;
  /** Date 0, in seconds since 1970. It is the first submission. */
  readonly calendarStart: number;
  /** In Slurm's order. A node's index is its host's id. */
  readonly nodes: readonly SiteNode[];
  readonly partitions: readonly Partition[];
  /** Empty unless `TopologyPlugin` is a tree. */
  readonly switches: readonly Switch[];
  readonly parameters: Parameters;
  /** Parents come before their children, so `root` is first. Each job's association is here. */
  readonly associations: readonly Association[];
  /** Each QOS that a job or a partition names is here. */
  readonly qos: readonly Qos[];
  readonly reservations: readonly Reservation[];
  readonly outages: readonly Outage[];
}

/** Its `cores` are Slurm's CPUs, and its memory is `RealMemory` less `MemSpecLimit`. */
export interface SiteNode extends Capacity {
  readonly name: string;
  readonly sockets: number;
  /** The CPUs that come with one core: 1 where `CPUs` counts cores and not threads. */
  readonly threadsPerCore: number;
  readonly weight: number;
}

/** A list such as `AllowQos`, or else `DenyQos`, in lower case. */
export interface Access {
  readonly names: readonly string[];
  /** Whether only those may come in, and not all but those. */
  readonly areAllowed: boolean;
}

export interface Partition {
  readonly name: string;
  /** Indices into the site's nodes, rising. */
  readonly nodes: readonly number[];
  readonly isDefault: boolean;
  /** Whether it starts jobs: its `State` is `UP` or `DRAIN`. */
  readonly isUp: boolean;
  readonly maxSeconds: number;
  readonly defaultSeconds: number | undefined;
  readonly minNodes: number;
  readonly maxNodes: number;
  readonly maxCpusPerNode: number;
  /** Its own `DefMemPerCPU` or `DefMemPerNode`, or else the cluster's. */
  readonly defaultMemory: MemoryRule | undefined;
  /** Likewise for `MaxMemPerCPU` and `MaxMemPerNode`. */
  readonly maxMemory: MemoryRule | undefined;
  /** `OverSubscribe=EXCLUSIVE`. */
  readonly isExclusive: boolean;
  readonly priorityTier: number;
  readonly priorityJobFactor: number;
  /** Its own, or else the cluster's. */
  readonly preemptMode: PreemptMode;
  readonly graceSeconds: number;
  readonly accountAccess: Access;
  readonly qosAccess: Access;
  /** `LLN`, or the cluster's `CR_LLN`. */
  readonly prefersLeastLoaded: boolean;
  /** The name of the QOS whose limits it imposes. */
  readonly qos: string | undefined;
  /** `TRESBillingWeights`, with `mem` for one MiB. Without them a job is billed its CPUs. */
  readonly billingWeights: Tres | undefined;
}

export interface MemoryRule {
  readonly memory: number;
  readonly per: "cpu" | "node";
}

/** A leaf has nodes, and any other switch has switches. Both are indices. */
export interface Switch {
  readonly name: string;
  readonly nodes: readonly number[];
  readonly switches: readonly number[];
}

/** One period of a reservation. One that recurs has an entry for each period, under one name. */
export interface Reservation {
  readonly name: string;
  readonly start: number;
  readonly end: number;
  readonly nodes: readonly number[];
  /** Who may use it. With neither users nor accounts, only the jobs that name it do. */
  readonly users: readonly string[];
  readonly accounts: readonly string[];
  /** In upper case, such as `MAINT`, `MAGNETIC` and `FLEX`. */
  readonly flags: ReadonlySet<string>;
}

/** A period in which a node starts no job. Those that it runs go on to their end. */
export interface Outage {
  readonly node: number;
  readonly start: number;
  readonly end: number;
}

/** What the parts of the scheduler `slurm` share. */

import type { Site } from "../../site/model.ts";
import type { Workload } from "../../workload/model.ts";
import type { Cluster } from "../api.ts";
import { Dependencies } from "./dependencies.ts";
import type { Run } from "./jobs.ts";
import { Layout } from "./nodes/layout.ts";
import { Machine } from "./nodes/machine.ts";
import { Search } from "./nodes/search.ts";
import { Topology } from "./nodes/topology.ts";
import { Preemption } from "./preemption.ts";
import { MultifactorPriority } from "./priority/multifactor.ts";
import { ShareTree } from "./priority/share_tree.ts";
import { Decay } from "./priority/usage.ts";
import { Queue } from "./queue.ts";
import { Reservations } from "./reservations.ts";
import { Timers } from "./timers.ts";

export interface Context {
  readonly cluster: Cluster;
  readonly site: Site;
  readonly machine: Machine<Run>;
  readonly search: Search;
  readonly reservations: Reservations;
  readonly decay: Decay;
  readonly tree: ShareTree;
  /** Absent under `priority/basic`. */
  readonly multifactor: MultifactorPriority | undefined;
  readonly queue: Queue;
  readonly dependencies: Dependencies;
  readonly preemption: Preemption;
  readonly timers: Timers;
}

export function createContext(
  cluster: Cluster,
  site: Site,
  workloads: readonly Workload[],
): Context {
  const { nodes, switches, parameters: { priority } } = site, layout = new Layout(site);
  const decay = new Decay(priority, site.calendarStart),
    tree = new ShareTree(site.associations, decay);
  const multifactor = priority && new MultifactorPriority(priority, site, tree);
  const preemption = new Preemption(site);
  return {
    cluster,
    site,
    machine: new Machine(layout, nodes.length),
    search: new Search(
      nodes.length,
      switches.length > 0 ? new Topology(switches, nodes.length) : undefined,
    ),
    reservations: new Reservations(site.reservations, layout),
    decay,
    tree,
    multifactor,
    queue: new Queue(multifactor, (request) => preemption.claimantOf(request)),
    dependencies: new Dependencies(workloads),
    preemption,
    timers: new Timers(),
  };
}

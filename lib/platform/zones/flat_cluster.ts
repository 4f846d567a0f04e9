/** Hosts with a cable each to one switch, which may have a backbone. */

import type { CableKind, Cables } from "../links.ts";
import type { Radical } from "../radical.ts";
import type { Route } from "../route.ts";
import { Cluster, type ClusterPlan } from "./cluster.ts";

/** A cluster without a topology. Its router is the point after the last host. */
export class FlatCluster extends Cluster {
  readonly #radical: Radical;
  readonly #cables: Cables;
  readonly #backbone: Cables | undefined;

  constructor(plan: ClusterPlan, backbone: CableKind | undefined) {
    super(plan, 0);
    const { name, links, radical, cable } = plan;
    this.#radical = radical;
    this.#cables = links.add(radical.count, cable, (host) => `${name}_link_${this.label(host)}`);
    this.#backbone = backbone && links.add(1, backbone, () => `${name}_backbone`);
  }

  protected appendPath(from: number, to: number, route: Route): void {
    const cables = this.#cables, backbone = this.#backbone, router = this.hostCount;
    if (from !== router) {
      this.addLimiter(from, route);
      route.add(cables.up(from), cables.latencySeconds);
    } else if (to === router) return;
    if (backbone) route.add(backbone.firstLink, backbone.latencySeconds);
    if (to === router) return;
    // A host's route to itself crosses no link twice.
    if (cables.down(to) !== cables.up(from)) route.add(cables.down(to), cables.latencySeconds);
    if (to !== from) this.addLimiter(to, route);
  }

  protected override label(host: number): number {
    return this.#radical.numberAt(host);
  }
}

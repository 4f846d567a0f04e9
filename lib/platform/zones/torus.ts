/** A grid that wraps round, routed one dimension after the other. */

import { type Cables, type LinkTable, LOOPBACK_LINK } from "../links.ts";
import type { Route } from "../route.ts";
import { Cluster, type ClusterPlan, product } from "./cluster.ts";

export class Torus extends Cluster {
  readonly #sizes: Int32Array;
  /** A host owns one cable per dimension, to its next neighbour there. */
  readonly #cables: Cables;
  readonly #links: LinkTable;

  constructor(plan: ClusterPlan, sizes: readonly number[]) {
    super(plan, 0);
    this.#sizes = Int32Array.from(sizes);
    this.#links = plan.links;
    this.#cables = plan.links.add(this.hostCount * sizes.length, plan.cable, (cable) => {
      const host = Math.floor(cable / sizes.length), dimension = cable % sizes.length;
      const size = sizes[dimension]!, stride = product(sizes.slice(0, dimension));
      const isLast = Math.floor(host / stride) % size === size - 1;
      return `${plan.name}_link_from_${host}_to_${host + (isLast ? 1 - size : 1) * stride}`;
    });
  }

  override append(from: number, to: number, route: Route, isWhole = false): void {
    super.append(from, to, route);
    // SimGrid has no route here from a host to itself, and aborts.
    if (isWhole && route.length === 0) {
      route.add(LOOPBACK_LINK, this.#links.loopback.latencySeconds);
    }
  }

  protected appendPath(from: number, to: number, route: Route): void {
    const sizes = this.#sizes, cables = this.#cables, dimensions = sizes.length;
    let host = from;
    for (let dimension = 0, stride = 1; host !== to; stride *= sizes[dimension++]!) {
      const size = sizes[dimension]!, half = size >> 1;
      const target = (to / stride | 0) % size;
      let position = (from / stride | 0) % size;
      const goesUp = (position < target && target <= position + half) ||
        (position > half && (position + half) % size >= target);
      while (position !== target) {
        const next = (position + (goesUp ? 1 : size - 1)) % size;
        const neighbour = host + (next - position) * stride;
        const link = goesUp
          ? cables.up(host * dimensions + dimension)
          : cables.down(neighbour * dimensions + dimension);
        this.addLimiter(host, route);
        route.add(link, cables.latencySeconds);
        host = neighbour;
        position = next;
      }
    }
    this.addLimiter(to, route);
  }
}

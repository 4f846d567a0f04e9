/** What the four topologies of `<cluster>` share. A host's point is its index in the radical. */

import type { CableKind, Cables, LinkTable } from "../links.ts";
import type { Radical } from "../radical.ts";
import type { Route } from "../route.ts";
import { Zone, type ZoneHeader } from "./zone.ts";

export interface ClusterPlan extends ZoneHeader {
  readonly links: LinkTable;
  readonly radical: Radical;
  readonly cable: CableKind;
  readonly limiter?: CableKind | undefined;
  readonly loopback?: CableKind | undefined;
}

export abstract class Cluster extends Zone {
  protected readonly hostCount: number;
  readonly #loopbacks: Cables | undefined;
  /** The link of node 0's limiter, or -1. Nodes are the hosts, then the switches. */
  readonly #firstLimiter: number;

  constructor(plan: ClusterPlan, switchCount: number) {
    super(plan);
    const { name, links, radical, limiter, loopback } = plan;
    this.hostCount = radical.count;
    this.#loopbacks = loopback &&
      links.add(
        radical.count,
        loopback,
        (host) => `${name}_link_${radical.numberAt(host)}_loopback`,
      );
    const limiters = limiter &&
      links.add(
        radical.count + switchCount,
        limiter,
        (node) => `${name}_link_${this.#limiterLabel(node)}_limiter`,
      );
    this.#firstLimiter = limiters?.firstLink ?? -1;
  }

  append(from: number, to: number, route: Route): void {
    const loopbacks = this.#loopbacks;
    if (from === to && loopbacks && from < this.hostCount) {
      route.add(loopbacks.up(from), loopbacks.latencySeconds);
    } else this.appendPath(from, to, route);
  }

  protected abstract appendPath(from: number, to: number, route: Route): void;

  protected addLimiter(node: number, route: Route): void {
    if (this.#firstLimiter >= 0) route.add(this.#firstLimiter + node, 0);
  }

  /** A node in the names of links. SimGrid counts switches down from twice the number of hosts. */
  protected label(node: number): number {
    return node < this.hostCount ? node : 3 * this.hostCount - 1 - node;
  }

  #limiterLabel(node: number): string {
    // With more switches than hosts, that count runs into the hosts' own numbers.
    return node < 2 * this.hostCount ? String(this.label(node)) : `switch${node - this.hostCount}`;
  }
}

export function product(factors: readonly number[]): number {
  return factors.reduce((total, factor) => total * factor, 1);
}

/** What the messages between two hosts start with, on a platform whose links change. */

import { Route, type VaryingPlatform } from "../../platform/mod.ts";
import type { NetworkModel } from "./network_model.ts";

/** Past this many pairs all are forgotten, so that memory does not grow with a run. */
const MOST_PAIRS = 1 << 16;

/** A link's id, or the complement of a host's. */
export type PartKey = number;

export interface Terms {
  readonly source: number;
  readonly destination: number;
  /** Of the two hosts and the links there and back, those that a profile may change. */
  readonly keys: readonly PartKey[];
  /** The bandwidth of the narrowest link on the way there. */
  readonly leastBandwidth: number;
  readonly latencySeconds: number;
  readonly penalty: number;
}

/** Remembers the terms of each pair of hosts until one of its links changes. */
export class RouteTerms {
  readonly #route = new Route();
  readonly #termsByPair = new Map<number, Terms>();
  readonly #termsByKey: ReadonlyMap<PartKey, Set<Terms>>;

  /** @param onForget Hears of each pair whose terms may no longer hold. */
  constructor(
    private readonly platform: VaryingPlatform,
    private readonly network: NetworkModel,
    varyingKeys: readonly PartKey[],
    private readonly onForget: (terms: Terms) => void,
  ) {
    this.#termsByKey = new Map(varyingKeys.map((key) => [key, new Set()]));
  }

  of(source: number, destination: number): Terms {
    const pair = this.#pairOf(source, destination), known = this.#termsByPair.get(pair);
    if (known !== undefined) return known;
    if (this.#termsByPair.size === MOST_PAIRS) this.#forget(this.#termsByPair.values());
    const terms = this.#workOut(source, destination);
    this.#termsByPair.set(pair, terms);
    for (const key of terms.keys) this.#termsByKey.get(key)!.add(terms);
    return terms;
  }

  noteChange(link: number): void {
    this.#forget(this.#termsByKey.get(link)!);
  }

  #forget(stale: Iterable<Terms>): void {
    for (const terms of stale) {
      this.#termsByPair.delete(this.#pairOf(terms.source, terms.destination));
      for (const key of terms.keys) this.#termsByKey.get(key)!.delete(terms);
      if (terms.keys.length > 0) this.onForget(terms);
    }
  }

  #workOut(source: number, destination: number): Terms {
    const { platform, network: { crossTraffic, weightS } } = this;
    const back = crossTraffic ? this.#linksOf(destination, source) : [];
    const links = this.#linksOf(source, destination), { latencySeconds } = this.#route;
    const bandwidths = links.map((link) => platform.linkBandwidth(link));
    return {
      source,
      destination,
      keys: [~source, ~destination, ...links, ...back]
        .filter((key, at, keys) => this.#termsByKey.has(key) && keys.indexOf(key) === at),
      leastBandwidth: Math.min(...bandwidths),
      latencySeconds,
      penalty: bandwidths.reduce((sum, bandwidth) => sum + weightS / bandwidth, latencySeconds),
    };
  }

  #linksOf(source: number, destination: number): number[] {
    const route = this.#route;
    this.platform.route(source, destination, route);
    return Array.from(route.links.subarray(0, route.length));
  }

  #pairOf(source: number, destination: number): number {
    return source * this.platform.hostCount + destination;
  }
}

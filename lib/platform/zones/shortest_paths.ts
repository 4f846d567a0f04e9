/**
 * Paths of fewest links, with ties broken as SimGrid's Floyd and Dijkstra break them. A search is
 * made when a route first needs it, so that loading costs nothing per pair of points.
 */

import { MinHeap } from "../../base/mod.ts";
import type { DeclaredRoute, RouteTable } from "./zone.ts";

/** 128 MB of kept searches. Past that they are dropped and made again. */
const MAX_KEPT_ENTRIES = 2 ** 25;
const NO_HOP = -1;

export abstract class Paths {
  protected readonly hops: DeclaredRoute[];
  /** For each point, the positions in `hops` of the hops that leave it. */
  protected readonly leaving: number[][];
  protected readonly arriving: number[][];
  /** By point: 1 if all its routes go to and from one neighbour, so that no path passes through. */
  protected readonly isDeadEnd: Uint8Array;
  readonly #searches = new Map<number, Int32Array>();

  constructor(protected readonly pointCount: number, routes: RouteTable<number>) {
    this.hops = [...routes.values()].flatMap((byDestination) => [...byDestination.values()])
      .filter(({ from, to }) => from !== to);
    this.leaving = Array.from({ length: pointCount }, () => []);
    this.arriving = Array.from({ length: pointCount }, () => []);
    this.hops.forEach(({ from, to }, hop) => {
      this.leaving[from]!.push(hop);
      this.arriving[to]!.push(hop);
    });
    this.isDeadEnd = Uint8Array.from(this.leaving, (leaving, point) => {
      const arriving = this.arriving[point]!;
      const hasOneEachWay = leaving.length === 1 && arriving.length === 1;
      return Number(hasOneEachWay && this.hops[leaving[0]!]!.to === this.hops[arriving[0]!]!.from);
    });
  }

  /** The declared route that ends the path between two different points. */
  abstract lastHop(from: number, to: number): DeclaredRoute | undefined;

  /** Gives a position in `hops`, or `NO_HOP`, for every point. */
  protected abstract search(origin: number): Int32Array;

  protected hopFound(origin: number, point: number): DeclaredRoute | undefined {
    let found = this.#searches.get(origin);
    if (!found) {
      if (this.#searches.size * this.pointCount > MAX_KEPT_ENTRIES) this.#searches.clear();
      this.#searches.set(origin, found = this.search(origin));
    }
    const hop = found[point]!;
    return hop === NO_HOP ? undefined : this.hops[hop];
  }
}

export class DijkstraPaths extends Paths {
  readonly #tieRanks: Int32Array;

  constructor(pointCount: number, routes: RouteTable<number>, mentioned: Iterable<number>) {
    super(pointCount, routes);
    this.#tieRanks = new Int32Array(pointCount);
    [...mentioned].forEach((point, rank) => this.#tieRanks[point] = rank);
  }

  lastHop(from: number, to: number): DeclaredRoute | undefined {
    const leaving = this.leaving[from]!;
    if (leaving.length !== 1) return this.hopFound(from, to);
    // All the hosts on one switch share the switch's search.
    const only = this.hops[leaving[0]!]!;
    return only.to === to ? only : this.hopFound(only.to, to);
  }

  protected search(source: number): Int32Array {
    const lastHops = new Int32Array(this.pointCount).fill(NO_HOP);
    const distances = new Float64Array(this.pointCount).fill(Infinity);
    const frontier = new MinHeap();
    frontier.set(source, distances[source] = 0);
    while (frontier.size > 0) {
      const point = frontier.pop();
      for (const hop of this.leaving[point]!) {
        const { to, links } = this.hops[hop]!;
        const distance = distances[point]! + links.length;
        if (distance >= distances[to]!) continue;
        distances[to] = distance;
        lastHops[to] = hop;
        if (!this.isDeadEnd[to]) frontier.set(to, distance * this.pointCount + this.#tieRanks[to]!);
      }
    }
    return lastHops;
  }
}

/**
 * Floyd's algorithm last improves a pair at its pivot: the least, over the shortest paths, of the
 * highest point passed through. The pair then takes its last hop from the pivot's own path. One
 * backward search from a destination finds every pivot, without the cubic table.
 */
export class FloydPaths extends Paths {
  lastHop(from: number, to: number): DeclaredRoute | undefined {
    const arriving = this.arriving[to]!;
    return arriving.length === 1 ? this.hops[arriving[0]!] : this.hopFound(to, from);
  }

  protected search(destination: number): Int32Array {
    const lastHops = new Int32Array(this.pointCount).fill(NO_HOP);
    const distances = new Float64Array(this.pointCount).fill(Infinity);
    const pivots = new Int32Array(this.pointCount);
    const frontier = new MinHeap();
    frontier.set(destination, distances[destination] = 0);
    while (frontier.size > 0) {
      const point = frontier.pop();
      const pivot = point === destination ? -1 : Math.max(point, pivots[point]!);
      for (const hop of this.arriving[point]!) {
        const { from, links } = this.hops[hop]!;
        const distance = distances[point]! + links.length;
        const known = distances[from]!;
        if (distance > known || (distance === known && pivot >= pivots[from]!)) continue;
        pivots[from] = pivot;
        lastHops[from] = pivot < 0 ? hop : lastHops[pivot]!;
        distances[from] = distance;
        if (!this.isDeadEnd[from]) frontier.set(from, distance);
      }
    }
    return lastHops;
  }
}

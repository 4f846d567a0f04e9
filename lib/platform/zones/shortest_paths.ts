/**
 * Paths of fewest links, with ties broken as SimGrid's Floyd and Dijkstra break them. A search is
 * made when a route first needs it, so that loading costs nothing per pair of points.
 */

import { MinHeap } from "../../base/mod.ts";
import { type Hop, NO_HOP, type RouteTable } from "./route_table.ts";

/** 128 MB of kept searches. Past that they are dropped and made again. */
const MAX_KEPT_ENTRIES = 2 ** 25;

export abstract class Paths {
  /** For each point, the hops that leave it. */
  protected readonly leaving: Hop[][];
  protected readonly arriving: Hop[][];
  /** By point: 1 if all its routes go to and from one neighbour, so that no path passes through. */
  protected readonly isDeadEnd: Uint8Array;
  readonly #searches = new Map<number, Int32Array>();

  constructor(protected readonly pointCount: number, protected readonly routes: RouteTable) {
    this.leaving = Array.from({ length: pointCount }, () => []);
    this.arriving = Array.from({ length: pointCount }, () => []);
    for (const hop of routes.hops()) {
      const from = routes.from(hop), to = routes.to(hop);
      if (from === to) continue;
      this.leaving[from]!.push(hop);
      this.arriving[to]!.push(hop);
    }
    this.isDeadEnd = Uint8Array.from(this.leaving, (leaving, point) => {
      const arriving = this.arriving[point]!;
      const hasOneEachWay = leaving.length === 1 && arriving.length === 1;
      return Number(hasOneEachWay && routes.to(leaving[0]!) === routes.from(arriving[0]!));
    });
  }

  /** The hop that ends the path between two different points, or `NO_HOP`. */
  abstract lastHop(from: number, to: number): Hop;

  /** Gives a hop, or `NO_HOP`, for every point. */
  protected abstract search(origin: number): Int32Array;

  protected hopFound(origin: number, point: number): Hop {
    let found = this.#searches.get(origin);
    if (!found) {
      if (this.#searches.size * this.pointCount > MAX_KEPT_ENTRIES) this.#searches.clear();
      this.#searches.set(origin, found = this.search(origin));
    }
    return found[point]!;
  }
}

export class DijkstraPaths extends Paths {
  /** By point: its turn in the order that routes name the points, which settles ties. */
  readonly #tieRanks: Int32Array;

  constructor(pointCount: number, routes: RouteTable) {
    super(pointCount, routes);
    this.#tieRanks = new Int32Array(pointCount);
    const mentioned = new Set<number>();
    for (const hop of routes.hops()) mentioned.add(routes.from(hop)).add(routes.to(hop));
    [...mentioned].forEach((point, rank) => this.#tieRanks[point] = rank);
  }

  lastHop(from: number, to: number): Hop {
    const leaving = this.leaving[from]!;
    if (leaving.length !== 1) return this.hopFound(from, to);
    // All the hosts on one switch share the switch's search.
    const only = leaving[0]!, next = this.routes.to(only);
    return next === to ? only : this.hopFound(next, to);
  }

  protected search(source: number): Int32Array {
    const lastHops = new Int32Array(this.pointCount).fill(NO_HOP);
    const distances = new Float64Array(this.pointCount).fill(Infinity);
    const frontier = new MinHeap();
    frontier.set(source, distances[source] = 0);
    while (frontier.size > 0) {
      const point = frontier.pop();
      for (const hop of this.leaving[point]!) {
        const to = this.routes.to(hop);
        const distance = distances[point]! + this.routes.linkCount(hop);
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
  lastHop(from: number, to: number): Hop {
    const arriving = this.arriving[to]!;
    return arriving.length === 1 ? arriving[0]! : this.hopFound(to, from);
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
        const from = this.routes.from(hop);
        const distance = distances[point]! + this.routes.linkCount(hop);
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

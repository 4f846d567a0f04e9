/** The tree of zones, and how a route is put together from the routes inside them. */

import type { Place } from "../../base/mod.ts";
import type { CableEnds } from "../links.ts";
import type { Route } from "../route.ts";

/** A host, router or child zone, by its number in the zone that holds it. */
export interface Point {
  readonly zone: Zone;
  readonly index: number;
}

/** Where a route between zones leaves the first and enters the second. */
export interface Gateways {
  readonly source: Point;
  readonly destination: Point;
}

/** A route as it was declared, from its source to its destination. */
export interface DeclaredRoute {
  /** It takes the `up` of each, and its way back takes the `down`. */
  readonly cables: readonly CableEnds[];
  /** Present when it joins zones. */
  readonly gateways: Gateways | undefined;
  readonly line: number;
}

export interface ZoneHeader {
  readonly name: string;
  readonly parent: Zone | undefined;
  readonly place: Place;
}

/** Thrown by the zone that lacks a part of a route. The platform adds the two hosts. */
export class MissingRoute extends Error {
  constructor(readonly zone: Zone, causeAndFix: string) {
    super(causeAndFix);
  }
}

/** By the source, then the destination. */
type Bypasses = Map<number | Zone, Map<number | Zone, DeclaredRoute>>;

export abstract class Zone {
  readonly name: string;
  readonly parent: Zone | undefined;
  readonly place: Place;
  readonly depth: number;
  readonly indexInParent: number;
  /** Keyed by this zone's points, or by zones somewhere inside it. */
  bypasses: Bypasses | undefined = undefined;

  constructor({ name, parent, place }: ZoneHeader) {
    this.name = name;
    this.parent = parent;
    this.place = place;
    this.depth = parent ? parent.depth + 1 : 0;
    this.indexInParent = parent instanceof OpenZone ? parent.addPoint(name).index : 0;
  }

  /**
   * Appends the route between two of this zone's hosts or routers. `isWhole` is false when that is
   * only a part of a route that leaves the zone.
   */
  abstract append(from: number, to: number, route: Route, isWhole: boolean): void;

  /** Appends the route between two child zones, from gateway to gateway. */
  appendCrossing(_from: number, _to: number, _route: Route): Gateways {
    const fix = 'put them in a zone with routing="Full" and add a <zoneRoute>';
    throw new MissingRoute(this, `nothing joins the zones that hold them, ${fix}`);
  }

  /** Whether `other` is this zone or lies somewhere inside it. */
  holds(other: Zone): boolean {
    return ancestorAt(other, this.depth) === this;
  }
}

/** A zone whose points the file declares one by one. */
export abstract class OpenZone extends Zone {
  abstract addPoint(name: string): Point;
}

/** Appends the route between two hosts or routers anywhere in the platform. */
export function connect(
  sourceZone: Zone,
  from: number,
  destinationZone: Zone,
  to: number,
  route: Route,
  isWhole: boolean,
): void {
  if (sourceZone === destinationZone) {
    const bypass = sourceZone.bypasses?.get(from)?.get(to);
    if (bypass) appendBypass(bypass, route);
    else sourceZone.append(from, to, route, isWhole);
    return;
  }
  const common = commonAncestor(sourceZone, destinationZone);
  const bypass = common.bypasses && findBypass(common, sourceZone, destinationZone);
  if (bypass) {
    // As in SimGrid, an end that is itself the gateway still takes its route to itself.
    const { source, destination } = bypass.gateways!;
    connect(sourceZone, from, source.zone, source.index, route, false);
    appendBypass(bypass, route);
    connect(destination.zone, destination.index, destinationZone, to, route, false);
    return;
  }
  // The middle comes first, which names the gateways and adds latencies in SimGrid's order.
  const start = route.length;
  const { source, destination } = common.appendCrossing(
    ancestorAt(sourceZone, common.depth + 1).indexInParent,
    ancestorAt(destinationZone, common.depth + 1).indexInParent,
    route,
  );
  if (source.zone !== sourceZone || source.index !== from) {
    const middle = route.length;
    connect(sourceZone, from, source.zone, source.index, route, false);
    route.rotate(start, middle);
  }
  if (destination.zone !== destinationZone || destination.index !== to) {
    connect(destination.zone, destination.index, destinationZone, to, route, false);
  }
}

function appendBypass({ cables }: DeclaredRoute, route: Route): void {
  for (const { up, kind } of cables) route.add(up, kind.latencySeconds);
}

export function commonAncestor(one: Zone, other: Zone): Zone {
  one = ancestorAt(one, other.depth);
  other = ancestorAt(other, one.depth);
  while (one !== other) {
    one = one.parent!;
    other = other.parent!;
  }
  return one;
}

/** The zone round `zone` at that depth, or `zone` itself if it lies no deeper. */
function ancestorAt(zone: Zone, depth: number): Zone {
  while (zone.depth > depth) zone = zone.parent!;
  return zone;
}

/** Of the bypasses that apply, the one between the innermost zones. */
function findBypass(common: Zone, source: Zone, destination: Zone): DeclaredRoute | undefined {
  const reach = Math.max(source.depth, destination.depth) - common.depth;
  for (let far = 0; far < reach; far++) {
    for (let near = 0; near <= far; near++) {
      const bypass = bypassAbove(common, source, near, destination, far) ??
        bypassAbove(common, source, far, destination, near);
      if (bypass) return bypass;
    }
  }
}

function bypassAbove(
  common: Zone,
  source: Zone,
  sourceLevels: number,
  destination: Zone,
  destinationLevels: number,
): DeclaredRoute | undefined {
  const from = source.depth - sourceLevels, to = destination.depth - destinationLevels;
  if (from <= common.depth || to <= common.depth) return;
  return common.bypasses!.get(ancestorAt(source, from))?.get(ancestorAt(destination, to));
}

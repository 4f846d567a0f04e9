/** Reads the tags that refer to others by name: routes, bypasses and `<host_link>`. */

import { InputError } from "../../base/mod.ts";
import type { XmlElement } from "../../base/formats/mod.ts";
import type { CableEnds } from "../links.ts";
import { Cluster } from "../zones/cluster.ts";
import { DeclaredZone } from "../zones/declared_zone.ts";
import { FlatCluster } from "../zones/flat_cluster.ts";
import { type Hop, NO_HOP, type RouteTable } from "../zones/route_table.ts";
import type { StarLink, StarZone } from "../zones/star_zone.ts";
import {
  commonAncestor,
  type DeclaredRoute,
  type Gateways,
  type Point,
  type Zone,
} from "../zones/zone.ts";
import { badValue, choiceOf, textOf } from "./attributes.ts";
import type { Declarations } from "./declarations.ts";

const SYMMETRIES = ["YES", "NO"] as const;
const DIRECTIONS = ["NONE", "UP", "DOWN"] as const;

/** The two ends of a route. Those of a route between zones are points of their parents. */
interface Ends {
  readonly from: Point;
  readonly to: Point;
  readonly zones?: readonly [Zone, Zone];
  readonly gateways?: Gateways;
}

export function readRoute(
  element: XmlElement,
  zone: DeclaredZone | StarZone,
  declarations: Declarations,
): void {
  const ends = endsOf(element, declarations);
  const { from, to } = ends;
  checkEnd(element, "src", from, zone);
  checkEnd(element, "dst", to, zone);
  const takesRoute = zone instanceof DeclaredZone
    ? zone.routing !== "None"
    : from.index === to.index;
  if (!takesRoute) {
    throw cannotAdd(
      element,
      `zone "${zone.name}" has routing="${zone.routing}", choose "Full" or remove the route`,
    );
  }
  const { routes } = zone;
  const hop = routes.add(from.index, to.index, routeOf(element, ends, declarations));
  openHop(routes, hop, element);
  if (choiceOf(element, "symmetrical", SYMMETRIES) === "YES" && from.index !== to.index) {
    openHop(routes, hop ^ 1, element);
  }
}

function checkEnd(element: XmlElement, attribute: string, end: Point, zone: Zone): void {
  if (end.zone === zone) return;
  const fix = joinsZones(element)
    ? "join only zones that lie directly in it"
    : "join the zones with a <zoneRoute>";
  throw cannotAdd(
    element,
    `"${textOf(element, attribute)}" is not directly in zone "${zone.name}", ${fix}`,
  );
}

function openHop(routes: RouteTable, hop: Hop, element: XmlElement): void {
  const twin = routes.open(hop);
  if (twin === NO_HOP) return;
  const fix = 'remove one, or give both symmetrical="NO" if they run opposite ways';
  throw alreadyJoined(element, routes.line(twin), fix);
}

export function readBypass(element: XmlElement, zone: Zone, declarations: Declarations): void {
  const ends = endsOf(element, declarations);
  const { from, to, zones } = ends;
  const route = routeOf(element, ends, declarations);
  const applies = zones
    ? commonAncestor(...zones) === zone && !zones.includes(zone)
    : from.zone === zone && to.zone === zone;
  if (!applies) {
    const fix = "it must stand in the innermost zone that holds both its ends";
    return declarations.warn(`This <${element.name}> has no effect: ${fix}`, element.place);
  }
  const [source, destination] = zones ?? [from.index, to.index];
  const bypasses = zone.bypasses ??= new Map();
  const twin = bypasses.get(source)?.get(destination);
  if (twin) throw alreadyJoined(element, twin.line, "remove one");
  bypasses.set(source, (bypasses.get(source) ?? new Map()).set(destination, route));
}

export function readHostLink(
  element: XmlElement,
  zone: StarZone,
  declarations: Declarations,
): void {
  const point = declarations.point(element, "id");
  const fail = (cause: string) =>
    new InputError(`Cannot link "${textOf(element, "id")}": ${cause}`, element.place);
  if (point.zone !== zone) {
    throw fail(`it is in zone "${point.zone.name}", move the <host_link> there`);
  }
  const member = zone.memberAt(point.index);
  if (member.up) throw fail("it has its links already, remove this <host_link>");
  const linkOf = (attribute: string): StarLink => {
    const { up, down, kind } = declarations.link(element, attribute);
    if (up === down) return { link: up, latencySeconds: kind.latencySeconds };
    const half = `${textOf(element, attribute)}_${attribute.toUpperCase()}`;
    throw badValue(element, attribute, `the link is split-duplex, name its half "${half}"`);
  };
  [member.up, member.down] = [linkOf("up"), linkOf("down")];
}

function cannotAdd(element: XmlElement, causeAndFix: string): InputError {
  const ends = `"${textOf(element, "src")}" to "${textOf(element, "dst")}"`;
  return new InputError(`Cannot add route ${ends}: ${causeAndFix}`, element.place);
}

function alreadyJoined(element: XmlElement, twinLine: number, fix: string): InputError {
  return cannotAdd(element, `the route on line ${twinLine} already joins them, ${fix}`);
}

function joinsZones({ attributes }: XmlElement): boolean {
  return "gw_src" in attributes;
}

function endsOf(element: XmlElement, declarations: Declarations): Ends {
  if (!joinsZones(element)) {
    return { from: declarations.point(element, "src"), to: declarations.point(element, "dst") };
  }
  const zones = [declarations.zone(element, "src"), declarations.zone(element, "dst")] as const;
  const source = declarations.point(element, "gw_src", adviceOnGateway(zones[0]));
  const destination = declarations.point(element, "gw_dst", adviceOnGateway(zones[1]));
  for (
    const [attribute, gateway, home] of [["gw_src", source, zones[0]], [
      "gw_dst",
      destination,
      zones[1],
    ]] as const
  ) {
    if (home.holds(gateway.zone)) continue;
    const fix = zones[0].holds(destination.zone) && zones[1].holds(source.zone)
      ? "swap gw_src and gw_dst"
      : `give as ${attribute} a host or router of zone "${home.name}"`;
    throw cannotAdd(
      element,
      `gateway "${textOf(element, attribute)}" is in zone "${gateway.zone.name}", ${fix}`,
    );
  }
  const inParent = (zone: Zone) => ({ zone: zone.parent!, index: zone.indexInParent });
  return {
    from: inParent(zones[0]),
    to: inParent(zones[1]),
    zones,
    gateways: { source, destination },
  };
}

function adviceOnGateway(zone: Zone): string | undefined {
  if (zone instanceof Cluster && !(zone instanceof FlatCluster)) {
    return `: only a FLAT cluster has a router, name one of the hosts of "${zone.name}"`;
  }
}

function routeOf(
  element: XmlElement,
  { gateways }: Ends,
  declarations: Declarations,
): DeclaredRoute {
  if (element.children.length === 0) {
    throw cannotAdd(element, 'it is empty, add <link_ctn id="..."/>');
  }
  const cables = element.children.map((child) => cableOf(child, declarations));
  return { cables, gateways, line: element.place.line };
}

/** The cable of a `<link_ctn>`, turned so that the route takes its `up`. */
function cableOf(element: XmlElement, declarations: Declarations): CableEnds {
  const link = declarations.link(element, "id"), { up, down, kind } = link;
  const direction = choiceOf(element, "direction", DIRECTIONS);
  if ((direction === "NONE") !== (up === down)) {
    const fix = up === down
      ? 'has no directions: remove direction, or give it sharing_policy="SPLITDUPLEX"'
      : 'is split-duplex: add direction="UP" or direction="DOWN"';
    throw new InputError(`Link "${textOf(element, "id")}" ${fix}`, element.place);
  }
  return direction === "DOWN" ? link.reversed ??= { up: down, down: up, kind } : link;
}

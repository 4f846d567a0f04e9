/** Reads the tags that refer to others by name: routes, bypasses and `<host_link>`. */

import { InputError } from "../../base/mod.ts";
import type { XmlElement } from "../../base/formats/mod.ts";
import { Cluster } from "../zones/cluster.ts";
import { DeclaredZone } from "../zones/declared_zone.ts";
import { FlatCluster } from "../zones/flat_cluster.ts";
import type { StarLink, StarZone } from "../zones/star_zone.ts";
import {
  commonAncestor,
  type DeclaredRoute,
  type Gateways,
  type Point,
  type RouteTable,
  type Zone,
} from "../zones/zone.ts";
import { badValue, choiceOf, textOf } from "./attributes.ts";
import type { Declarations } from "./declarations.ts";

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
  for (const [attribute, end] of [["src", from], ["dst", to]] as const) {
    if (end.zone === zone) continue;
    const fix = ends.zones
      ? "join only zones that lie directly in it"
      : "join the zones with a <zoneRoute>";
    throw cannotAdd(
      element,
      `"${textOf(element, attribute)}" is not directly in zone "${zone.name}", ${fix}`,
    );
  }
  const takesRoute = zone instanceof DeclaredZone
    ? zone.routing !== "None"
    : from.index === to.index;
  if (!takesRoute) {
    throw cannotAdd(
      element,
      `zone "${zone.name}" has routing="${zone.routing}", choose "Full" or remove the route`,
    );
  }
  const [forth, back] = bothWays(element, ends, declarations);
  insert(zone.routes, from.index, to.index, forth, element);
  if (choiceOf(element, "symmetrical", ["YES", "NO"]) === "YES" && from.index !== to.index) {
    insert(zone.routes, to.index, from.index, back, element);
  }
  if (zone instanceof DeclaredZone) zone.mentioned.add(from.index).add(to.index);
}

export function readBypass(element: XmlElement, zone: Zone, declarations: Declarations): void {
  const ends = endsOf(element, declarations);
  const { from, to, zones } = ends;
  const [forth] = bothWays(element, ends, declarations);
  const applies = zones
    ? commonAncestor(...zones) === zone && !zones.includes(zone)
    : from.zone === zone && to.zone === zone;
  if (!applies) {
    const fix = "it must stand in the innermost zone that holds both its ends";
    return declarations.warn(`This <${element.name}> has no effect: ${fix}`, element.place);
  }
  const [source, destination] = zones ?? [from.index, to.index];
  insert(zone.bypasses ??= new Map(), source, destination, forth, element);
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
  member.up = linkOf("up");
  member.down = linkOf("down");
}

function cannotAdd(element: XmlElement, causeAndFix: string): InputError {
  const ends = `"${textOf(element, "src")}" to "${textOf(element, "dst")}"`;
  return new InputError(`Cannot add route ${ends}: ${causeAndFix}`, element.place);
}

function endsOf(element: XmlElement, declarations: Declarations): Ends {
  if (!("gw_src" in element.attributes)) {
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

/** The route as declared, and its way back. */
function bothWays(
  element: XmlElement,
  { from, to, gateways }: Ends,
  declarations: Declarations,
): [DeclaredRoute, DeclaredRoute] {
  if (element.children.length === 0) {
    throw cannotAdd(element, 'it is empty, add <link_ctn id="..."/>');
  }
  const forth = [], back = [], latenciesSeconds = [];
  for (const child of element.children) {
    const { up, down, kind } = declarations.link(child, "id");
    const direction = choiceOf(child, "direction", ["NONE", "UP", "DOWN"]);
    if ((direction === "NONE") !== (up === down)) {
      const fix = up === down
        ? 'has no directions: remove direction, or give it sharing_policy="SPLITDUPLEX"'
        : 'is split-duplex: add direction="UP" or direction="DOWN"';
      throw new InputError(`Link "${textOf(child, "id")}" ${fix}`, child.place);
    }
    forth.push(direction === "DOWN" ? down : up);
    back.push(direction === "DOWN" ? up : down);
    latenciesSeconds.push(kind.latencySeconds);
  }
  const { place } = element;
  return [{ from: from.index, to: to.index, links: forth, latenciesSeconds, gateways, place }, {
    from: to.index,
    to: from.index,
    links: back.reverse(),
    latenciesSeconds: latenciesSeconds.toReversed(),
    gateways: gateways && { source: gateways.destination, destination: gateways.source },
    place,
  }];
}

function insert<Key>(
  table: RouteTable<Key>,
  from: Key,
  to: Key,
  route: DeclaredRoute,
  element: XmlElement,
): void {
  const byDestination = table.get(from) ?? new Map<Key, DeclaredRoute>();
  const twin = byDestination.get(to);
  if (twin) {
    const fix = element.name.startsWith("bypass")
      ? "remove one"
      : 'remove one, or give both symmetrical="NO" if they run opposite ways';
    throw cannotAdd(element, `the route on line ${twin.place.line} already joins them, ${fix}`);
  }
  table.set(from, byDestination.set(to, route));
}

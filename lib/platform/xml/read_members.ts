/** Declares the hosts, routers and links that a zone lists one by one. */

import { InputError, TIME } from "../../base/mod.ts";
import type { XmlElement } from "../../base/formats/mod.ts";
import { nameAt } from "../hosts.ts";
import type { Cables } from "../links.ts";
import type { DeclaredZone } from "../zones/declared_zone.ts";
import { type StarLink, StarZone } from "../zones/star_zone.ts";
import type { Point } from "../zones/zone.ts";
import {
  cableKindOf,
  coordinatesOf,
  hostKindOf,
  hostNamesOf,
  type Properties,
  quantityOf,
  sharingOf,
  textOf,
} from "./attributes.ts";
import type { Declarations } from "./declarations.ts";

/** The zone being read. */
export interface Scope {
  readonly zone: DeclaredZone | StarZone;
  readonly properties: Properties;
  readonly declarations: Declarations;
}

/** Passes over any tag that declares no member. */
export function readMember(element: XmlElement, scope: Scope): void {
  switch (element.name) {
    case "host":
      return void readHost(element, scope);
    case "router":
      return scope.declarations.addRouter(
        textOf(element, "id"),
        addPoint(element, scope),
        element.place,
      );
    case "peer":
      return readPeer(element, scope);
    case "cabinet":
      return readCabinet(element, scope);
    case "link":
      return void readLink(element, scope);
    case "trace":
    case "trace_connect":
      return scope.declarations.profiles.keep(element);
    case "backbone":
      return readBackbone(element, scope);
  }
}

export function starOf(
  element: XmlElement,
  { zone }: Scope,
  routing: StarZone["routing"],
): StarZone {
  if (zone instanceof StarZone && zone.routing === routing) return zone;
  throw new InputError(
    `<${element.name}> cannot stand in zone "${zone.name}": move it to one with routing="${routing}"`,
    element.place,
  );
}

function addPoint(element: XmlElement, { zone }: Scope): Point {
  const point = zone.addPoint(textOf(element, "id"));
  if (zone instanceof StarZone) zone.memberAt(point.index).coordinates = coordinatesOf(element);
  return point;
}

function readHost(element: XmlElement, scope: Scope): Point {
  const point = addPoint(element, scope);
  const names = { prefix: textOf(element, "id"), suffix: "", radical: undefined };
  scope.declarations.hosts.add(names, hostKindOf(element, scope.properties), point);
  scope.declarations.profiles.readOfHosts(element, scope.declarations.hosts.count - 1, 1);
  return point;
}

function readLink(element: XmlElement, { declarations }: Scope): Cables {
  const kind = cableKindOf(element, sharingOf(element, "SHARED"), "bandwidth", "latency");
  const cables = declarations.addLink(textOf(element, "id"), kind);
  declarations.profiles.readOfLinks(element, cables.firstLink, cables.linkCount);
  return cables;
}

function readBackbone(element: XmlElement, scope: Scope): void {
  const zone = starOf(element, scope, "Cluster");
  if (zone.backbone) {
    throw new InputError(
      `Zone "${zone.name}" has a backbone already, on line ${zone.backbone.kind.place.line}: remove one`,
      element.place,
    );
  }
  zone.backbone = readLink(element, scope);
}

function readPeer(element: XmlElement, scope: Scope): void {
  const { declarations } = scope;
  const member = starOf(element, scope, "Vivaldi").memberAt(readHost(element, scope).index);
  const addLink = (direction: string, bandwidth: string): StarLink => {
    const kind = cableKindOf(element, "SHARED", bandwidth);
    const { firstLink } = declarations.addLink(`link_${member.name}_${direction}`, kind);
    return { link: firstLink, latencySeconds: 0 };
  };
  member.up = addLink("UP", "bw_out");
  member.down = addLink("DOWN", "bw_in");
  if (quantityOf(element, "lat", TIME) > 0) {
    declarations.warn(
      "lat has no effect on a <peer>: add it to the third coordinate",
      element.placeOf("lat"),
    );
  }
}

function readCabinet(element: XmlElement, scope: Scope): void {
  const { hosts, links } = scope.declarations;
  const zone = starOf(element, scope, "Cluster");
  const names = hostNamesOf(element);
  const point = zone.addPoint(textOf(element, "id"), names.radical.count);
  hosts.add(names, hostKindOf(element, scope.properties), point);
  const kind = cableKindOf(element, "SPLITDUPLEX", "bw", "lat");
  const cables = links.add(names.radical.count, kind, (host) => `link_${nameAt(names, host)}`);
  const member = zone.memberAt(point.index);
  member.up = { link: cables.up(0), latencySeconds: kind.latencySeconds };
  member.down = { link: cables.down(0), latencySeconds: kind.latencySeconds };
}

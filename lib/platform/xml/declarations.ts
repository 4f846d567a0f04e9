/** What a platform file has declared so far, by name. */

import { InputError, type Place, suggestion } from "../../base/mod.ts";
import type { XmlElement } from "../../base/formats/mod.ts";
import { PlatformBuilder } from "../builder.ts";
import { declaredTwice } from "../hosts.ts";
import type { CableEnds, CableKind, Cables } from "../links.ts";
import type { Point, Zone } from "../zones/zone.ts";
import { textOf } from "./attributes.ts";
import { NameMap } from "./name_map.ts";
import { Profiles } from "./read_profiles.ts";

/** The links of a cluster can be named in a route, unless there are more than this of a kind. */
const MAX_NAMED_CABLES = 100_000;

interface NamedLink extends CableEnds {
  /** The same cable with `up` and `down` swapped, made once for all routes that go down it. */
  reversed?: CableEnds;
}

export class UnknownNameError extends InputError {
  constructor(readonly unknownName: string, causeAndFix: string, place: Place) {
    super(causeAndFix, place);
  }
}

export class Declarations extends PlatformBuilder {
  /** SimGrid numbers the cables of each of these topologies across the whole platform. */
  readonly cableSerials = { fatTree: 0, dragonfly: 0 };
  readonly profiles: Profiles = new Profiles(this.warn);
  readonly #zones = new Map<string, Zone>();
  readonly #routers = new Map<string, Point & { readonly place: Place }>();
  /** The hosts that were looked up, so that all routes share their points. */
  readonly #hostPoints = new NameMap<Point>();
  readonly #namedLinks = new NameMap<NamedLink>();
  /** The blocks that a tag has named, each of one cable. The others are those of clusters. */
  readonly #declaredCables: Cables[] = [];
  /** How many blocks of links have been given their names. The first is the loopback. */
  #namedBlockCount = 1;

  addZone(zone: Zone): void {
    const twin = this.#zones.get(zone.name);
    if (twin) throw declaredTwice("Zone", zone.name, twin.place, zone.place);
    this.#zones.set(zone.name, zone);
  }

  addRouter(name: string, point: Point, place: Place): void {
    const twin = this.#routers.get(name);
    if (twin) throw declaredTwice("Router", name, twin.place, place);
    this.#routers.set(name, { ...point, place });
  }

  addLink(name: string, kind: CableKind): Cables {
    const cables = this.links.add(1, kind, () => name);
    this.#declaredCables.push(cables);
    for (const [alias, link] of namesOf(cables, 0)) {
      const twin = this.#namedLinks.get(alias);
      if (twin) throw declaredTwice("Link", alias, twin.kind.place, kind.place);
      this.#namedLinks.add(alias, link);
    }
    return cables;
  }

  /** Call it after the last declaration. */
  override seal(): void {
    super.seal();
    for (const [name, { place }] of this.#routers) {
      const host = this.hosts.find(name);
      if (host >= 0) {
        throw declaredTwice("The name", name, this.hosts.groupOf(host).kind.place, place);
      }
    }
    if (this.#declaredCables.length > 0) this.#refuseNamesOfClusterLinks();
  }

  /** The host that an attribute names. */
  host(element: XmlElement, attribute: string): number {
    const name = textOf(element, attribute), host = this.hosts.find(name);
    if (host >= 0) return host;
    throw unknown("host", element, attribute, suggestion(name, this.hosts.namesLike(name)));
  }

  /** The zone that an attribute names. */
  zone(element: XmlElement, attribute: string): Zone {
    const name = textOf(element, attribute);
    const zone = this.#zones.get(name);
    if (zone) return zone;
    const fix = this.#findPoint(name)
      ? ": it is a host or router, name its zone here or join hosts with <route>"
      : suggestion(name, [...this.#zones.keys()]);
    throw unknown("zone", element, attribute, fix);
  }

  /** The host or router that an attribute names. `advice` replaces a guess at the name. */
  point(element: XmlElement, attribute: string, advice?: string): Point {
    const name = textOf(element, attribute);
    const point = this.#findPoint(name);
    if (point) return point;
    const fix = this.#zones.has(name)
      ? ": it is a zone, name a host or router in it; <zoneRoute> joins zones by their src and dst"
      : advice ?? suggestion(name, [...this.#routers.keys(), ...this.hosts.namesLike(name)]);
    throw unknown("host or router", element, attribute, fix);
  }

  /** The link that an attribute names. */
  link(element: XmlElement, attribute: string): NamedLink {
    const name = textOf(element, attribute);
    const link = this.#namedLinks.get(name) ?? this.#findClusterLink(name);
    if (link) return link;
    throw unknown("link", element, attribute, suggestion(name, this.#namedLinks.names));
  }

  /** A cluster's names are spelt out only if a declared one is like them but for its numbers. */
  #refuseNamesOfClusterLinks(): void {
    const { blocks } = this.links;
    if (blocks.length === 1 + this.#declaredCables.length) return;
    const shapeOf = (name: string) => name.replace(/-?\d+/g, "0").replace(/_(UP|DOWN)$/, "");
    const shapes = new Set(this.#declaredCables.map((cables) => shapeOf(cables.nameOf(0))));
    const declared = new Set(this.#declaredCables);
    const isDeclared = ({ up }: CableEnds) => declared.has(this.links.blockOf(up));
    for (const cables of blocks.slice(1).filter((cables) => !declared.has(cables))) {
      if (![0, cables.count - 1].some((cable) => shapes.has(shapeOf(cables.nameOf(cable))))) {
        continue;
      }
      for (let cable = 0; cable < cables.count; cable++) {
        for (const [name] of namesOf(cables, cable)) {
          const twin = this.#namedLinks.get(name);
          if (!twin || !isDeclared(twin)) continue;
          throw declaredTwice("Link", name, cables.kind.place, twin.kind.place);
        }
      }
    }
  }

  #findPoint(name: string): Point | undefined {
    const known = this.#hostPoints.get(name) ?? this.#routers.get(name);
    if (known) return known;
    const host = this.hosts.find(name);
    if (host < 0) return undefined;
    const { zone, pointOffset } = this.hosts.groupOf(host);
    const point = { zone, index: host + pointOffset };
    this.#hostPoints.add(name, point);
    return point;
  }

  #findClusterLink(name: string): NamedLink | undefined {
    this.#nameClusterLinks();
    return this.#namedLinks.get(name);
  }

  #nameClusterLinks(): void {
    const { blocks } = this.links;
    while (this.#namedBlockCount < blocks.length) {
      const cables = blocks[this.#namedBlockCount++]!;
      if (cables.count > MAX_NAMED_CABLES) continue;
      for (let cable = 0; cable < cables.count; cable++) {
        for (const [name, link] of namesOf(cables, cable)) {
          if (!this.#namedLinks.get(name)) this.#namedLinks.add(name, link);
        }
      }
    }
  }
}

function namesOf(cables: Cables, cable: number): [string, NamedLink][] {
  const { kind } = cables;
  const up = cables.up(cable), down = cables.down(cable);
  const names: [string, NamedLink][] = [[cables.nameOf(cable), { up, down, kind }]];
  if (up === down) return names;
  for (const half of [up, down]) {
    names.push([cables.linkName(half), { up: half, down: half, kind }]);
  }
  return names;
}

function unknown(what: string, element: XmlElement, attribute: string, fix: string): InputError {
  return new UnknownNameError(
    textOf(element, attribute),
    `No ${what} is named "${textOf(element, attribute)}" (${attribute} of <${element.name}>)` +
      (fix || ": declare it or correct the name"),
    element.placeOf(attribute),
  );
}

/** Puts a platform together from zones, hosts and links. */

import type { Place, Warn } from "../base/mod.ts";
import { BuiltPlatform } from "./built_platform.ts";
import { HostTable } from "./hosts.ts";
import { type CableKind, LinkTable } from "./links.ts";
import type { HostKind, Platform, Setting } from "./platform.ts";
import type { Variation } from "./profile.ts";
import { Radical } from "./radical.ts";
import { type DeclaredRouting, DeclaredZone } from "./zones/declared_zone.ts";
import { FlatCluster } from "./zones/flat_cluster.ts";
import type { Point, Zone, ZoneHeader } from "./zones/zone.ts";

/** Hosts named `prefix` and a number from 0 up, each with a cable to one switch. */
interface FlatClusterPlan {
  readonly prefix: string;
  readonly hostCount: number;
  readonly host: HostKind;
  readonly cable: CableKind;
}

/** Collects the parts of a platform. `place` is what messages give as their origin. */
export class PlatformBuilder {
  readonly hosts: HostTable = new HostTable();
  readonly links: LinkTable;
  /** The zone that holds all others, and routes nothing itself. */
  readonly root: DeclaredZone;

  constructor(private readonly place: Place, readonly warn: Warn) {
    this.links = new LinkTable(place);
    this.root = this.newZone({ name: "", parent: undefined, place }, "None");
  }

  newZone(header: ZoneHeader, routing: DeclaredRouting): DeclaredZone {
    return new DeclaredZone(header, routing, this.links, this.warn);
  }

  /** Adds a lone host to a zone, and returns its point there. */
  addHost(name: string, zone: DeclaredZone, kind: HostKind): Point {
    const point = zone.addPoint(name);
    this.hosts.add({ prefix: name, suffix: "", radical: undefined }, kind, point);
    return point;
  }

  /** Adds a cluster as a zone inside `parent`, and returns the point of its switch. */
  addFlatCluster(name: string, parent: Zone, plan: FlatClusterPlan): Point {
    const { prefix, hostCount, host, cable } = plan, { links, place } = this;
    const radical = new Radical([{ low: 0, high: hostCount - 1 }]);
    const zone = new FlatCluster({ name, parent, place, links, radical, cable }, undefined);
    this.hosts.add({ prefix, suffix: "", radical }, host, { zone, index: 0 });
    return { zone, index: hostCount };
  }

  /** Joins two zones that lie directly in `parent` by a new link between two of their points. */
  addZoneLink(name: string, parent: DeclaredZone, ends: [Point, Point], kind: CableKind): void {
    const cable = this.links.add(1, kind, () => name), [source, destination] = ends;
    const hop = parent.routes.add(source.zone.indexInParent, destination.zone.indexInParent, {
      cables: [{ up: cable.up(0), down: cable.down(0), kind }],
      gateways: { source, destination },
      line: kind.place.line ?? 0,
    });
    parent.routes.open(hop);
    parent.routes.open(hop ^ 1);
  }

  /** Ends the adding of hosts. Throws if two of them have one name. */
  seal(): void {
    this.hosts.seal();
  }

  /** Returns the platform, which must have been sealed. */
  build(
    settings: readonly Setting[] = [],
    profiles?: { readonly variations: readonly Variation[]; readonly files: readonly string[] },
  ): Platform {
    const { variations = [], files = [] } = profiles ?? {};
    return new BuiltPlatform(this.place.file, settings, this.hosts, this.links, variations, files);
  }
}

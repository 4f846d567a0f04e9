/** Puts a platform together from zones, hosts and links. */

import { type Place, suggestion, type Warn } from "../base/mod.ts";
import { HostTable } from "./hosts.ts";
import { type CableKind, LinkTable } from "./links.ts";
import type { HostKind, Platform, Setting } from "./platform.ts";
import { Radical } from "./radical.ts";
import { NoRouteError, type Route } from "./route.ts";
import { type DeclaredRouting, DeclaredZone } from "./zones/declared_zone.ts";
import { FlatCluster } from "./zones/flat_cluster.ts";
import { connect, MissingRoute, type Point, type Zone, type ZoneHeader } from "./zones/zone.ts";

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
  build(settings: readonly Setting[] = []): Platform {
    return new BuiltPlatform(this.place.file, settings, this.hosts, this.links);
  }
}

class BuiltPlatform implements Platform {
  readonly hostCount: number;
  readonly linkCount: number;

  constructor(
    readonly file: string,
    readonly settings: readonly Setting[],
    private readonly hosts: HostTable,
    private readonly links: LinkTable,
  ) {
    this.hostCount = hosts.count;
    this.linkCount = links.count;
  }

  hostName(host: number): string {
    return this.hosts.nameOf(host);
  }

  findHost(name: string): number {
    return this.hosts.find(name);
  }

  suggestHost(mistyped: string): string {
    return suggestion(mistyped, this.hosts.namesLike(mistyped)) ||
      `, use names like "${this.hostName(0)}"`;
  }

  hostKind(host: number): HostKind {
    return this.hosts.groupOf(host).kind;
  }

  hostsInNameOrder(count: number): Int32Array {
    return this.hosts.inNameOrder(count);
  }

  linkName(link: number): string {
    return this.links.blockOf(link).linkName(link);
  }

  linkBandwidth(link: number): number {
    return this.links.blockOf(link).kind.bytesPerSecond;
  }

  linkLatency(link: number): number {
    return this.links.blockOf(link).latencySeconds;
  }

  isFatPipe(link: number): boolean {
    return this.links.blockOf(link).kind.sharing === "FATPIPE";
  }

  setLoopback(bytesPerSecond: number, latencySeconds: number): void {
    this.links.setLoopback(bytesPerSecond, latencySeconds);
  }

  formStar(hosts: ArrayLike<number>): boolean {
    const distinct = new Set(Array.from(hosts)), { zone } = this.hosts.groupOf(hosts[0]!);
    return zone instanceof FlatCluster && distinct.size === hosts.length &&
      distinct.values().every((host) => this.hosts.groupOf(host).zone === zone);
  }

  route(source: number, destination: number, route: Route): void {
    const from = this.hosts.groupOf(source), to = this.hosts.groupOf(destination);
    route.clear();
    try {
      connect(
        from.zone,
        source + from.pointOffset,
        to.zone,
        destination + to.pointOffset,
        route,
        true,
      );
    } catch (error) {
      if (!(error instanceof MissingRoute)) throw error;
      const ends = `"${this.hostName(source)}" to "${this.hostName(destination)}"`;
      const { zone, message } = error;
      const isUndeclared = zone instanceof DeclaredZone && zone.routing === "Full" &&
        zone === from.zone && zone === to.zone;
      throw new NoRouteError(`No route from ${ends}: ${message}`, zone.place, isUndeclared);
    }
  }
}

/** The platform that a builder's tables make. */

import { suggestion } from "../base/mod.ts";
import type { HostTable } from "./hosts.ts";
import type { LinkTable } from "./links.ts";
import type { HostKind, Platform, Setting, VaryingPlatform } from "./platform.ts";
import type { Quantity, Variation } from "./profile.ts";
import { NoRouteError, type Route } from "./route.ts";
import { DeclaredZone } from "./zones/declared_zone.ts";
import { FlatCluster } from "./zones/flat_cluster.ts";
import { connect, MissingRoute } from "./zones/zone.ts";

/** Less than this share of a sum of latencies is rounding. */
const ROUNDING = 1e-12;

export class BuiltPlatform implements Platform {
  readonly hostCount: number;
  readonly linkCount: number;

  constructor(
    readonly file: string,
    readonly settings: readonly Setting[],
    private readonly hosts: HostTable,
    private readonly links: LinkTable,
    readonly variations: readonly Variation[],
    readonly profileFiles: readonly string[],
  ) {
    this.hostCount = hosts.count;
    this.linkCount = links.count;
  }

  vary(): VaryingPlatform | undefined {
    const { file, settings, hosts, links, variations, profileFiles } = this;
    if (variations.length === 0) return undefined;
    return new ChangingPlatform(file, settings, hosts, links, variations, profileFiles);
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

class ChangingPlatform extends BuiltPlatform implements VaryingPlatform {
  /** By the id of a host or link, the values that have been changed. */
  readonly #values: Record<Quantity, Map<number, number>> = {
    "speed": new Map(),
    "host state": new Map(),
    "bandwidth": new Map(),
    "latency": new Map(),
    "link state": new Map(),
  };

  readonly #variesLatency = this.variations.some(({ quantity }) => quantity === "latency");

  change(quantity: Quantity, id: number, value: number): number {
    const before = quantity === "bandwidth"
      ? this.linkBandwidth(id)
      : quantity === "latency"
      ? this.linkLatency(id)
      : this.#values[quantity].get(id) ?? 1;
    this.#values[quantity].set(id, value);
    return before;
  }

  speedShareOf(host: number): number {
    return this.#values.speed.get(host) ?? 1;
  }

  isHostUp(host: number): boolean {
    return this.#values["host state"].get(host) !== 0;
  }

  isLinkUp(link: number): boolean {
    return this.#values["link state"].get(link) !== 0;
  }

  override linkBandwidth(link: number): number {
    return this.#values.bandwidth.get(link) ?? super.linkBandwidth(link);
  }

  override linkLatency(link: number): number {
    return this.#values.latency.get(link) ?? super.linkLatency(link);
  }

  /** A star's pairs are alike only while their latencies are. */
  override formStar(hosts: ArrayLike<number>): boolean {
    return !this.#variesLatency && super.formStar(hosts);
  }

  override route(source: number, destination: number, route: Route): void {
    super.route(source, destination, route);
    const latencies = this.#values.latency, declaredSeconds = route.latencySeconds;
    let changedSeconds = 0;
    for (let hop = 0; hop < route.length && latencies.size > 0; hop++) {
      const link = route.links[hop]!, seconds = latencies.get(link);
      if (seconds === undefined) continue;
      route.latencySeconds -= super.linkLatency(link);
      changedSeconds += seconds;
    }
    if (route.latencySeconds < ROUNDING * declaredSeconds) route.latencySeconds = 0;
    route.latencySeconds += changedSeconds;
  }
}

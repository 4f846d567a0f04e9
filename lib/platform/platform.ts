/** What a simulation may ask about the machine it runs on. */

import type { Place } from "../base/mod.ts";
import type { Quantity, Variation } from "./profile.ts";
import type { Route } from "./route.ts";

/** One `KEY:VALUE` setting, from `--cfg` or from a platform's `<config>`. */
export interface Setting {
  readonly key: string;
  readonly value: string;
  readonly place: Place;
}

/** Hosts that were declared together share one of these. */
export interface HostKind {
  /** Flops per second of one core, in each power state. Any of them may be 0. */
  readonly speeds: readonly number[];
  readonly cores: number;
  readonly initialPstate: number;
  /** The `<prop>` elements of the host, or of its cluster. */
  readonly properties: ReadonlyMap<string, string>;
  /** The `<prop>` elements of the zones round the host. Inner zones win. */
  readonly zoneProperties: ReadonlyMap<string, string>;
  readonly place: Place;
}

/** Flops per second of one core, in the power state that the host starts in. */
export function initialSpeedOf({ speeds, initialPstate }: HostKind): number {
  return speeds[initialPstate]!;
}

/** The same in the host's fastest power state. */
export function topSpeedOf({ speeds }: HostKind): number {
  return Math.max(...speeds);
}

/** Hosts and links are numbered from 0. Nothing is stored per host or link of a cluster. */
export interface Platform {
  readonly file: string;
  readonly settings: readonly Setting[];
  /** The profiles of its hosts and links. Its own values are those that the file declares. */
  readonly variations: readonly Variation[];
  /** The files that those were read from. */
  readonly profileFiles: readonly string[];
  /** The same platform with values that can change, if it has any profile. */
  vary(): VaryingPlatform | undefined;

  readonly hostCount: number;
  hostName(host: number): string;
  /** The host of that name, or -1. */
  findHost(name: string): number;
  /** Ends a message about an unknown host: `, did you mean "n7"?`, or else an example of a name. */
  suggestHost(mistyped: string): string;
  hostKind(host: number): HostKind;
  /** The first `count` hosts in byte order of their names: n0, n1, n10, n2. */
  hostsInNameOrder(count: number): Int32Array;

  /** The number of links. Each direction of a split-duplex link counts as one. */
  readonly linkCount: number;
  linkName(link: number): string;
  /** Bytes per second, always positive. */
  linkBandwidth(link: number): number;
  linkLatency(link: number): number;
  /** A fat pipe limits each flow to its bandwidth, instead of sharing it. */
  isFatPipe(link: number): boolean;
  /** Sets the link that a host with no declared route to itself uses. Call it before routing. */
  setLoopback(bytesPerSecond: number, latencySeconds: number): void;

  /**
   * Overwrites `route` with the way between two hosts. Throws `NoRouteError` if there is none.
   * In a Vivaldi zone it may have no link, and then its latency may be 0 too.
   */
  route(source: number, destination: number, route: Route): void;
  /**
   * Whether these are different hosts of one flat cluster. A route between two of them is then the
   * source's own links, a part common to all, and the destination's own links.
   */
  formStar(hosts: ArrayLike<number>): boolean;
}

/** A platform whose links and routes have their present bandwidths and latencies. */
export interface VaryingPlatform extends Platform {
  /** Sets a value, and returns the one before. A state is 1 or 0. */
  change(quantity: Quantity, id: number, value: number): number;
  /** The share of its speed that a host has. */
  speedShareOf(host: number): number;
  isHostUp(host: number): boolean;
  isLinkUp(link: number): boolean;
}

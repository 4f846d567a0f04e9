/** Loads a SimGrid platform file. */

import { InputError, type OnFault, stopAtFault, type Warn } from "../base/errors.ts";
import { readInputText } from "../base/io/input.ts";
import { suggestion } from "../base/text/suggest.ts";
import { parseXml, type XmlElement } from "../base/text/xml.ts";
import type { HostTable } from "./hosts.ts";
import type { LinkTable } from "./links.ts";
import type { HostKind, Platform, Setting } from "./platform.ts";
import { NoRouteError, type Route } from "./route.ts";
import { textOf } from "./xml/attributes.ts";
import { Declarations } from "./xml/declarations.ts";
import { readZones } from "./xml/read_zones.ts";
import { Recovery } from "./xml/recovery.ts";
import { checkPlatform } from "./xml/schema.ts";
import { FlatCluster } from "./zones/flat_cluster.ts";
import { DeclaredZone } from "./zones/declared_zone.ts";
import { connect, MissingRoute } from "./zones/zone.ts";

/** If `onFault` is told of a fault and returns, the platform is not fit to simulate. */
export function loadPlatform(path: string, warn: Warn, onFault?: OnFault): Platform {
  return parsePlatform(readInputText(path, "platform"), path, warn, onFault);
}

/** `file` names the text in messages. `warn` may also be called later, while routing. */
export function parsePlatform(
  text: string,
  file: string,
  warn: Warn,
  onFault: OnFault = stopAtFault,
): Platform {
  const root = parseXml(text, file), recovery = new Recovery(onFault);
  checkPlatform(root, recovery);
  const declarations = new Declarations(root.place, warn);
  readZones(root, declarations, recovery);
  if (declarations.hosts.count === 0 && !recovery.hasFaults) {
    throw new InputError(
      "The platform has no host: add a <cluster>, or a <zone> with a <host>",
      root.place,
    );
  }
  return new LoadedPlatform(file, settingsOf(root), declarations.hosts, declarations.links);
}

/** As in SimGrid, the first value of a key wins. */
function settingsOf(root: XmlElement): Setting[] {
  const settings = new Map<string, Setting>();
  for (const config of root.children.filter(({ name }) => name === "config")) {
    for (const prop of config.children) {
      const key = textOf(prop, "id");
      if (!settings.has(key)) {
        settings.set(key, { key, value: textOf(prop, "value"), place: prop.place });
      }
    }
  }
  return [...settings.values()];
}

class LoadedPlatform implements Platform {
  readonly hostCount: number;
  readonly linkCount: number;
  readonly #hosts: HostTable;
  readonly #links: LinkTable;

  constructor(
    readonly file: string,
    readonly settings: readonly Setting[],
    hosts: HostTable,
    links: LinkTable,
  ) {
    this.hostCount = hosts.count;
    this.linkCount = links.count;
    this.#hosts = hosts;
    this.#links = links;
  }

  hostName(host: number): string {
    return this.#hosts.nameOf(host);
  }

  findHost(name: string): number {
    return this.#hosts.find(name);
  }

  suggestHost(mistyped: string): string {
    return suggestion(mistyped, this.#hosts.namesLike(mistyped)) ||
      `, use names like "${this.hostName(0)}"`;
  }

  hostKind(host: number): HostKind {
    return this.#hosts.groupOf(host).kind;
  }

  hostsInNameOrder(count: number): Int32Array {
    return this.#hosts.inNameOrder(count);
  }

  linkName(link: number): string {
    return this.#links.blockOf(link).linkName(link);
  }

  linkBandwidth(link: number): number {
    return this.#links.blockOf(link).kind.bytesPerSecond;
  }

  linkLatency(link: number): number {
    return this.#links.blockOf(link).latencySeconds;
  }

  isFatPipe(link: number): boolean {
    return this.#links.blockOf(link).kind.sharing === "FATPIPE";
  }

  setLoopback(bytesPerSecond: number, latencySeconds: number): void {
    this.#links.setLoopback(bytesPerSecond, latencySeconds);
  }

  formStar(hosts: ArrayLike<number>): boolean {
    const distinct = new Set(Array.from(hosts)), { zone } = this.#hosts.groupOf(hosts[0]!);
    return zone instanceof FlatCluster && distinct.size === hosts.length &&
      distinct.values().every((host) => this.#hosts.groupOf(host).zone === zone);
  }

  route(source: number, destination: number, route: Route): void {
    const from = this.#hosts.groupOf(source), to = this.#hosts.groupOf(destination);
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

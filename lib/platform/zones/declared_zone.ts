/** Zones that route along declared routes: Full, Floyd, Dijkstra, and None, which has none. */

import type { Warn } from "../../base/mod.ts";
import { type LinkTable, LOOPBACK_LINK } from "../links.ts";
import type { Route } from "../route.ts";
import { DijkstraPaths, FloydPaths, type Paths } from "./shortest_paths.ts";
import {
  appendDeclared,
  connect,
  type DeclaredRoute,
  type Gateways,
  MissingRoute,
  OpenZone,
  type Point,
  type RouteTable,
  type ZoneHeader,
} from "./zone.ts";

export type DeclaredRouting = "Full" | "Floyd" | "Dijkstra" | "None";

export class DeclaredZone extends OpenZone {
  readonly routes: RouteTable<number> = new Map();
  /** The points in the order that routes name them, which settles Dijkstra's ties. */
  readonly mentioned = new Set<number>();
  readonly #pointNames: string[] = [];
  #paths: Paths | undefined;
  #hasWarned = false;
  /** Reused, which is safe since the parts of a route are only ever sought in deeper zones. */
  readonly #hopsLastFirst: DeclaredRoute[] = [];
  readonly #gateways: { source?: Point; destination?: Point } = {};

  constructor(
    header: ZoneHeader,
    readonly routing: DeclaredRouting,
    private readonly links: LinkTable,
    private readonly warn: Warn,
  ) {
    super(header);
  }

  addPoint(name: string): Point {
    return { zone: this, index: this.#pointNames.push(name) - 1 };
  }

  append(from: number, to: number, route: Route, isWhole: boolean): void {
    if (from === to && this.routing !== "None") {
      const declared = this.routes.get(from)?.get(to);
      if (declared) appendDeclared(declared, route);
      else route.add(LOOPBACK_LINK, this.links.loopback.latencySeconds);
      return;
    }
    const hopCount = this.#findHops(from, to);
    if (hopCount > 0) return this.#appendHops(hopCount, route);
    if (isWhole || this.routing !== "Full") throw this.#missing(from, to, "route");
    // SimGrid lets this pass, and published platforms count on it.
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    const { message } = this.#missing(from, to, "route");
    this.warn(`The way to a gateway is taken to cost nothing: ${message}`, this.place);
  }

  override appendCrossing(from: number, to: number, route: Route): Gateways {
    if (!this.parent) return super.appendCrossing(from, to, route);
    const hopCount = this.#findHops(from, to);
    if (hopCount === 0) throw this.#missing(from, to, "zoneRoute");
    this.#appendHops(hopCount, route);
    this.#gateways.source = this.#hopsLastFirst[hopCount - 1]!.gateways!.source;
    this.#gateways.destination = this.#hopsLastFirst[0]!.gateways!.destination;
    return this.#gateways as Gateways;
  }

  /** Fills `#hopsLastFirst` and returns how many there are, which is 0 if there is no way. */
  #findHops(from: number, to: number): number {
    if (this.routing === "Full" || this.routing === "None") {
      const declared = this.routes.get(from)?.get(to);
      if (!declared) return 0;
      this.#hopsLastFirst[0] = declared;
      return 1;
    }
    const pointCount = this.#pointNames.length;
    this.#paths ??= this.routing === "Floyd"
      ? new FloydPaths(pointCount, this.routes)
      : new DijkstraPaths(pointCount, this.routes, this.mentioned);
    let hopCount = 0;
    for (let point = to; point !== from;) {
      const hop = this.#paths.lastHop(from, point);
      // The count ends a walk round a one-way ring that the source cannot reach.
      if (!hop || hopCount === pointCount) return 0;
      this.#hopsLastFirst[hopCount++] = hop;
      point = hop.from;
    }
    return hopCount;
  }

  #appendHops(hopCount: number, route: Route): void {
    const hops = this.#hopsLastFirst;
    // SimGrid adds Dijkstra's latencies from the last hop back, which decides the last bit.
    const sumsBackwards = this.routing === "Dijkstra";
    for (let hop = 0; sumsBackwards && hop < hopCount; hop++) {
      const { latenciesSeconds } = hops[hop]!;
      for (let link = 0; link < latenciesSeconds.length; link++) {
        route.latencySeconds += latenciesSeconds[link]!;
      }
    }
    let entry: Point | undefined;
    for (let hop = hopCount - 1; hop >= 0; hop--) {
      const { links, latenciesSeconds, gateways } = hops[hop]!;
      const exit = gateways?.source;
      if (entry && exit && (entry.zone !== exit.zone || entry.index !== exit.index)) {
        connect(entry.zone, entry.index, exit.zone, exit.index, route, false);
      }
      for (let link = 0; link < links.length; link++) {
        route.add(links[link]!, sumsBackwards ? 0 : latenciesSeconds[link]!);
      }
      entry = gateways?.destination;
    }
  }

  #missing(from: number, to: number, tag: string): MissingRoute {
    const [source, destination] = [this.#pointNames[from], this.#pointNames[to]];
    const fix = this.routing === "None"
      ? `it has routing="None", choose "Full" and add a <${tag}>`
      : `add <${tag} src="${source}" dst="${destination}"> to it`;
    return new MissingRoute(
      this,
      `zone "${this.name}" does not lead from "${source}" to "${destination}", ${fix}`,
    );
  }
}

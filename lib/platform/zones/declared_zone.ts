/** Zones that route along declared routes: Full, Floyd, Dijkstra, and None, which has none. */

import type { Warn } from "../../base/mod.ts";
import { type LinkTable, LOOPBACK_LINK } from "../links.ts";
import type { Route } from "../route.ts";
import { type Hop, NO_HOP, RouteTable } from "./route_table.ts";
import { DijkstraPaths, FloydPaths, type Paths } from "./shortest_paths.ts";
import {
  connect,
  type Gateways,
  MissingRoute,
  OpenZone,
  type Point,
  type ZoneHeader,
} from "./zone.ts";

export type DeclaredRouting = "Full" | "Floyd" | "Dijkstra" | "None";

export class DeclaredZone extends OpenZone {
  readonly routes: RouteTable = new RouteTable();
  readonly #pointNames: string[] = [];
  #paths: Paths | undefined;
  #hasWarned = false;
  /** Reused, which is safe since the parts of a route are only ever sought in deeper zones. */
  readonly #hopsLastFirst: Hop[] = [];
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
      const declared = this.routes.find(from, to);
      if (declared !== NO_HOP) this.routes.append(declared, route);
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
    this.#gateways.source = this.routes.exit(this.#hopsLastFirst[hopCount - 1]!);
    this.#gateways.destination = this.routes.entry(this.#hopsLastFirst[0]!);
    return this.#gateways as Gateways;
  }

  /** Fills `#hopsLastFirst` and returns how many there are, which is 0 if there is no way. */
  #findHops(from: number, to: number): number {
    if (this.routing === "Full" || this.routing === "None") {
      const declared = this.routes.find(from, to);
      if (declared === NO_HOP) return 0;
      this.#hopsLastFirst[0] = declared;
      return 1;
    }
    const pointCount = this.#pointNames.length;
    this.#paths ??= this.routing === "Floyd"
      ? new FloydPaths(pointCount, this.routes)
      : new DijkstraPaths(pointCount, this.routes);
    let hopCount = 0;
    for (let point = to; point !== from;) {
      const hop = this.#paths.lastHop(from, point);
      // The count ends a walk round a one-way ring that the source cannot reach.
      if (hop === NO_HOP || hopCount === pointCount) return 0;
      this.#hopsLastFirst[hopCount++] = hop;
      point = this.routes.from(hop);
    }
    return hopCount;
  }

  #appendHops(hopCount: number, route: Route): void {
    const hops = this.#hopsLastFirst, { routes } = this;
    // SimGrid adds Dijkstra's latencies from the last hop back, which decides the last bit.
    const sumsBackwards = this.routing === "Dijkstra";
    for (let step = 0; sumsBackwards && step < hopCount; step++) {
      const hop = hops[step]!;
      for (let position = 0; position < routes.linkCount(hop); position++) {
        route.latencySeconds += routes.latencySeconds(hop, position);
      }
    }
    let entry: Point | undefined;
    for (let step = hopCount - 1; step >= 0; step--) {
      const hop = hops[step]!, exit = routes.exit(hop);
      if (entry && exit && (entry.zone !== exit.zone || entry.index !== exit.index)) {
        connect(entry.zone, entry.index, exit.zone, exit.index, route, false);
      }
      const { latencySeconds } = route;
      routes.append(hop, route);
      if (sumsBackwards) route.latencySeconds = latencySeconds;
      entry = routes.entry(hop);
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

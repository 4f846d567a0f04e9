/** Zones where each point has its own way in and out: `routing="Cluster"` and `"Vivaldi"`. */

import type { Cables } from "../links.ts";
import type { Route } from "../route.ts";
import { lastAtMost } from "../../base/mod.ts";
import { NO_HOP, RouteTable } from "./route_table.ts";
import { MissingRoute, OpenZone, type Point, type ZoneHeader } from "./zone.ts";

/** A point's Vivaldi coordinates, in milliseconds. */
export type Coordinates = readonly [x: number, y: number, height: number];

export interface StarLink {
  readonly link: number;
  readonly latencySeconds: number;
}

/** One point, or all the hosts of a cabinet, whose links then follow in pairs. */
interface Member {
  readonly name: string;
  up: StarLink | undefined;
  down: StarLink | undefined;
  coordinates: Coordinates | undefined;
}

export class StarZone extends OpenZone {
  /** The zone's declared routes, which only lead from a point to itself. */
  readonly routes: RouteTable = new RouteTable();
  backbone: Cables | undefined;
  readonly #members: Member[] = [];
  readonly #firstPoints: number[] = [];
  #pointCount = 0;

  constructor(header: ZoneHeader, readonly routing: "Cluster" | "Vivaldi") {
    super(header);
  }

  addPoint(name: string, count = 1): Point {
    const index = this.#pointCount;
    this.#members.push({ name, up: undefined, down: undefined, coordinates: undefined });
    this.#firstPoints.push(index);
    this.#pointCount += count;
    return { zone: this, index };
  }

  memberAt(point: number): Member {
    return this.#members[lastAtMost(this.#firstPoints, point)]!;
  }

  append(from: number, to: number, route: Route, isWhole: boolean): void {
    const first = lastAtMost(this.#firstPoints, from), second = lastAtMost(this.#firstPoints, to);
    const source = this.#members[first]!, destination = this.#members[second]!;
    const { up } = source, { down } = destination;
    const start = route.length;
    const { routes } = this, hop = from === to ? routes.find(from, to) : NO_HOP;
    if (hop !== NO_HOP) {
      for (let position = 0; position < routes.linkCount(hop); position++) {
        addOnce(route, start, routes.link(hop, position), routes.latencySeconds(hop, position));
      }
    } else {
      if (up) route.add(up.link + 2 * (from - this.#firstPoints[first]!), up.latencySeconds);
      if (this.backbone && (up || down)) {
        addOnce(route, start, this.backbone.firstLink, this.backbone.latencySeconds);
      }
      if (down) {
        addOnce(
          route,
          start,
          down.link + 2 * (to - this.#firstPoints[second]!),
          down.latencySeconds,
        );
      }
    }
    if (this.routing === "Vivaldi") {
      route.latencySeconds += this.#distanceSeconds(source, destination);
    } else if (isWhole && route.length === start) {
      throw new MissingRoute(
        this,
        `zone "${this.name}" gives them no link, add a <host_link> for each`,
      );
    }
  }

  #distanceSeconds(source: Member, destination: Member): number {
    const from = source.coordinates, to = destination.coordinates;
    if (!from || !to) {
      const { name } = from ? destination : source;
      throw new MissingRoute(
        this,
        `"${name}" is in a Vivaldi zone, give it coordinates="x y height"`,
      );
    }
    const x = from[0] - to[0], y = from[1] - to[1];
    return (Math.sqrt(x * x + y * y) + Math.abs(from[2]) + Math.abs(to[2])) / 1000;
  }
}

function addOnce(route: Route, start: number, link: number, latencySeconds: number): void {
  for (let hop = start; hop < route.length; hop++) if (route.links[hop] === link) return;
  route.add(link, latencySeconds);
}

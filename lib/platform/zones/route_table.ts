/** The routes that a file spells out. A zone may have millions, so none is an object. */

import type { CableEnds } from "../links.ts";
import type { Route } from "../route.ts";
import type { DeclaredRoute, Point } from "./zone.ts";

/** One direction of a route: twice the route's number in its table, plus 1 for the way back. */
export type Hop = number;
export const NO_HOP = -1;

/** Past a row of 16 neighbouring slots, and odd, so that a search can reach every slot. */
const PROBE_STEP = 17;

export class RouteTable {
  /** By hop: the point that it leaves. Its opposite, `hop ^ 1`, leaves the point that it enters. */
  private readonly sources: number[] = [];
  /** By hop, up to the last route between zones. */
  private readonly exits: Point[] = [];
  /** By route. */
  private readonly lines: number[] = [];
  /** By route, with one more at the end: where its part of `cables` starts. */
  private readonly firstCables = [0];
  private readonly cables: CableEnds[] = [];
  /** A hash table of the open hops, by their ends. At most half is full. */
  private slots = new Int32Array(8).fill(NO_HOP);
  private openCount = 0;

  /** Stores a route and returns its way forth. Neither way is found until it is opened. */
  add(from: number, to: number, { cables, gateways, line }: DeclaredRoute): Hop {
    const hop = this.sources.push(from, to) - 2;
    if (gateways) {
      this.exits[hop] = gateways.source;
      this.exits[hop + 1] = gateways.destination;
    }
    this.lines.push(line);
    for (const cable of cables) this.cables.push(cable);
    this.firstCables.push(this.cables.length);
    return hop;
  }

  /** Lets `find` give a hop, unless another has the same ends. Returns that one, or `NO_HOP`. */
  open(hop: Hop): Hop {
    const slot = this.slotOf(this.from(hop), this.to(hop)), twin = this.slots[slot]!;
    if (twin !== NO_HOP) return twin;
    this.slots[slot] = hop;
    if (2 * ++this.openCount > this.slots.length) this.grow();
    return NO_HOP;
  }

  find(from: number, to: number): Hop {
    return this.slots[this.slotOf(from, to)]!;
  }

  /** The open hops, in the order of their declaration. */
  hops(): Int32Array {
    return this.slots.filter((hop) => hop !== NO_HOP).sort();
  }

  from(hop: Hop): number {
    return this.sources[hop]!;
  }

  to(hop: Hop): number {
    return this.sources[hop ^ 1]!;
  }

  /** The gateway by which a hop between zones leaves the first. */
  exit(hop: Hop): Point | undefined {
    return this.exits[hop];
  }

  /** The gateway by which a hop between zones enters the second. */
  entry(hop: Hop): Point | undefined {
    return this.exits[hop ^ 1];
  }

  line(hop: Hop): number {
    return this.lines[hop >> 1]!;
  }

  linkCount(hop: Hop): number {
    return this.firstCables[(hop >> 1) + 1]! - this.firstCables[hop >> 1]!;
  }

  link(hop: Hop, position: number): number {
    const { up, down } = this.cableAt(hop, position);
    return hop & 1 ? down : up;
  }

  latencySeconds(hop: Hop, position: number): number {
    return this.cableAt(hop, position).kind.latencySeconds;
  }

  append(hop: Hop, route: Route): void {
    for (let position = 0, count = this.linkCount(hop); position < count; position++) {
      route.add(this.link(hop, position), this.latencySeconds(hop, position));
    }
  }

  private cableAt(hop: Hop, position: number): CableEnds {
    const offset = hop & 1 ? this.linkCount(hop) - 1 - position : position;
    return this.cables[this.firstCables[hop >> 1]! + offset]!;
  }

  /** The slot of the hop with these ends, or the free one where it would go. */
  private slotOf(from: number, to: number): number {
    const slots = this.slots, mask = slots.length - 1;
    const low = Math.min(from, to), high = Math.max(from, to);
    // Files list a point's routes in a row, so eight of them, both ways, get neighbouring slots.
    const row = Math.imul(Math.imul(low, 0x85ebca6b) ^ (high >> 3), 0x9e3779b1) >>>
      Math.clz32(mask);
    const first = row + 2 * (high & 7) + Number(from > to);
    for (let slot = first & mask;; slot = (slot + PROBE_STEP) & mask) {
      const hop = slots[slot]!;
      if (hop === NO_HOP || (this.from(hop) === from && this.to(hop) === to)) return slot;
    }
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(2 * old.length).fill(NO_HOP);
    for (const hop of old) {
      if (hop !== NO_HOP) this.slots[this.slotOf(this.from(hop), this.to(hop))] = hop;
    }
  }
}

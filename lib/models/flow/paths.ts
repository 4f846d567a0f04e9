import { grown } from "../../base/mod.ts";
import { type Platform, Route } from "../../platform/mod.ts";
import type { MaxMin, Usage } from "../../solver/mod.ts";
import type { NetworkModel } from "./network_model.ts";

/** The share of a flow that its acknowledgements take on the way back. */
export const CROSS_TRAFFIC_WEIGHT = 0.05;

const FAT_PIPE = -1;

/** What is known of a link once it has been used. */
const enum Link {
  /** 0 before its first use. */
  Bandwidth,
  Constraint,
  /** Its entry in the latest path that had it, which spots a link that a path crosses twice. */
  Entry,
  Size,
}

/** What a flow between two hosts asks of the solver. `select` sets the fields for one pair. */
export class Paths implements Usage {
  constraints: Int32Array = new Int32Array(64);
  weights: Float64Array = new Float64Array(64);
  count = 0;
  penalty = NaN;
  /** Infinite if the route has no link. */
  bound = Infinity;
  latencySeconds = NaN;

  readonly #platform: Platform;
  readonly #model: NetworkModel;
  readonly #solver: MaxMin;
  readonly #route = new Route();
  /** Pages never touched cost no memory. */
  readonly #links: Float64Array;

  constructor(platform: Platform, model: NetworkModel, solver: MaxMin) {
    this.#platform = platform;
    this.#model = model;
    this.#solver = solver;
    this.#links = new Float64Array(Link.Size * platform.linkCount);
  }

  select(source: number, destination: number): void {
    const route = this.#route, { weightS, tcpGammaBytes, crossTraffic } = this.#model;
    this.count = 0;
    this.bound = Infinity;
    this.#platform.route(source, destination, route);
    this.#useRoute(1);
    const latencySeconds = this.latencySeconds = route.latencySeconds;
    let penalty = latencySeconds;
    for (let hop = 0; hop < route.length; hop++) {
      penalty += weightS / this.#links[Link.Size * route.links[hop]! + Link.Bandwidth]!;
    }
    this.penalty = latencySeconds > 0 ? penalty : 1;
    if (route.length > 0 && tcpGammaBytes > 0) {
      this.bound = Math.min(this.bound, tcpGammaBytes / (2 * latencySeconds));
    }
    if (crossTraffic) {
      this.#platform.route(destination, source, route);
      this.#useRoute(CROSS_TRAFFIC_WEIGHT);
    }
  }

  /** The shared links that have been used so far. */
  linksByConstraint(): Map<number, number> {
    const links = new Map<number, number>();
    for (let link = 0; link < this.#platform.linkCount; link++) {
      const constraint = this.#links[Link.Size * link + Link.Constraint]!;
      if (constraint > 0) links.set(constraint, link);
    }
    return links;
  }

  /** Each link also bounds the flow to what it would get alone, which is all a fat pipe does. */
  #useRoute(weight: number): void {
    const { links: hops, length } = this.#route, links = this.#links;
    let { bound } = this;
    for (let hop = 0; hop < length; hop++) {
      const at = Link.Size * hops[hop]!;
      if (links[at + Link.Bandwidth] === 0) this.#addLink(hops[hop]!);
      const constraint = links[at + Link.Constraint]! | 0;
      let total = weight;
      if (constraint !== FAT_PIPE) {
        let entry = links[at + Link.Entry]! | 0;
        if (entry < this.count && this.constraints[entry] === constraint) {
          total += this.weights[entry]!;
        } else entry = links[at + Link.Entry] = this.#addEntry(constraint);
        this.weights[entry] = total;
      }
      const alone = links[at + Link.Bandwidth]! / total;
      if (alone < bound) bound = alone;
    }
    this.bound = bound;
  }

  #addEntry(constraint: number): number {
    const entry = this.count++;
    if (entry === this.constraints.length) {
      this.constraints = grown(this.constraints, 2 * entry);
      this.weights = grown(this.weights, 2 * entry);
    }
    this.constraints[entry] = constraint;
    return entry;
  }

  #addLink(link: number): void {
    const links = this.#links, at = Link.Size * link;
    const bandwidth = links[at + Link.Bandwidth] = this.#platform.linkBandwidth(link);
    const isFatPipe = this.#platform.isFatPipe(link);
    links[at + Link.Constraint] = isFatPipe ? FAT_PIPE : this.#solver.addConstraint(bandwidth);
  }
}

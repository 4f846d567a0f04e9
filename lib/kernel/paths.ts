import { grown } from "../base/arrays.ts";
import type { Platform } from "../platform/platform.ts";
import { Route } from "../platform/route.ts";
import type { MaxMin, Usage } from "../solver/max_min.ts";
import type { NetworkModel } from "./network_model.ts";

/** The share of a flow that its acknowledgements take on the way back. */
export const CROSS_TRAFFIC_WEIGHT = 0.05;

const CACHE_BITS = 15;
/** The cache is emptied past this many entries, so that memory does not grow with a run. */
const MOST_ENTRIES = 1 << 18;

// A slot of the cache, in numbers.
const PAIR = 0, FIRST = 1, COUNT = 2, LATENCY = 3, PENALTY = 4, BOUND = 5, SLOT_SIZE = 6;

/** What a flow between two hosts asks of the solver. `select` sets the fields for one pair. */
export class Paths implements Usage {
  constraints: Int32Array = new Int32Array(1024);
  weights: Float64Array = new Float64Array(1024);
  first = 0;
  count = 0;
  penalty = 1;
  /** Infinite if the route has no link. */
  bound = Infinity;
  latencySeconds = 0;

  readonly #platform: Platform;
  readonly #model: NetworkModel;
  readonly #solver: MaxMin;
  readonly #route = new Route();
  /** By link: its bandwidth, or 0 before its first use. Pages never touched cost no memory. */
  readonly #bandwidths: Float64Array;
  /** By link: its constraint, or -1 for a fat pipe. */
  readonly #constraintsByLink: Int32Array;
  /** By constraint: its latest entry, which spots a link that a path crosses twice. */
  #latestEntries = new Int32Array(64);
  #entryCount = 0;
  /** Each pair has one slot that it can be in, and replaces what was there. */
  readonly #slots = new Float64Array(SLOT_SIZE << CACHE_BITS);

  constructor(platform: Platform, model: NetworkModel, solver: MaxMin) {
    this.#platform = platform;
    this.#model = model;
    this.#solver = solver;
    this.#bandwidths = new Float64Array(platform.linkCount);
    this.#constraintsByLink = new Int32Array(platform.linkCount);
  }

  select(source: number, destination: number): void {
    const slots = this.#slots;
    const pair = source * this.#platform.hostCount + destination + 1;
    const hash = Math.imul(Math.imul(source, 0x2545f491) ^ destination, 0x9e3779b1);
    const slot = SLOT_SIZE * (hash >>> (32 - CACHE_BITS));
    if (slots[slot + PAIR] === pair) {
      this.first = slots[slot + FIRST]! | 0;
      this.count = slots[slot + COUNT]! | 0;
      this.latencySeconds = slots[slot + LATENCY]!;
      this.penalty = slots[slot + PENALTY]!;
      this.bound = slots[slot + BOUND]!;
      return;
    }
    this.#build(source, destination);
    slots[slot + PAIR] = pair;
    slots[slot + FIRST] = this.first;
    slots[slot + COUNT] = this.count;
    slots[slot + LATENCY] = this.latencySeconds;
    slots[slot + PENALTY] = this.penalty;
    slots[slot + BOUND] = this.bound;
  }

  /** The shared links that have been used so far. */
  linksByConstraint(): Map<number, number> {
    const links = new Map<number, number>();
    this.#constraintsByLink.forEach((constraint, link) => {
      if (this.#bandwidths[link] !== 0 && constraint >= 0) links.set(constraint, link);
    });
    return links;
  }

  #build(source: number, destination: number): void {
    const route = this.#route, { weightS, tcpGammaBytes, crossTraffic } = this.#model;
    if (this.#entryCount > MOST_ENTRIES) {
      this.#entryCount = 0;
      this.#slots.fill(0);
    }
    this.first = this.#entryCount;
    this.bound = Infinity;
    this.#platform.route(source, destination, route);
    this.#useRoute(1);
    const latencySeconds = this.latencySeconds = route.latencySeconds;
    let penalty = latencySeconds;
    for (let hop = 0; hop < route.length; hop++) {
      penalty += weightS / this.#bandwidths[route.links[hop]!]!;
    }
    this.penalty = latencySeconds > 0 ? penalty : 1;
    if (route.length > 0 && tcpGammaBytes > 0) {
      this.bound = Math.min(this.bound, tcpGammaBytes / (2 * latencySeconds));
    }
    if (crossTraffic) {
      this.#platform.route(destination, source, route);
      this.#useRoute(CROSS_TRAFFIC_WEIGHT);
    }
    this.count = this.#entryCount - this.first;
  }

  /** Each link also bounds the flow to what it would get alone, which is all a fat pipe does. */
  #useRoute(weight: number): void {
    const route = this.#route;
    for (let hop = 0; hop < route.length; hop++) {
      const link = route.links[hop]!;
      if (this.#bandwidths[link] === 0) this.#addLink(link);
      const constraint = this.#constraintsByLink[link]!;
      let total = weight;
      if (constraint >= 0) {
        const entry = this.#entryOf(constraint);
        total = this.weights[entry]! += weight;
      }
      this.bound = Math.min(this.bound, this.#bandwidths[link]! / total);
    }
  }

  #entryOf(constraint: number): number {
    const latest = this.#latestEntries[constraint]!;
    const isInPath = latest >= this.first && latest < this.#entryCount;
    if (isInPath && this.constraints[latest] === constraint) return latest;
    const entry = this.#latestEntries[constraint] = this.#entryCount++;
    if (entry === this.constraints.length) {
      this.constraints = grown(this.constraints, 2 * entry);
      this.weights = grown(this.weights, 2 * entry);
    }
    this.constraints[entry] = constraint;
    this.weights[entry] = 0;
    return entry;
  }

  #addLink(link: number): void {
    const bandwidth = this.#bandwidths[link] = this.#platform.linkBandwidth(link);
    const constraint = this.#platform.isFatPipe(link) ? -1 : this.#solver.addConstraint(bandwidth);
    this.#constraintsByLink[link] = constraint;
    if (constraint >= this.#latestEntries.length) {
      this.#latestEntries = grown(this.#latestEntries, 2 * constraint);
    }
  }
}

/** What a message would get with the network to itself. It has no effect on any run. */

import { type Platform, Route } from "../../platform/mod.ts";
import { MaxMin } from "../../solver/mod.ts";
import { factorFor, type NetworkModel } from "./network_model.ts";
import { CROSS_TRAFFIC_WEIGHT, Paths } from "./paths.ts";

/** One of the things that cap a flow's rate. */
interface Limit {
  /** None for the TCP window. */
  readonly link: number | undefined;
  /** How much of the link one byte takes: more than 1 if acknowledgements cross it too. */
  readonly weight: number;
  readonly bytesPerSecond: number;
}

/** `select` sets the fields for one message. */
export class LoneTransfer {
  readonly path: Paths;
  latencyFactor = 1;
  bandwidthFactor = 1;
  latencySeconds = 0;
  drainSeconds = 0;

  constructor(private readonly platform: Platform, private readonly network: NetworkModel) {
    this.path = new Paths(platform, network, new MaxMin());
  }

  select(source: number, destination: number, sizeBytes: number): void {
    this.path.select(source, destination);
    this.latencyFactor = factorFor(this.network.latencyFactors, sizeBytes);
    this.bandwidthFactor = factorFor(this.network.bandwidthFactors, sizeBytes);
    this.latencySeconds = this.path.latencySeconds * this.latencyFactor;
    this.drainSeconds = sizeBytes / this.bandwidthFactor / this.path.bound;
  }

  /** The tightest limit between two hosts, the first of equals. None if no link lies between. */
  bottleneck(source: number, destination: number): Limit | undefined {
    const { platform, path, network } = this, route = new Route(), limits: Limit[] = [];
    const add = (link: number, weight: number) =>
      limits.push({ link, weight, bytesPerSecond: platform.linkBandwidth(link) / weight });
    const addFatPipes = (from: number, to: number, weight: number) => {
      platform.route(from, to, route);
      for (const link of route.links.subarray(0, route.length)) {
        if (platform.isFatPipe(link)) add(link, weight);
      }
    };
    path.select(source, destination);
    const links = path.linksByConstraint();
    for (let entry = 0; entry < path.count; entry++) {
      add(links.get(path.constraints[entry]!)!, path.weights[entry]!);
    }
    addFatPipes(source, destination, 1);
    if (network.crossTraffic) addFatPipes(destination, source, CROSS_TRAFFIC_WEIGHT);
    if (path.bound === Infinity) return undefined;
    return limits.find(({ bytesPerSecond }) => bytesPerSecond <= path.bound) ??
      { link: undefined, weight: 1, bytesPerSecond: path.bound };
  }
}

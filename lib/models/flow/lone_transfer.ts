/** What a message would get with the network to itself. It has no effect on any run. */

import { CROSS_TRAFFIC_WEIGHT, type FlowModel, MaxMin, Paths, PLAIN_CORE } from "../../core/mod.ts";
import { type Platform, Route } from "../../platform/mod.ts";
import type { NetworkModel } from "./network_model.ts";
import { flowModelOf, PlatformForCore } from "./platform_host.ts";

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
  /** What the message asks of each shared link. The id of a constraint is that of its link. */
  readonly usage: Paths["usage"];
  latencyFactor = 1;
  bandwidthFactor = 1;
  latencySeconds = 0;
  drainSeconds = 0;
  readonly #model: FlowModel;
  readonly #paths: Paths;

  constructor(private readonly platform: Platform, private readonly network: NetworkModel) {
    const host = new PlatformForCore(
      platform,
      (length) => this.#paths.hops = new Int32Array(length),
    );
    this.#model = flowModelOf(PLAIN_CORE, network);
    this.#paths = new Paths(host, platform.linkCount, this.#model, new MaxMin());
    this.usage = this.#paths.usage;
  }

  select(source: number, destination: number, sizeBytes: number): void {
    this.#paths.select(source, destination);
    this.latencyFactor = this.#model.latencyFactors.of(sizeBytes);
    this.bandwidthFactor = this.#model.bandwidthFactors.of(sizeBytes);
    this.latencySeconds = this.#paths.latencySeconds * this.latencyFactor;
    this.drainSeconds = sizeBytes / this.bandwidthFactor / this.usage.bound;
  }

  /** The tightest limit between two hosts, the first of equals. None if no link lies between. */
  bottleneck(source: number, destination: number): Limit | undefined {
    const { platform, usage, network } = this, route = new Route(), limits: Limit[] = [];
    const add = (link: number, weight: number) =>
      limits.push({ link, weight, bytesPerSecond: platform.linkBandwidth(link) / weight });
    const addFatPipes = (from: number, to: number, weight: number) => {
      platform.route(from, to, route);
      for (const link of route.links.subarray(0, route.length)) {
        if (platform.isFatPipe(link)) add(link, weight);
      }
    };
    this.#paths.select(source, destination);
    for (let entry = 0; entry < usage.count; entry++) {
      add(usage.constraints[entry]!.id, usage.weights[entry]!);
    }
    addFatPipes(source, destination, 1);
    if (network.crossTraffic) addFatPipes(destination, source, CROSS_TRAFFIC_WEIGHT);
    if (usage.bound === Infinity) return undefined;
    return limits.find(({ bytesPerSecond }) => bytesPerSecond <= usage.bound) ??
      { link: undefined, weight: 1, bytesPerSecond: usage.bound };
  }
}

/** A platform and a network model, in the form that the core takes them. */

import { InputError } from "../../base/mod.ts";
import type { CoreInstance, FlowModel, PlatformHost } from "../../core/mod.ts";
import { initialSpeedOf, type Platform, Route } from "../../platform/mod.ts";
import type { NetworkModel } from "./network_model.ts";

export class PlatformForCore implements PlatformHost {
  readonly #platform: Platform;
  readonly #route = new Route();
  readonly #hopsOf: (length: number) => Int32Array;
  #hops: Int32Array | undefined = undefined;

  /** @param hopsOf Gives the core's table of hops, with room for that many. */
  constructor(platform: Platform, hopsOf: (length: number) => Int32Array) {
    this.#platform = platform;
    this.#hopsOf = hopsOf;
  }

  route(source: number, destination: number): number {
    const route = this.#route;
    this.#platform.route(source, destination, route);
    // A route is written straight into the core's table, unless it has outgrown that.
    if (route.links !== this.#hops) {
      const hops = this.#hops = this.#hopsOf(route.links.length);
      hops.set(route.links);
      route.links = hops;
    }
    return route.length;
  }

  routeSeconds(): number {
    return this.#route.latencySeconds;
  }

  bandwidthOf(link: number): number {
    return this.#platform.linkBandwidth(link);
  }

  isFatPipe(link: number): boolean {
    return this.#platform.isFatPipe(link);
  }

  speedOf(host: number): number {
    const kind = this.#platform.hostKind(host), speed = initialSpeedOf(kind);
    if (speed !== 0) return speed;
    const name = this.#platform.hostName(host);
    throw new InputError(
      `Cannot compute on host "${name}": its speed is 0, give it another speed or pstate`,
      kind.place,
    );
  }

  coreCountOf(host: number): number {
    return this.#platform.hostKind(host).cores;
  }
}

export function flowModelOf({ calls }: CoreInstance, network: NetworkModel): FlowModel {
  const { weightS, tcpGammaBytes, crossTraffic, latencyFactors, bandwidthFactors } = network;
  const model = calls.createFlowModel(weightS, tcpGammaBytes, crossTraffic);
  latencyFactors.boundariesBytes.forEach((boundary, row) =>
    calls.addLatencyFactor(model, boundary, latencyFactors.factors[row]!)
  );
  bandwidthFactors.boundariesBytes.forEach((boundary, row) =>
    calls.addBandwidthFactor(model, boundary, bandwidthFactors.factors[row]!)
  );
  return model;
}

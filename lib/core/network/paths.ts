import { PlatformHost } from "../hosts.ts";
import { int, Ints, newInts, newRecords, Records } from "../memory.ts";
import { MaxMin } from "../solver/max_min.ts";
import { Constraint } from "../solver/records.ts";
import { Usage } from "../solver/variables.ts";
import { FlowModel } from "./network_model.ts";

/** The share of a flow that its acknowledgements take on the way back. */
export const CROSS_TRAFFIC_WEIGHT: number = 0.05;

/** What is known of a link once it has been used. */
class Link {
  /** Its entry in the latest path that had it, which spots a link that a path crosses twice. */
  entry: int = 0;

  /** @param constraint None for a fat pipe, which is not shared. */
  constructor(public bandwidth: number, readonly constraint: Constraint | null) {}
}

/** What a flow between two hosts asks of the solver. `select` sets the fields for one pair. */
export class Paths {
  /** Its bound is infinite if the route has no link. */
  readonly usage: Usage = new Usage();
  latencySeconds: number = NaN;
  /** Where the platform writes the links of a route. */
  hops: Ints = newInts(62);
  private readonly links: Records<Link | null>;

  constructor(
    private readonly platform: PlatformHost,
    linkCount: int,
    private readonly model: FlowModel,
    private readonly solver: MaxMin,
  ) {
    this.links = newRecords<Link | null>(linkCount);
  }

  /** @param ownSeconds The latency to take for that of the route, unless it is negative. */
  select(source: int, destination: int, ownSeconds: number = -1): void {
    const usage = this.usage, model = this.model;
    const hopCount = this.platform.route(source, destination);
    const latencySeconds = ownSeconds < 0 ? this.platform.routeSeconds() : ownSeconds;
    usage.clear();
    this.useRoute(hopCount, 1);
    this.latencySeconds = latencySeconds;
    let penalty = latencySeconds;
    for (let hop = 0; hop < hopCount; hop++) penalty += model.weightS / this.linkAt(hop).bandwidth;
    if (latencySeconds > 0) usage.penalty = penalty;
    if (hopCount > 0 && model.tcpGammaBytes > 0) {
      usage.bound = Math.min(usage.bound, model.tcpGammaBytes / (2 * latencySeconds));
    }
    if (!model.crossTraffic) return;
    this.useRoute(this.platform.route(destination, source), CROSS_TRAFFIC_WEIGHT);
  }

  /** Changes a link that no started flow crosses. */
  setBandwidth(id: int, bandwidth: number): void {
    const link = this.links[id] as Link | null;
    if (link === null) return;
    link.bandwidth = bandwidth;
    if (link.constraint !== null) this.solver.setCapacity(link.constraint!, bandwidth);
  }

  /** Each link also bounds the flow to what it would get alone, which is all a fat pipe does. */
  private useRoute(hopCount: int, weight: number): void {
    const usage = this.usage;
    for (let hop = 0; hop < hopCount; hop++) {
      const link = this.linkAt(hop), constraint = link.constraint;
      let total = weight;
      if (constraint !== null) {
        if (link.entry < usage.count && usage.constraints[link.entry] === constraint) {
          total += usage.weights[link.entry]!;
          usage.weights[link.entry] = total;
        } else {
          link.entry = usage.count;
          usage.add(constraint, weight);
        }
      }
      const alone = link.bandwidth / total;
      if (alone < usage.bound) usage.bound = alone;
    }
  }

  private linkAt(hop: int): Link {
    const id = this.hops[hop]!, link = this.links[id] as Link | null;
    return link === null ? this.addLink(id) : link;
  }

  private addLink(id: int): Link {
    const bandwidth = this.platform.bandwidthOf(id);
    const constraint = !this.platform.isFatPipe(id)
      ? this.solver.addConstraint(bandwidth, id)
      : null;
    const link = new Link(bandwidth, constraint);
    this.links[id] = link;
    return link;
  }
}

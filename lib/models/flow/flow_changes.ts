/** What a platform's profiles do to the computations and messages under way. */

import type { CoreMachine, FlowWatcher } from "../../core/mod.ts";
import { type Activity, Alarm, type Failure, type Kernel } from "../../kernel/mod.ts";
import { initialSpeedOf, type Quantity, Route, type VaryingPlatform } from "../../platform/mod.ts";
import { type ProfileAudience, ProfilePlayer } from "../profile_player.ts";
import type { NetworkModel } from "./network_model.ts";

/** Stands for a share of 0, which the solver cannot take. Nothing ends at this speed. */
const LEAST_SHARE = 1e-150;

type HostWatcher = (host: number, failure: Failure) => void;

/** A message that crosses a link that has a profile, or whose hosts may fail. */
interface WatchedFlow {
  readonly activity: Activity;
  readonly source: number;
  readonly destination: number;
  /** The keys under which it is listed. */
  readonly keys: ReadonlySet<number>;
  /** As in SimGrid, the narrowest link at its start caps it to its end, unless the window is off. */
  readonly mostBytesPerSecond: number;
  latencySeconds: number;
  penalty: number;
  /** A flow with no latency has a penalty of 1, until a change makes that of its route count. */
  hasPenalty: boolean;
  hasFailed: boolean;
}

/** The core knows nothing of profiles: this follows its flows, and gives them their new terms. */
export class FlowChanges implements FlowWatcher, ProfileAudience {
  #onHostDown: HostWatcher | undefined;
  #machine!: CoreMachine;
  readonly #route = new Route();
  readonly #flows = new Map<Activity, WatchedFlow>();
  /** The key of a link is its id, and that of a host the complement of its id. */
  readonly #flowsByKey = new Map<number, Set<WatchedFlow>>();
  /** The flows that began on something that was down. They fail outside the call that began them. */
  readonly #stillborn: [WatchedFlow, key: number][] = [];
  readonly #stillbornAlarm: Alarm;

  /** @param next Is told what the flows do too. */
  constructor(
    private readonly kernel: Kernel,
    private readonly platform: VaryingPlatform,
    private readonly network: NetworkModel,
    private readonly next: FlowWatcher | undefined,
  ) {
    for (const { quantity, id } of platform.variations) {
      if (quantity === "speed") continue;
      this.#flowsByKey.set(quantity === "host state" ? ~id : id, new Set());
    }
    this.#stillbornAlarm = new Alarm(kernel, "a message fails as it starts", () => {
      for (const [flow, key] of this.#stillborn.splice(0)) this.#fail(flow, key);
    });
  }

  /** Makes the changes of date 0 now, and the others at their dates. */
  start(machine: CoreMachine): void {
    const { kernel, platform } = this, { variations } = platform;
    this.#machine = machine;
    if (variations.some(({ quantity }) => quantity === "bandwidth" || quantity === "latency")) {
      kernel.core.calls.keepNoFlows(machine);
    }
    new ProfilePlayer(kernel, platform, variations, this).playUntil(0);
  }

  /** Tells of each host that is down now, and of each that goes down, after its messages. */
  watchHosts(onDown: HostWatcher): void {
    this.#onHostDown = onDown;
    for (const key of this.#flowsByKey.keys()) {
      if (key < 0 && !this.platform.isHostUp(~key)) onDown(~key, this.#failureOf(key));
    }
  }

  onChange(quantity: Quantity, id: number, value: number, before: number): void {
    const { weightS } = this.network;
    if (quantity === "speed") this.#setSpeed(id, value);
    else if (quantity === "bandwidth") this.#changeLink(id, 0, weightS / value - weightS / before);
    else if (quantity === "latency") this.#changeLink(id, value - before, value - before);
    else if (value === 0) {
      const key = quantity === "host state" ? ~id : id;
      for (const flow of [...this.#flowsByKey.get(key)!]) this.#fail(flow, key);
      if (key < 0) this.#onHostDown?.(id, this.#failureOf(key));
    }
  }

  #failureOf(key: number): Failure {
    const { platform } = this;
    return key < 0
      ? { part: "host", name: platform.hostName(~key) }
      : { part: "link", name: platform.linkName(key) };
  }

  onFlowStart(
    activity: Activity,
    source: number,
    destination: number,
    sizeBytes: number,
    drainDate: number,
  ): void {
    this.next?.onFlowStart(activity, source, destination, sizeBytes, drainDate);
    if (this.#flowsByKey.size === 0) return;
    const { platform } = this,
      back = this.network.crossTraffic ? this.#linksOf(destination, source) : [];
    const links = this.#linksOf(source, destination), { latencySeconds } = this.#route;
    const used = [~source, ~destination, ...links, ...back];
    const keys = new Set(used.filter((key) => this.#flowsByKey.has(key)));
    if (keys.size === 0) return;
    const isCapped = this.network.tcpGammaBytes > 0 || latencySeconds === 0;
    const flow = {
      activity,
      source,
      destination,
      keys,
      mostBytesPerSecond: isCapped
        ? Math.min(...links.map((link) => platform.linkBandwidth(link)))
        : Infinity,
      latencySeconds,
      penalty: this.#penaltyOf(links),
      hasPenalty: drainDate > this.kernel.now,
      hasFailed: false,
    };
    this.#flows.set(activity, flow);
    for (const key of keys) {
      this.#flowsByKey.get(key)!.add(flow);
      if (key < 0 ? platform.isHostUp(~key) : platform.isLinkUp(key)) continue;
      this.#stillborn.push([flow, key]);
      this.#stillbornAlarm.setNow();
    }
  }

  onFlowEnd(activity: Activity, isCancelled: boolean): void {
    this.next?.onFlowEnd(activity, isCancelled);
    const flow = this.#flows.get(activity);
    if (flow === undefined) return;
    this.#flows.delete(activity);
    for (const key of flow.keys) this.#flowsByKey.get(key)!.delete(flow);
  }

  onSolve(number: number, changeCount: number): void {
    this.next?.onSolve(number, changeCount);
  }

  /** A host whose own speed is 0 is refused when it first computes. */
  #setSpeed(host: number, share: number): void {
    const speed = initialSpeedOf(this.platform.hostKind(host)) * Math.max(share, LEAST_SHARE);
    if (speed > 0) this.kernel.core.calls.setSpeed(this.#machine, host, speed);
  }

  /** As in SimGrid, the differences count for each flow on the link, and for acknowledgements. */
  #changeLink(link: number, addedSeconds: number, addedPenalty: number): void {
    const { calls } = this.kernel.core, machine = this.#machine;
    const flows = [...this.#flowsByKey.get(link)!];
    const amounts = flows.map(({ activity }) => calls.liftFlow(machine, activity));
    calls.setBandwidth(machine, link, this.platform.linkBandwidth(link));
    flows.forEach((flow, at) => {
      const { activity, source, destination } = flow;
      flow.latencySeconds += addedSeconds;
      flow.penalty += addedPenalty;
      flow.hasPenalty ||= addedPenalty !== 0;
      // Differences on the way back can take more than there was, on which SimGrid aborts.
      if (flow.penalty <= 0 || flow.latencySeconds < 0) {
        flow.penalty = this.#penaltyOf(this.#linksOf(source, destination));
        flow.latencySeconds = this.#route.latencySeconds;
      }
      calls.resumeFlow(
        machine,
        activity,
        source,
        destination,
        amounts[at]!,
        flow.latencySeconds,
        flow.hasPenalty && flow.penalty > 0 ? flow.penalty : 1,
        flow.mostBytesPerSecond,
      );
    });
  }

  #fail(flow: WatchedFlow, key: number): void {
    if (flow.hasFailed || this.#flows.get(flow.activity) !== flow) return;
    flow.hasFailed = true;
    this.kernel.fail(flow.activity, this.#failureOf(key));
  }

  #linksOf(source: number, destination: number): number[] {
    const route = this.#route;
    this.platform.route(source, destination, route);
    return Array.from(route.links.subarray(0, route.length));
  }

  /** Of the latest route, whose links these are. */
  #penaltyOf(links: readonly number[]): number {
    const { platform, network: { weightS } } = this;
    return links.reduce(
      (penalty, link) => penalty + weightS / platform.linkBandwidth(link),
      this.#route.latencySeconds,
    );
  }
}

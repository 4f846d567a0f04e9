/** What a platform's profiles do to the computations and messages under way. */

import type { CoreMachine, FlowWatcher } from "../../core/mod.ts";
import { type Activity, Alarm, type Failure, type Kernel } from "../../kernel/mod.ts";
import { initialSpeedOf, type Quantity, type VaryingPlatform } from "../../platform/mod.ts";
import { type ProfileAudience, ProfilePlayer } from "../profile_player.ts";
import type { NetworkModel } from "./network_model.ts";
import { type PartKey, RouteTerms, type Terms } from "./route_terms.ts";

/** Stands for a share of 0, which the solver cannot take. Nothing ends at this speed. */
const LEAST_SHARE = 1e-150;

type HostWatcher = (host: number, failure: Failure) => void;

/** A message that crosses a link that has a profile, or whose hosts may fail. */
interface WatchedFlow {
  readonly activity: Activity;
  /** Those of its start. */
  readonly terms: Terms;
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
  readonly #terms: RouteTerms;
  readonly #flows = new Map<Activity, WatchedFlow>();
  readonly #flowsByKey = new Map<PartKey, Set<WatchedFlow>>();
  /** The flows that began on something that was down. They fail outside the call that began them. */
  readonly #stillborn: [WatchedFlow, PartKey][] = [];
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
    // The core keeps the variable of a pair of hosts for its next message, on the same terms.
    this.#terms = new RouteTerms(
      platform,
      network,
      [...this.#flowsByKey.keys()],
      ({ source, destination }) => kernel.core.calls.forgetFlow(this.#machine, source, destination),
    );
    this.#stillbornAlarm = new Alarm(kernel, "a message fails as it starts", () => {
      for (const [flow, key] of this.#stillborn.splice(0)) this.#fail(flow, key);
    });
  }

  /** False if only speeds change, so that the core need not tell of its flows. */
  get watchesFlows(): boolean {
    return this.#flowsByKey.size > 0;
  }

  /** Makes the changes of date 0 now, and the others at their dates. */
  start(machine: CoreMachine): void {
    const { kernel, platform } = this;
    this.#machine = machine;
    new ProfilePlayer(kernel, platform, platform.variations, this).playUntil(0);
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

  #failureOf(key: PartKey): Failure {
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
    const { platform } = this, terms = this.#terms.of(source, destination);
    const { keys, latencySeconds, penalty } = terms;
    if (keys.length === 0) return;
    const hasPenalty = drainDate > this.kernel.now;
    const flow = { activity, terms, latencySeconds, penalty, hasPenalty, hasFailed: false };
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
    for (const key of flow.terms.keys) this.#flowsByKey.get(key)!.delete(flow);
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
    this.#terms.noteChange(link);
    calls.setBandwidth(machine, link, this.platform.linkBandwidth(link));
    flows.forEach((flow, at) => {
      const { activity, terms: { source, destination, leastBandwidth } } = flow;
      flow.latencySeconds += addedSeconds;
      flow.penalty += addedPenalty;
      flow.hasPenalty ||= addedPenalty !== 0;
      // Differences on the way back can take more than there was, on which SimGrid aborts.
      if (flow.penalty <= 0) {
        const { penalty, latencySeconds } = this.#terms.of(source, destination);
        Object.assign(flow, { penalty, latencySeconds });
      }
      // SimGrid caps a flow by the narrowest link at its start only while it has a window.
      const { latencySeconds: seconds } = flow;
      const isCapped = seconds === 0 || seconds > 0 && this.network.tcpGammaBytes > 0;
      calls.resumeFlow(
        machine,
        activity,
        source,
        destination,
        amounts[at]!,
        Math.max(0, seconds),
        flow.hasPenalty && flow.penalty > 0 ? flow.penalty : 1,
        isCapped ? leastBandwidth : Infinity,
      );
    });
  }

  #fail(flow: WatchedFlow, key: PartKey): void {
    if (flow.hasFailed || this.#flows.get(flow.activity) !== flow) return;
    flow.hasFailed = true;
    this.kernel.fail(flow.activity, this.#failureOf(key));
  }
}

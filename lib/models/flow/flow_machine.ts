import { type DebugLine, type DebugLog, MinHeap } from "../../base/mod.ts";
import type { Platform } from "../../platform/mod.ts";
import { MaxMin } from "../../solver/mod.ts";
import { KeptFlows } from "./kept_flows.ts";
import type { Activity, Kernel, ListenerId, Model } from "../../kernel/mod.ts";
import type { Machine } from "../machine.ts";
import { factorFor, type NetworkModel } from "./network_model.ts";
import { Paths } from "./paths.ts";
import { Processors } from "./processors.ts";
import type { Flow } from "../traffic.ts";

/** A message waits out its latency and then drains as a flow. Links and hosts are max-min fair. */
export class FlowMachine implements Machine, Model {
  readonly kernel: Kernel;
  nextDate = Infinity;

  readonly #platform: Platform;
  readonly #network: NetworkModel;
  readonly #modelId: number;
  readonly #solver = new MaxMin();
  readonly #variables = this.#solver.variables;
  readonly #paths: Paths;
  readonly #keptFlows: KeptFlows;
  readonly #processors: Processors;
  /** The variables of the flows that do not drain yet, by the date when they will. */
  readonly #latencies = this.#solver.newWaitingQueue();
  /** Hosts whose only computation needs no solver, by its end. Its activity's detail is `~host`. */
  readonly #loneEnds = new MinHeap();
  readonly #loneActivities: Int32Array;
  /** The factors of the latest size, which the next message is likely to have too. */
  readonly #latest = { sizeBytes: NaN, latencyFactor: NaN, amount: NaN };

  readonly #debugNetwork: DebugLine | undefined;
  readonly #debugSolver: DebugLine | undefined;
  /** By variable, and only for the debug lines. */
  readonly #flowNames = new Map<number, string>();

  constructor(kernel: Kernel, platform: Platform, network: NetworkModel, debugLog: DebugLog) {
    this.kernel = kernel;
    this.#platform = platform;
    this.#network = network;
    this.#modelId = kernel.clock.addModel(this);
    kernel.solvers.push(this.#solver);
    this.#paths = new Paths(platform, network, this.#solver);
    this.#keptFlows = new KeptFlows(this.#variables, platform.hostCount);
    this.#processors = new Processors(platform, this.#solver);
    this.#loneActivities = new Int32Array(platform.hostCount);
    this.#debugNetwork = debugLog("network");
    this.#debugSolver = debugLog("solver");
  }

  compute(host: number, flops: number, listener: ListenerId, token: number): Activity {
    if (flops === 0) return this.kernel.sleep(0, listener, token);
    const { kernel } = this, loneEnds = this.#loneEnds, speed = this.#processors.speedOf(host);
    if (loneEnds.has(host)) {
      const variable = this.#share(host, (loneEnds.keyOf(host) - kernel.now) * speed);
      loneEnds.delete(host);
      this.#variables.setTag(variable, this.#loneActivities[host]!);
      kernel.clock.assign(this.#loneActivities[host]!, this.#modelId, variable);
    } else if (!this.#processors.isShared(host)) {
      loneEnds.set(host, kernel.now + flops / speed);
      const activity = this.#loneActivities[host] = kernel.begin(listener, token);
      return kernel.clock.assign(activity, this.#modelId, ~host);
    }
    return this.#begin(this.#share(host, flops), listener, token);
  }

  transfer(
    source: number,
    destination: number,
    sizeBytes: number,
    listener: ListenerId,
    token: number,
  ): Activity {
    const latest = this.#latest, keptFlows = this.#keptFlows;
    if (sizeBytes !== latest.sizeBytes) this.#findFactors(sizeBytes);
    const kept = latest.latencyFactor === 0 ? 0 : keptFlows.find(source, destination);
    const variable = kept === 0
      ? this.#newFlow(source, destination)
      : this.#variables.repeat(kept, latest.amount);
    const latencySeconds = (kept === 0 ? this.#paths.latencySeconds : keptFlows.latencySeconds) *
      latest.latencyFactor;
    const drainDate = this.kernel.now + latencySeconds;
    if (variable === 0) return this.kernel.at(drainDate, listener, token);
    if (latencySeconds === 0) this.#solver.start(variable);
    else this.#latencies.add(variable, drainDate);
    if (this.#debugNetwork !== undefined) {
      this.#logStart(variable, source, destination, sizeBytes, drainDate);
    }
    return this.#begin(variable, listener, token);
  }

  prepare(): void {
    const solver = this.#solver;
    solver.now = this.kernel.now;
    if (solver.hasChanged) this.#solve();
    const ofFlows = Math.min(solver.firstEnd, this.#latencies.firstKey);
    this.nextDate = Math.min(ofFlows, this.#loneEnds.firstKey);
  }

  advance(): void {
    const { clock } = this.kernel, { horizon } = clock;
    const solver = this.#solver, latencies = this.#latencies, loneEnds = this.#loneEnds;
    while (loneEnds.firstKey <= horizon) clock.finish(this.#loneActivities[loneEnds.pop()]!);
    while (solver.firstEnd <= horizon) {
      const done = solver.firstToEnd;
      solver.remove(done);
      clock.finish(this.#variables.tagOf(done));
      if (this.#debugNetwork !== undefined) this.#logEnd(done, "ends");
    }
    while (latencies.firstKey <= horizon) solver.start(latencies.pop());
  }

  cancel(variable: number): void {
    if (variable < 0) return this.#loneEnds.delete(~variable);
    if (!this.#solver.isStarted(variable)) this.#latencies.delete(variable);
    this.#solver.remove(variable);
    if (this.#debugNetwork) this.#logEnd(variable, "is cancelled");
  }

  endDateOf(variable: number): number | undefined {
    return variable < 0 ? this.#loneEnds.keyOf(~variable) : this.#solver.endDateOf(variable);
  }

  /** The messages under way, at the rates of the last solve. */
  flows(): Flow[] {
    const links = this.#paths.linksByConstraint();
    return this.kernel.pendingEvents().flatMap(({ activity, words, date }) => {
      const detail = this.kernel.clock.detailOf(activity, this.#modelId);
      if (detail === undefined || detail < 0) return [];
      const weights = this.#variables.weightsOf(detail);
      const isComputation = weights.some(([constraint]) => !links.has(constraint));
      if (isComputation) return [];
      const bytesPerSecond = date === undefined ? 0 : this.#solver.rateOf(detail);
      const bytesPerSecondByLink = new Map(
        weights.map(([constraint, weight]) => [links.get(constraint)!, weight * bytesPerSecond]),
      );
      return [{ event: words, bytesPerSecond, endDate: date, bytesPerSecondByLink }];
    });
  }

  #solve(): void {
    const solver = this.#solver, changeCountBefore = solver.levelChangeCount;
    solver.solve();
    if (solver.levelChangeCount === changeCountBefore) return;
    this.#debugSolver?.(
      `at ${this.kernel.now} s, solve ${solver.solveCount} changes ` +
        `${solver.levelChangeCount - changeCountBefore} rates`,
    );
  }

  #findFactors(sizeBytes: number): void {
    const latest = this.#latest, { latencyFactors, bandwidthFactors } = this.#network;
    latest.sizeBytes = sizeBytes;
    latest.latencyFactor = factorFor(latencyFactors, sizeBytes);
    latest.amount = sizeBytes / factorFor(bandwidthFactors, sizeBytes);
  }

  /** The variable of a message of the latest size, or 0 if it crosses no link. */
  #newFlow(source: number, destination: number): number {
    const path = this.#paths, { latencyFactor, amount } = this.#latest;
    path.select(source, destination);
    if (path.bound === Infinity) return 0;
    // A message that has no latency to wait out has no penalty either, unlike others of its pair.
    if (latencyFactor === 0) path.penalty = 1;
    const variable = this.#variables.create(path, amount);
    if (latencyFactor !== 0) {
      this.#keptFlows.offer(source, destination, variable, path.latencySeconds);
    }
    return variable;
  }

  /** Starts a computation beside others. */
  #share(host: number, flops: number): number {
    const variable = this.#variables.create(this.#processors.usageOf(host), flops);
    this.#solver.start(variable);
    return variable;
  }

  #begin(variable: number, listener: ListenerId, token: number): Activity {
    const activity = this.kernel.begin(listener, token);
    this.#variables.setTag(variable, activity);
    return this.kernel.clock.assign(activity, this.#modelId, variable);
  }

  #logStart(
    variable: number,
    source: number,
    destination: number,
    sizeBytes: number,
    drainDate: number,
  ): void {
    const name = `flow of ${sizeBytes} B from ${this.#platform.hostName(source)} ` +
      `to ${this.#platform.hostName(destination)}`;
    this.#flowNames.set(variable, name);
    this.#debugNetwork?.(`at ${this.kernel.now} s, ${name} starts, to drain from ${drainDate} s`);
  }

  #logEnd(variable: number, outcome: string): void {
    const name = this.#flowNames.get(variable);
    if (name === undefined) return;
    this.#flowNames.delete(variable);
    this.#debugNetwork?.(`at ${this.kernel.now} s, ${name} ${outcome}`);
  }
}

import { grown } from "../base/arrays.ts";
import type { DebugLine, DebugLog } from "../base/debug_log.ts";
import { MinHeap } from "../base/min_heap.ts";
import type { Platform } from "../platform/platform.ts";
import { MaxMin } from "../solver/max_min.ts";
import type { Activity, Kernel, ListenerId, Model } from "./kernel.ts";
import type { Machine } from "./machine.ts";
import { factorFor, type NetworkModel } from "./network_model.ts";
import { Paths } from "./paths.ts";
import { Processors } from "./processors.ts";
import type { Flow } from "./traffic.ts";

/** A message waits out its latency and then drains as a flow. Links and hosts are max-min fair. */
export class FlowMachine implements Machine, Model {
  readonly kernel: Kernel;

  readonly #platform: Platform;
  readonly #network: NetworkModel;
  readonly #modelId: number;
  readonly #solver = new MaxMin();
  readonly #paths: Paths;
  readonly #processors: Processors;
  /** The variables of the flows that do not drain yet, by the date when they will. */
  readonly #latencies = new MinHeap();
  #activitiesByVariable = new Int32Array(64);
  /** Hosts whose only computation needs no solver, by its end. Its activity's detail is `~host`. */
  readonly #loneEnds = new MinHeap();
  readonly #loneActivities: Int32Array;

  readonly #debugNetwork: DebugLine | undefined;
  readonly #debugSolver: DebugLine | undefined;
  /** By variable, and only for the debug lines. */
  readonly #flowNames = new Map<number, string>();

  constructor(kernel: Kernel, platform: Platform, network: NetworkModel, debugLog: DebugLog) {
    this.kernel = kernel;
    this.#platform = platform;
    this.#network = network;
    this.#modelId = kernel.addModel(this);
    kernel.solvers.push(this.#solver);
    this.#paths = new Paths(platform, network, this.#solver);
    this.#processors = new Processors(platform, this.#solver);
    this.#loneActivities = new Int32Array(platform.hostCount);
    this.#debugNetwork = debugLog("network");
    this.#debugSolver = debugLog("solver");
  }

  compute(host: number, flops: number, listener: ListenerId, token: number): Activity {
    if (flops === 0) return this.kernel.sleep(0, listener, token);
    const { kernel } = this, processor = this.#processors, loneEnds = this.#loneEnds;
    processor.select(host);
    if (loneEnds.has(host)) {
      const variable = this.#share((loneEnds.keyOf(host) - kernel.now) * processor.bound);
      loneEnds.delete(host);
      kernel.setDetail(this.#remember(variable, this.#loneActivities[host]!), variable);
    } else if (!this.#solver.isInUse(processor.constraints[host]!)) {
      loneEnds.set(host, kernel.now + flops / processor.bound);
      return this.#loneActivities[host] = kernel.begin(this.#modelId, ~host, listener, token);
    }
    return this.#begin(this.#share(flops), listener, token);
  }

  transfer(
    source: number,
    destination: number,
    sizeBytes: number,
    listener: ListenerId,
    token: number,
  ): Activity {
    const path = this.#paths, { latencyFactors, bandwidthFactors } = this.#network;
    path.select(source, destination);
    const latencySeconds = path.latencySeconds * factorFor(latencyFactors, sizeBytes);
    const drainDate = this.kernel.now + latencySeconds;
    if (path.bound === Infinity) return this.kernel.at(drainDate, listener, token);
    if (latencySeconds === 0) path.penalty = 1;
    const variable = this.#solver.create(path, sizeBytes / factorFor(bandwidthFactors, sizeBytes));
    if (latencySeconds === 0) this.#solver.start(variable);
    else this.#latencies.set(variable, drainDate);
    if (this.#debugNetwork) this.#logStart(variable, source, destination, sizeBytes, drainDate);
    return this.#begin(variable, listener, token);
  }

  nextDate(): number {
    const solver = this.#solver;
    const changeCountBefore = solver.levelChangeCount;
    const date = solver.solve(this.kernel.now);
    if (solver.levelChangeCount !== changeCountBefore) {
      this.#debugSolver?.(
        `at ${this.kernel.now} s, solve ${solver.solveCount} changes ` +
          `${solver.levelChangeCount - changeCountBefore} rates`,
      );
    }
    return Math.min(date, this.#latencies.firstKey, this.#loneEnds.firstKey);
  }

  advance(horizon: number): void {
    const solver = this.#solver, latencies = this.#latencies, loneEnds = this.#loneEnds;
    while (loneEnds.firstKey <= horizon) this.kernel.finish(this.#loneActivities[loneEnds.pop()]!);
    for (let done = solver.firstDoneBy(horizon); done >= 0; done = solver.firstDoneBy(horizon)) {
      solver.remove(done);
      this.kernel.finish(this.#activitiesByVariable[done]!);
      if (this.#debugNetwork) this.#logEnd(done, "ends");
    }
    while (latencies.firstKey <= horizon) solver.start(latencies.pop());
  }

  cancel(variable: number): void {
    if (variable < 0) return this.#loneEnds.delete(~variable);
    this.#latencies.delete(variable);
    this.#solver.remove(variable);
    if (this.#debugNetwork) this.#logEnd(variable, "is cancelled");
  }

  endDateOf(variable: number): number | undefined {
    return variable < 0 ? this.#loneEnds.keyOf(~variable) : this.#solver.endDateOf(variable);
  }

  /** The messages under way, at the rates of the last solve. */
  flows(): Flow[] {
    const links = this.#paths.linksByConstraint();
    return this.kernel.pendingEvents().flatMap(({ model, detail, words, date }) => {
      if (model !== this.#modelId || detail < 0) return [];
      const weights = this.#solver.weightsOf(detail);
      const isComputation = weights.some(([constraint]) => !links.has(constraint));
      if (isComputation) return [];
      const bytesPerSecond = date === undefined ? 0 : this.#solver.rateOf(detail);
      const bytesPerSecondByLink = new Map(
        weights.map(([constraint, weight]) => [links.get(constraint)!, weight * bytesPerSecond]),
      );
      return [{ event: words, bytesPerSecond, endDate: date, bytesPerSecondByLink }];
    });
  }

  /** Starts a computation on the selected host, beside others. */
  #share(flops: number): number {
    const variable = this.#solver.create(this.#processors, flops);
    this.#solver.start(variable);
    return variable;
  }

  #begin(variable: number, listener: ListenerId, token: number): Activity {
    return this.#remember(variable, this.kernel.begin(this.#modelId, variable, listener, token));
  }

  #remember(variable: number, activity: Activity): Activity {
    if (variable >= this.#activitiesByVariable.length) {
      this.#activitiesByVariable = grown(this.#activitiesByVariable, 2 * variable);
    }
    return this.#activitiesByVariable[variable] = activity;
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

import type { DebugLine, DebugLog } from "../../base/mod.ts";
import { ActivityState, type CoreMachine, type FlowWatcher } from "../../core/mod.ts";
import type { Activity, Kernel, ListenerId } from "../../kernel/mod.ts";
import type { Platform, VaryingPlatform } from "../../platform/mod.ts";
import type { Machine } from "../machine.ts";
import type { Flow } from "../traffic.ts";
import { FlowChanges } from "./flow_changes.ts";
import type { NetworkModel } from "./network_model.ts";
import { flowModelOf, PlatformForCore } from "./platform_host.ts";

const SOLVER_COLUMNS = ["solveCount", "touchCount", "levelChangeCount"] as const;

/** Gives a kernel the core's machine, on which messages are flows and all is max-min fair. */
export class FlowMachine implements Machine {
  readonly kernel: Kernel;
  isApproximate = false;
  /** These two are only for a platform that has profiles. */
  readonly varying: VaryingPlatform | undefined;
  readonly changes: FlowChanges | undefined;
  readonly #machine: CoreMachine;

  /** @param kernel It must keep time by the core's own clock. */
  constructor(kernel: Kernel, platform: Platform, network: NetworkModel, debugLog: DebugLog) {
    const { core } = this.kernel = kernel, { instance, calls, root } = core;
    const hopsOf = (length: number) => instance.ints(calls.hopsOf(this.#machine, length));
    const lines = { network: debugLog("network"), solver: debugLog("solver") };
    const logger = (lines.network ?? lines.solver) && debugWatcher(kernel, platform, lines);
    const varying = this.varying = platform.vary();
    const changes = this.changes = varying && new FlowChanges(kernel, varying, network, logger);
    const watcher = changes?.watchesFlows ? changes : logger;
    this.#machine = calls.createMachine(
      root,
      instance.share(new PlatformForCore(varying ?? platform, hopsOf)),
      platform.hostCount,
      platform.linkCount,
      flowModelOf(instance, network),
      watcher ? instance.share(watcher) : null,
    );
    changes?.start(this.#machine);
    kernel.solvers.push(() => core.rows(calls.listSolverWork(root), SOLVER_COLUMNS)[0]!);
  }

  /** Lets one solve serve many nearby events, at the price of rates that are slightly wrong. */
  approximate(): void {
    this.isApproximate = true;
    this.kernel.core.calls.approximate(this.#machine);
  }

  compute(host: number, flops: number, listener: ListenerId, token: number): Activity {
    return this.kernel.core.calls.compute(this.#machine, host, flops, listener, token);
  }

  transfer(
    source: number,
    destination: number,
    sizeBytes: number,
    listener: ListenerId,
    token: number,
  ): Activity {
    const { calls } = this.kernel.core;
    return calls.transfer(this.#machine, source, destination, sizeBytes, listener, token);
  }

  /** The messages under way, at the rates of the last solve. */
  flows(): Flow[] {
    const { core } = this.kernel, { calls, root } = core;
    return this.kernel.pendingEvents().flatMap(({ activity, state, words, date }) => {
      if (state !== ActivityState.Latency && state !== ActivityState.Shared) return [];
      const weights = core.rows(calls.listWeights(root, activity), ["link", "weight"]);
      const isComputation = weights.some(({ link }) => link < 0);
      if (isComputation) return [];
      const bytesPerSecond = date === undefined ? 0 : calls.rateOf(root, activity);
      const bytesPerSecondByLink = new Map(
        weights.map(({ link, weight }) => [link, weight * bytesPerSecond]),
      );
      return [{ event: words, bytesPerSecond, endDate: date, bytesPerSecondByLink }];
    });
  }
}

function debugWatcher(
  kernel: Kernel,
  platform: Platform,
  { network, solver }: Record<"network" | "solver", DebugLine | undefined>,
): FlowWatcher {
  const names = new Map<Activity, string>();
  return {
    onFlowStart(activity, source, destination, sizeBytes, drainDate) {
      const name = `flow of ${sizeBytes} B from ${platform.hostName(source)} ` +
        `to ${platform.hostName(destination)}`;
      names.set(activity, name);
      network?.(`at ${kernel.now} s, ${name} starts, to drain from ${drainDate} s`);
    },
    onFlowEnd(activity, isCancelled) {
      const name = names.get(activity);
      if (!names.delete(activity)) return;
      network?.(`at ${kernel.now} s, ${name} ${isCancelled ? "is cancelled" : "ends"}`);
    },
    onSolve(number, changeCount) {
      solver?.(`at ${kernel.now} s, solve ${number} changes ${changeCount} rates`);
    },
  };
}

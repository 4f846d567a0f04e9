/** The calls by which a host gives a core its machine, and uses it. */

import { Core } from "../core.ts";
import { FlowWatcher, PlatformHost } from "../hosts.ts";
import { grown, int, Ints } from "../memory.ts";
import { FlowMachine } from "../network/flow_machine.ts";
import { FlowModel } from "../network/network_model.ts";

export function createFlowModel(
  weightS: number,
  tcpGammaBytes: number,
  crossTraffic: boolean,
): FlowModel {
  return new FlowModel(weightS, tcpGammaBytes, crossTraffic);
}

/** Boundaries must come in rising order. */
export function addLatencyFactor(model: FlowModel, boundaryBytes: number, factor: number): void {
  model.latencyFactors.add(boundaryBytes, factor);
}

export function addBandwidthFactor(model: FlowModel, boundaryBytes: number, factor: number): void {
  model.bandwidthFactors.add(boundaryBytes, factor);
}

export function createMachine(
  core: Core,
  platform: PlatformHost,
  hostCount: int,
  linkCount: int,
  model: FlowModel,
  watcher: FlowWatcher | null,
): FlowMachine {
  const machine = new FlowMachine(core.queue, platform, hostCount, linkCount, model);
  machine.watcher = watcher;
  core.machine = machine;
  return machine;
}

/** From now on rates may be a little wrong, whenever exact ones cost much. */
export function approximate(machine: FlowMachine): void {
  machine.solver.approximate();
}

/** The table that the platform writes routes into, with room for this many links. */
export function hopsOf(machine: FlowMachine, length: int): Ints {
  const paths = machine.paths;
  if (length > paths.hops.length) paths.hops = grown(paths.hops, length);
  return paths.hops;
}

export function compute(
  machine: FlowMachine,
  host: int,
  flops: number,
  listener: int,
  token: int,
): int {
  return machine.compute(host, flops, listener, token).handle;
}

export function transfer(
  machine: FlowMachine,
  source: int,
  destination: int,
  sizeBytes: number,
  listener: int,
  token: int,
): int {
  return machine.transfer(source, destination, sizeBytes, listener, token).handle;
}

/** For a pair of hosts whose route has changed its bandwidth or its latency. */
export function forgetFlow(machine: FlowMachine, source: int, destination: int): void {
  machine.keptFlows.forget(source, destination);
}

export function setSpeed(machine: FlowMachine, host: int, speed: number): void {
  machine.setSpeed(host, speed);
}

/** Takes a message off its links until `resumeFlow`, and returns the amount that it has left. */
export function liftFlow(machine: FlowMachine, activity: int): number {
  return machine.solver.lift(machine.queue.activities.of(activity).variable);
}

/** For a link whose flows are all lifted. */
export function setBandwidth(machine: FlowMachine, link: int, bandwidth: number): void {
  machine.paths.setBandwidth(link, bandwidth);
}

export function resumeFlow(
  machine: FlowMachine,
  activity: int,
  source: int,
  destination: int,
  amount: number,
  latencySeconds: number,
  penalty: number,
  bound: number,
): void {
  const usage = machine.paths.usage;
  machine.paths.select(source, destination, latencySeconds);
  usage.penalty = penalty;
  usage.bound = Math.min(usage.bound, bound);
  machine.resume(machine.queue.activities.of(activity), amount);
}

/** One row: the solves that found work, the elements that they read and the levels that they changed. */
export function listSolverWork(core: Core): int {
  const solver = core.machine!.solver;
  core.answerLength = 0;
  core.addToAnswer(solver.solveCount);
  core.addToAnswer(solver.touchCount);
  core.addToAnswer(solver.levelChangeCount);
  return core.answerLength;
}

/** The rate that the last solve gave an activity that has a variable. */
export function rateOf(core: Core, activity: int): number {
  return core.machine!.solver.rateOf(core.queue.activities.of(activity).variable);
}

/** For an activity that has a variable, a row for each of its constraints: its id and its weight. */
export function listWeights(core: Core, activity: int): int {
  const variable = core.queue.activities.of(activity).variable;
  core.answerLength = 0;
  for (let element = variable.firstElement; element !== null; element = element!.sibling) {
    core.addToAnswer(element.constraint.id);
    core.addToAnswer(element.coefficient * variable.penalty);
  }
  return core.answerLength;
}

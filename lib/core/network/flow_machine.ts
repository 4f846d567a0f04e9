import { Activity, ActivityState } from "../events/activity.ts";
import { DateQueue } from "../events/date_queue.ts";
import { EventQueue } from "../events/event_queue.ts";
import { FlowWatcher, PlatformHost } from "../hosts.ts";
import { int, newRecords, Records } from "../memory.ts";
import { MaxMin } from "../solver/max_min.ts";
import { Constraint, Variable } from "../solver/records.ts";
import { Usage } from "../solver/variables.ts";
import { KeptFlows } from "./kept_flows.ts";
import { FlowModel } from "./network_model.ts";
import { Paths } from "./paths.ts";

/** What is known of a host once it has computed. */
class Processor {
  /** The only computation, which runs at the speed of one core and needs no solver. */
  lone: Activity | null = null;
  /** Made when a second computation first comes. */
  constraint: Constraint | null = null;

  /** @param speed Flops per second of one core. */
  constructor(public speed: number) {}

  get isShared(): boolean {
    const constraint = this.constraint;
    return constraint !== null && constraint.isInUse;
  }
}

/**
 * A message waits out its latency and then drains as a flow. Links and hosts are max-min fair. The
 * id of a constraint is that of its link, or for a host the complement of the host's.
 */
export class FlowMachine {
  readonly solver: MaxMin;
  readonly paths: Paths;
  readonly keptFlows: KeptFlows;
  watcher: FlowWatcher | null = null;

  private readonly processors: Records<Processor | null>;
  private readonly hostUsage: Usage = new Usage();
  private readonly latencies: DateQueue = new DateQueue();
  private readonly loneEnds: DateQueue = new DateQueue();
  /** The factors of the latest size, which the next message is likely to have too. */
  private latestBytes: number = NaN;
  private latencyFactor: number = NaN;
  private drainedAmount: number = NaN;

  constructor(
    readonly queue: EventQueue,
    private readonly platform: PlatformHost,
    hostCount: int,
    linkCount: int,
    readonly model: FlowModel,
  ) {
    const solver = new MaxMin();
    this.solver = solver;
    this.paths = new Paths(platform, linkCount, model, solver);
    this.keptFlows = new KeptFlows(solver.variables, hostCount);
    this.processors = newRecords<Processor | null>(hostCount);
  }

  compute(host: int, flops: number, listener: int, token: int): Activity {
    const queue = this.queue;
    if (flops === 0) return queue.at(queue.now, listener, token);
    const processor = this.processorOf(host), lone = processor.lone;
    const activity = queue.activities.open(ActivityState.LoneComputation, listener, token);
    if (lone !== null) {
      this.endLoneComputation(lone);
      this.share(lone, host, (lone.date - queue.now) * processor.speed);
    }
    if (processor.isShared) this.share(activity, host, flops);
    else {
      activity.host = host;
      processor.lone = activity;
      this.loneEnds.add(activity, queue.now + flops / processor.speed);
    }
    return activity;
  }

  transfer(source: int, destination: int, sizeBytes: number, listener: int, token: int): Activity {
    const queue = this.queue, watcher = this.watcher;
    if (sizeBytes !== this.latestBytes) this.findFactors(sizeBytes);
    const kept = this.latencyFactor !== 0 ? this.keptFlows.find(source, destination) : null;
    const variable = kept === null
      ? this.newFlow(source, destination)
      : this.solver.variables.repeat(kept.variable, this.drainedAmount);
    const routeSeconds = kept === null ? this.paths.latencySeconds : kept.latencySeconds;
    const latencySeconds = routeSeconds * this.latencyFactor,
      drainDate = queue.now + latencySeconds;
    if (variable === null) return queue.at(drainDate, listener, token);
    const activity = queue.activities.open(ActivityState.Latency, listener, token);
    activity.variable = variable;
    if (latencySeconds === 0) this.start(activity);
    else this.latencies.add(activity, drainDate);
    if (watcher !== null) {
      watcher.onFlowStart(activity.handle, source, destination, sizeBytes, drainDate);
    }
    return activity;
  }

  /** Takes in the changes of this instant, and returns the date of the next change, or infinity. */
  prepare(): number {
    const solver = this.solver;
    if (solver.hasChanged) this.solve();
    const drain = this.latencies.firstDate,
      end = Math.min(solver.firstEnd, solver.reviewDate),
      loneEnd = this.loneEnds.firstDate;
    const ofFlows = drain < end ? drain : end;
    return loneEnd < ofFlows ? loneEnd : ofFlows;
  }

  /** Makes every change that is dated up to `horizon`. */
  advance(horizon: number): void {
    const queue = this.queue, solver = this.solver, watcher = this.watcher;
    solver.setDate(queue.now);
    while (this.loneEnds.firstDate <= horizon) {
      const activity = this.loneEnds.pop();
      this.processorOf(activity.host).lone = null;
      queue.makeDue(activity);
    }
    while (solver.firstEnd <= horizon) {
      const variable = solver.firstToEnd, activity = queue.activities.of(variable.tag);
      solver.remove(variable);
      queue.makeDue(activity);
      if (watcher !== null) watcher.onFlowEnd(activity.handle, false);
    }
    while (this.latencies.firstDate <= horizon) this.start(this.latencies.pop());
  }

  /** Drops a computation or a message that is under way. */
  cancel(activity: Activity): void {
    const watcher = this.watcher;
    if (activity.state === ActivityState.LoneComputation) return this.endLoneComputation(activity);
    if (activity.state === ActivityState.Latency) this.latencies.delete(activity);
    this.solver.remove(activity.variable);
    if (watcher !== null) watcher.onFlowEnd(activity.handle, true);
  }

  /** Changes the flops per second of each core of a host, for the computations under way too. */
  setSpeed(host: int, speed: number): void {
    const processor = this.processorOf(host), lone = processor.lone, now = this.queue.now;
    const constraint = processor.constraint, solver = this.solver;
    if (lone !== null) {
      this.loneEnds.delete(lone);
      this.loneEnds.add(lone, now + (lone.date - now) * processor.speed / speed);
    }
    processor.speed = speed;
    if (constraint === null) return;
    // While lifted, the computations form a chain, and each has the flops that it lacks as its date.
    let lifted: Activity | null = null;
    while (constraint.isInUse) {
      const activity = this.queue.activities.of(solver.anyUserOf(constraint).tag);
      activity.date = solver.lift(activity.variable);
      activity.next = lifted;
      lifted = activity;
    }
    solver.setCapacity(constraint, speed * this.platform.coreCountOf(host));
    for (; lifted !== null; lifted = lifted!.next) this.share(lifted, host, lifted.date);
  }

  /** Lets a lifted message go on, on the terms that are now in `paths.usage`. */
  resume(activity: Activity, amount: number): void {
    activity.variable = this.solver.variables.create(this.paths.usage, amount);
    if (activity.state === ActivityState.Shared) this.start(activity);
  }

  private solve(): void {
    const solver = this.solver, watcher = this.watcher, countBefore = solver.levelChangeCount;
    solver.solve();
    if (watcher === null || solver.levelChangeCount === countBefore) return;
    watcher.onSolve(solver.solveCount, solver.levelChangeCount - countBefore);
  }

  private start(activity: Activity): void {
    activity.state = ActivityState.Shared;
    activity.variable.tag = activity.handle;
    this.solver.start(activity.variable);
  }

  private findFactors(sizeBytes: number): void {
    this.latestBytes = sizeBytes;
    this.latencyFactor = this.model.latencyFactors.of(sizeBytes);
    this.drainedAmount = sizeBytes / this.model.bandwidthFactors.of(sizeBytes);
  }

  /** The variable of a message of the latest size, or none if it crosses no link. */
  private newFlow(source: int, destination: int): Variable | null {
    const paths = this.paths, hasLatency = this.latencyFactor !== 0;
    paths.select(source, destination);
    if (paths.usage.bound === Infinity) return null;
    // A message that has no latency to wait out has no penalty either, unlike others of its pair.
    if (!hasLatency) paths.usage.penalty = 1;
    const variable = this.solver.variables.create(paths.usage, this.drainedAmount);
    if (hasLatency) this.keptFlows.offer(source, destination, variable, paths.latencySeconds);
    return variable;
  }

  private processorOf(host: int): Processor {
    const known = this.processors[host] as Processor | null;
    if (known !== null) return known;
    const processor = new Processor(this.platform.speedOf(host));
    this.processors[host] = processor;
    return processor;
  }

  private endLoneComputation(activity: Activity): void {
    this.loneEnds.delete(activity);
    this.processorOf(activity.host).lone = null;
  }

  /** Runs a computation beside others, on one core at most. */
  private share(activity: Activity, host: int, flops: number): void {
    const processor = this.processorOf(host), usage = this.hostUsage;
    if (processor.constraint === null) {
      const capacity = processor.speed * this.platform.coreCountOf(host);
      processor.constraint = this.solver.addConstraint(capacity, ~host);
    }
    usage.clear();
    usage.bound = processor.speed;
    usage.add(processor.constraint!, 1);
    activity.variable = this.solver.variables.create(usage, flops);
    this.start(activity);
  }
}

import { MinHeap } from "../../base/mod.ts";
import type { HostKind, Platform } from "../../platform/mod.ts";
import { Consumer, FairBottleneck, Resource } from "../../solver/mod.ts";
import type { Energy, Meter } from "../energy/energy.ts";
import type { Activity, Clock, Kernel, ListenerId, Model } from "../../kernel/mod.ts";
import type { Machine } from "../machine.ts";
import type { Sender } from "./crowd.ts";
import { Crowds } from "./crowds.ts";
import { DatedEnds, type TaskEnds, type TaskEndsClass } from "./task_ends.ts";
import { type Exchange, TaskWork } from "./task_work.ts";
import type { Flow } from "../traffic.ts";

interface TaskModel {
  /** Whether the solver charges a stopped task's last step in every later pass, as SimGrid's does. */
  readonly repeatsCharge: boolean;
  /** The TCP window. 0 lifts it. */
  readonly tcpGammaBytes: number;
  /** SimGrid's `maxmin/precision`: a host or a link with less than this left is full. */
  readonly workPrecision?: number;
  /** What dates the ends of tasks. It must suit the clock, as the default suits the exact one. */
  readonly Ends?: TaskEndsClass;
}

/** With a precision of 0, what rounding leaves of a task would never be done. */
const FINEST_PRECISION = 1e-100;

class Processor extends Resource {
  readonly speeds: readonly number[];
  readonly cores: number;
  pstate: number;
  /** The share of its speed that its profile leaves it. */
  speedShare = 1;

  constructor(readonly host: number, { speeds, cores, initialPstate }: HostKind) {
    super(speeds[initialPstate]! * cores, false);
    this.speeds = speeds;
    this.cores = cores;
    this.pstate = initialPstate;
  }
}

class RunningTask extends Consumer implements Sender {
  payer: Meter | undefined;
  /** The first of its resources are the processors of this many executors. */
  executorCount = 0;
  networkBound = Infinity;
  messageBytes = 0;
  owner: number | undefined = undefined;
  exchanges: readonly Exchange[] | undefined = undefined;
  activity: Activity = 0;
  isRunning = false;
  fractionLeft = 1;
  countedAt = 0;
  timedRate = 0;
  isNear = false;

  constructor(
    resources: Resource[],
    amounts: number[],
    readonly id: number,
    payer: Meter | undefined,
  ) {
    super(resources, amounts);
    this.payer = payer;
  }
}

/**
 * Hosts and links shared among parallel tasks. A task waits out its largest latency, and then its
 * computing and its traffic advance together, from 0 to 1.
 */
export class TaskMachine implements Model {
  /** The fraction of a task that is too small to count, at the precisions of the model. */
  readonly leastFraction: number;
  nextDate = Infinity;
  /** How many times a bandwidth or a latency has changed. */
  linkChangeCount = 0;
  /** Is shown the work of each task that starts. */
  onStart: ((work: TaskWork) => void) | undefined = undefined;

  private readonly clock: Clock;
  private readonly tcpGammaBytes: number;
  private readonly energy: Energy | undefined;
  /** The model joins the clock at its first task, since a run of delays has none. */
  private modelId: number | undefined = undefined;
  private readonly solver: FairBottleneck;
  private readonly work: TaskWork;
  private readonly processorsByHost: (Processor | undefined)[] = [];
  private readonly resourcesByLink: (Resource | undefined)[] = [];
  private readonly tasks: (RunningTask | undefined)[] = [];
  private readonly freeIds: number[] = [];
  private readonly latencyEnds = new MinHeap();
  private readonly ends: TaskEnds<RunningTask>;
  private readonly crowds: Crowds<RunningTask>;

  constructor(
    readonly kernel: Kernel,
    private readonly platform: Platform,
    model: TaskModel,
    energy?: Energy,
  ) {
    const workPrecision = Math.max(model.workPrecision ?? 1e-5, FINEST_PRECISION);
    this.leastFraction = Math.max(workPrecision * kernel.precisionSeconds, FINEST_PRECISION);
    this.clock = kernel.clock;
    this.ends = new (model.Ends ?? DatedEnds)(kernel.clock, this.tasks, this.leastFraction);
    this.tcpGammaBytes = model.tcpGammaBytes > 0 ? model.tcpGammaBytes : Infinity;
    this.energy = energy;
    this.solver = new FairBottleneck(model.repeatsCharge, workPrecision);
    this.crowds = new Crowds(kernel.clock, this.solver, this.ends);
    kernel.solvers.push(() => this.solver);
    this.work = new TaskWork(platform);
  }

  /** Whether no task is left, here or in the solver. */
  get isIdle(): boolean {
    return this.freeIds.length === this.tasks.length && this.solver.consumerCount === 0 &&
      this.latencyEnds.size + this.ends.size === 0 && this.crowds.isEmpty;
  }

  /** An empty description to fill in and hand to `start`. There is only one, which is reused. */
  newWork(): TaskWork {
    this.work.clear();
    return this.work;
  }

  /** Starts a task. `payer` is billed for the power that its computing adds. */
  start(work: TaskWork, payer: Meter | undefined, listener: ListenerId, token: number): Activity {
    const { hosts, flops, links, executorCount } = work, useCount = executorCount + links.length;
    const resources = new Array<Resource>(useCount), amounts = new Array<number>(useCount);
    for (let executor = 0; executor < executorCount; executor++) {
      resources[executor] = this.processorOf(hosts[executor]!);
      amounts[executor] = flops[executor]!;
    }
    for (let use = executorCount; use < useCount; use++) {
      const link = links[use - executorCount]!, resource = resources[use] = this.resourceOf(link);
      amounts[use] = work.bytesOn(link, resource.isFatPipe);
    }
    const id = this.freeIds.pop() ?? this.tasks.length;
    const task = this.tasks[id] = new RunningTask(resources, amounts, id, payer);
    task.executorCount = executorCount;
    task.fractionLeft -= work.doneFraction;
    task.networkBound = this.windowBoundOf(work);
    task.owner = work.owner;
    task.exchanges = work.exchanges?.slice();
    this.onStart?.(work);
    if (work.messageBytes > 0 && amounts.every((amount) => amount === work.messageBytes)) {
      task.messageBytes = work.messageBytes;
    }
    if (work.latencySeconds === 0 && task.resources.length > 0) this.run(task);
    else this.latencyEnds.set(task.id, this.clock.reading + work.latencySeconds);
    this.modelId ??= this.clock.addModel(this);
    task.activity = this.kernel.begin(listener, token);
    return this.clock.assign(task.activity, this.modelId, task.id);
  }

  /** The rate at which a task that only sends would advance, if it had its links to itself. */
  loneTrafficRateOf(work: TaskWork): number {
    let rate = this.windowBoundOf(work);
    for (let hop = 0; hop < work.links.length; hop++) {
      const link = work.links[hop]!, { capacity, isFatPipe } = this.resourceOf(link);
      rate = Math.min(rate, capacity / work.bytesOn(link, isFatPipe));
    }
    return rate;
  }

  /** Whether a task that is past its latency sends over one of these links. */
  usesAnyOf(links: readonly number[]): boolean {
    if (this.solver.consumerCount === 0 && this.crowds.isEmpty) return false;
    for (let hop = 0; hop < links.length; hop++) {
      const link = this.resourceOf(links[hop]!);
      if (link.consumers.length > 0 || this.crowds.uses(link)) return true;
    }
    return false;
  }

  /** The same hosts and links for MPI: each computation and each message is a task. */
  billedTo(payer: Meter | undefined, owner?: number): Machine {
    return {
      kernel: this.kernel,
      compute: (host, flops, listener, token) => {
        const work = this.newWork();
        work.compute(host, flops);
        return this.start(work, payer, listener, token);
      },
      transfer: (source, destination, sizeBytes, listener, token) => {
        const work = this.newWork();
        work.owner = owner;
        work.send(source, destination, work.messageBytes = sizeBytes);
        return this.start(work, payer, listener, token);
      },
    };
  }

  /** From 0 to 1, for a task whose event has not fired. */
  progressOf(activity: Activity): number {
    const id = this.clock.detailOf(activity, this.modelId);
    return id === undefined ? 1 : 1 - this.ends.fractionLeftOf(this.tasks[id]!);
  }

  /** From now on, nobody pays for a task whose event has not fired. */
  stopBilling(activity: Activity): void {
    const id = this.clock.detailOf(activity, this.modelId);
    if (id === undefined) return;
    this.tasks[id]!.payer = undefined;
    this.measureHostsOf(this.tasks[id]!);
  }

  pstateOf(host: number): number {
    return this.processorOf(host).pstate;
  }

  /** Changes a host's speed and power at once, for the tasks already on it too. */
  setPstate(host: number, pstate: number): void {
    const processor = this.processorOf(host);
    processor.pstate = pstate;
    processor.capacity = processor.speeds[pstate]! * processor.speedShare * processor.cores;
    for (const task of processor.consumers as RunningTask[]) {
      task.bound = boundOf(task);
      this.solver.touch(task);
    }
    this.measure(processor);
  }

  setSpeedShare(host: number, share: number): void {
    this.processorOf(host).speedShare = share;
    this.setPstate(host, this.pstateOf(host));
  }

  /** Takes in a link's new bandwidth or latency, for the tasks already on it too. */
  noteLinkChange(link: number): void {
    const resource = this.resourceOf(link);
    this.linkChangeCount++;
    this.crowds.leave(resource);
    resource.capacity = this.platform.linkBandwidth(link);
    for (const task of this.tasksOn(resource)) {
      if (task.exchanges !== undefined) {
        const work = this.newWork();
        for (const exchange of task.exchanges) work.send(...exchange);
        task.networkBound = this.windowBoundOf(work);
      }
      if (!task.isRunning) continue;
      task.bound = boundOf(task);
      this.solver.touch(task);
    }
  }

  /** The owners of the tasks that send over a link. */
  ownersOn(link: number): Set<number> {
    return new Set(this.tasksOn(this.resourceOf(link)).flatMap(({ owner }) => owner ?? []));
  }

  prepare(): void {
    const ofCrowds = this.crowds.prepare();
    this.solver.solve(this.retime);
    this.nextDate = Math.min(this.latencyEnds.firstKey, this.ends.firstDate(), ofCrowds);
  }

  advance(): void {
    const { horizon } = this.clock;
    this.ends.finishDue(this.finish);
    if (!this.crowds.isEmpty) this.crowds.finishDue((id) => this.finish(this.tasks[id]!));
    while (this.latencyEnds.firstKey <= horizon) {
      const task = this.tasks[this.latencyEnds.pop()]!;
      if (task.resources.length === 0) this.finish(task);
      else this.run(task);
    }
  }

  /** For a clock that moves the origin of its readings: takes `seconds` off all dates. */
  setBack(seconds: number): void {
    if (this.latencyEnds.size > 0) this.latencyEnds.addToEveryKey(-seconds);
    this.ends.setBack!(seconds);
    this.crowds.setBack(seconds);
  }

  cancel(id: number): void {
    const task = this.tasks[id]!;
    this.tasks[id] = undefined;
    this.freeIds.push(id);
    this.latencyEnds.delete(id);
    this.ends.delete(task);
    if (!task.isRunning) return;
    const crowd = this.crowds.of(task);
    if (crowd) crowd.delete(task);
    else this.solver.remove(task);
    this.measureHostsOf(task);
  }

  endDateOf(id: number): number | undefined {
    const task = this.tasks[id]!, crowd = this.crowds.of(task);
    if (crowd) return this.clock.reading + crowd.bytesLeftOf(task) / crowd.bytesPerSecond;
    if (!(task.timedRate > 0)) return undefined;
    return this.clock.reading + this.ends.fractionLeftOf(task) / task.timedRate;
  }

  /** The tasks that use the network, at the rates of the last solve. */
  flows(): Flow[] {
    const links = new Map(this.resourcesByLink.flatMap((each, link) => [[each, link] as const]));
    return this.kernel.pendingEvents().flatMap(({ activity, words, date }) => {
      const detail = this.clock.detailOf(activity, this.modelId);
      if (detail === undefined) return [];
      const task = this.tasks[detail]!, { resources, amounts, executorCount, timedRate } = task;
      if (resources.length === executorCount) return [];
      const bytesPerSecondByLink = new Map<number, number>();
      let bytesPerSecond = 0;
      for (let use = executorCount; use < resources.length; use++) {
        const resource = resources[use]!,
          load = this.crowds.of(task)?.bytesPerSecond ?? timedRate * amounts[use]!;
        bytesPerSecond = Math.max(bytesPerSecond, load);
        if (!resource.isFatPipe) bytesPerSecondByLink.set(links.get(resource)!, load);
      }
      return [{ event: words, bytesPerSecond, endDate: date, bytesPerSecondByLink }];
    });
  }

  private readonly finish = (task: RunningTask): void => {
    this.cancel(task.id);
    this.clock.finish(task.activity);
  };

  private run(task: RunningTask): void {
    task.isRunning = true;
    task.bound = boundOf(task);
    this.crowds.add(task);
  }

  private readonly retime = (consumer: Consumer): void => {
    const task = consumer as RunningTask;
    if (task.rate === task.timedRate) return;
    this.ends.setRate(task, task.rate);
    this.measureHostsOf(task);
  };

  /** Those in their latency too. */
  private tasksOn(link: Resource): RunningTask[] {
    return this.tasks.filter((task): task is RunningTask =>
      task?.resources.includes(link) ?? false
    );
  }

  private windowBoundOf(work: TaskWork): number {
    return this.tcpGammaBytes / (2 * work.latencyTimesBytes);
  }

  private measureHostsOf(task: RunningTask): void {
    if (this.energy === undefined) return;
    for (let executor = 0; executor < task.executorCount; executor++) {
      this.measure(task.resources[executor] as Processor);
    }
  }

  private measure({ host, pstate, consumers, amounts }: Processor): void {
    this.energy?.update(host, pstate, consumers as RunningTask[], amounts);
  }

  private processorOf(host: number): Processor {
    return this.processorsByHost[host] ??= new Processor(host, this.platform.hostKind(host));
  }

  private resourceOf(link: number): Resource {
    const { platform } = this, resources = this.resourcesByLink;
    return resources[link] ??= new Resource(platform.linkBandwidth(link), platform.isFatPipe(link));
  }
}

/** No executor runs faster than one core, and no pair sends more than its TCP window allows. */
function boundOf({ resources, amounts, executorCount, networkBound }: RunningTask): number {
  let bound = networkBound;
  for (let executor = 0; executor < executorCount; executor++) {
    const { speeds, pstate, speedShare } = resources[executor] as Processor;
    bound = Math.min(bound, speeds[pstate]! * speedShare / amounts[executor]!);
  }
  return bound;
}

/** The journey of a control message, which SimGrid treats as a parallel task of one byte. */

import { invariant, REAL_ZERO } from "../../base/mod.ts";
import type { Activity, Clock, Kernel, ListenerId } from "../../kernel/mod.ts";
import type { TaskMachine, TaskWork } from "../../models/mod.ts";
import { NoRouteError } from "../../platform/mod.ts";
import type { Hardware } from "../timing.ts";
import type { CountdownModel } from "./clock.ts";

/** The route of a control message from a host of the platform to the master. */
export interface Path {
  readonly host: number;
  readonly links: readonly number[];
  readonly latencySeconds: number;
  /** The message's rate when it has the links to itself. */
  readonly bytesPerSecond: number;
  /** It holds for as long as the machine's count of changes stays this. */
  readonly linkChangeCount: number;
}

/** A route that a `Full` zone does not declare costs nothing. Any other missing one is refused. */
export function pathToMaster({ tasks, resources }: Hardware, host: number): Path {
  const { linkChangeCount } = tasks;
  try {
    const work = oneByte(tasks, host, resources.masterHost);
    const links = work.links.slice(), { latencySeconds } = work;
    return {
      host,
      links,
      latencySeconds,
      bytesPerSecond: tasks.loneTrafficRateOf(work),
      linkChangeCount,
    };
  } catch (error) {
    if (!(error instanceof NoRouteError && error.isUndeclared)) throw error;
    return { host, links: [], latencySeconds: 0, bytesPerSecond: Infinity, linkChangeCount };
  }
}

function oneByte(tasks: TaskMachine, source: number, destination: number): TaskWork {
  const work = tasks.newWork();
  work.send(source, destination, 1);
  return work;
}

const enum Phase {
  Idle,
  Latency,
  /** The latency is over, and the instant in which it ended is not. */
  BeforeByte,
  Byte,
}

/**
 * Carries one message at a time. Its latency ends with whatever else is due within the kernel's
 * precision, but its byte takes its own time, however short. The solver only gets a byte that
 * shares a link with a task.
 */
export class Wire implements CountdownModel {
  nextDate = Infinity;

  private readonly kernel: Kernel;
  private readonly clock: Clock;
  private readonly tasks: TaskMachine;
  private readonly master: number;
  private readonly modelId: number;
  private phase = Phase.Idle;
  private path: Path | undefined = undefined;
  private activity: Activity = 0;
  private latencyLeft = REAL_ZERO;
  private byteLeft = REAL_ZERO;

  /** `listener` hears of each arrival. `owner` may `carry` a message as each instant ends. */
  constructor(
    hardware: Hardware,
    private readonly listener: ListenerId,
    private readonly owner: { endInstant(): void },
  ) {
    this.kernel = hardware.kernel;
    this.clock = hardware.kernel.clock;
    this.tasks = hardware.tasks;
    this.master = hardware.resources.masterHost;
    this.modelId = this.clock.addModel(this);
  }

  carry(path: Path): void {
    this.path = path;
    this.activity = this.kernel.begin(this.listener, 0);
    this.clock.assign(this.activity, this.modelId, 0);
    this.latencyLeft = path.latencySeconds;
    this.byteLeft = path.links.length > 0 ? 1 : 0;
    this.phase = path.latencySeconds > 0 ? Phase.Latency : Phase.BeforeByte;
  }

  prepare(): void {
    this.owner.endInstant();
    if (this.phase === Phase.BeforeByte) this.beginByte();
    if (this.phase === Phase.Byte) this.nextDate = this.byteLeft / this.path!.bytesPerSecond;
    else this.nextDate = this.phase === Phase.Latency ? this.latencyLeft : Infinity;
  }

  setBack(seconds: number): void {
    if (this.phase === Phase.Latency) this.latencyLeft -= seconds;
    else if (this.phase === Phase.Byte) this.byteLeft -= this.path!.bytesPerSecond * seconds;
  }

  advance(): void {
    if (this.phase === Phase.Latency) {
      if (this.latencyLeft > this.clock.horizon) return;
      this.latencyLeft = 0;
      this.phase = Phase.BeforeByte;
    }
    if (this.phase === Phase.Idle || this.byteLeft >= this.tasks.leastFraction) return;
    this.phase = Phase.Idle;
    this.clock.finish(this.activity);
  }

  endDateOf(): number {
    return this.latencyLeft + this.byteLeft / this.path!.bytesPerSecond;
  }

  cancel(): void {
    invariant(this.phase === Phase.Idle, "a control message only leaves the wire for the solver");
  }

  private beginByte(): void {
    const { host, links } = this.path!;
    this.phase = Phase.Byte;
    if (!this.tasks.usesAnyOf(links)) return;
    this.phase = Phase.Idle;
    this.kernel.cancel(this.activity);
    const work = oneByte(this.tasks, host, this.master);
    work.latencySeconds = 0;
    this.tasks.start(work, undefined, this.listener, 0);
  }
}

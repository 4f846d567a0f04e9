import type { Activity, Kernel, ListenerId } from "../../kernel/mod.ts";
import type { Controller, Mailbox, Stoppable } from "../control/mailbox.ts";
import { toSixDecimals } from "../schedulers/dates.ts";
import type { Hardware, Timing } from "../timing.ts";
import { CountdownClock } from "./clock.ts";
import { CountedEnds } from "./counted_ends.ts";
import { Leftover } from "./leftover.ts";
import { TimedMailbox } from "./mailbox.ts";
import { submitterSleep } from "./rounding.ts";
import { firstStepRound, TASK_ROUNDS } from "./rounds.ts";
import { pathToMaster } from "./wire.ts";

/** The timing profile that gives Batsim 4's dates to the last bit, and its order of ties. */
export class Batsim4Timing implements Timing {
  static readonly Clock = CountdownClock;
  static readonly TaskEnds = CountedEnds;

  readonly round = toSixDecimals;
  private readonly kernel: Kernel;
  private readonly clock: CountdownClock;
  private readonly firstStepRound: number;

  constructor(private readonly hardware: Hardware) {
    this.kernel = hardware.kernel;
    this.clock = hardware.kernel.clock as CountdownClock;
    this.firstStepRound = firstStepRound(hardware);
  }

  newMailbox(controller: Controller): Mailbox {
    return new TimedMailbox(this.hardware, controller);
  }

  checkControlRoutes(): void {
    const { platformHosts, computeCount } = this.hardware.resources;
    for (const host of platformHosts.subarray(0, computeCount)) pathToMaster(this.hardware, host);
  }

  /** Batsim counts the sleep from the last waking, so it ends late by the time of the last send. */
  sleepBetween(wakeDate: number, date: number, listener: ListenerId): void {
    this.kernel.sleep(submitterSleep(wakeDate, date), listener, 0);
  }

  /** After a timer that fired a little early, Batsim sleeps again for other items of that date. */
  wakeDateFor(): number {
    return this.kernel.now;
  }

  startDelay(seconds: number, isFirstStep: boolean, listener: ListenerId, token: number): Activity {
    // In Batsim a sleep of no length lets nothing else happen.
    if (seconds === 0) return this.kernel.postFirst(listener, token);
    const timer = this.kernel.sleep(seconds, listener, token);
    this.defer(timer, isFirstStep, 0);
    return timer;
  }

  orderTask(task: Activity, isFirstStep: boolean): void {
    this.defer(task, isFirstStep, TASK_ROUNDS);
  }

  orderWalltime(timer: Activity, isFirstStep: boolean): void {
    this.defer(timer, isFirstStep, TASK_ROUNDS + 1);
  }

  leaveRunning(task: Activity): Stoppable {
    return new Leftover(this.hardware, task);
  }

  private defer(activity: Activity, isFirstStep: boolean, rounds: number): void {
    this.clock.defer(activity, isFirstStep ? this.firstStepRound + rounds : rounds);
  }
}

import { type Activity, ExactClock, type Kernel, type ListenerId } from "../kernel/mod.ts";
import { DatedEnds } from "../models/mod.ts";
import { type Controller, InstantMailbox, type Mailbox } from "./control/mailbox.ts";
import { toSixDecimals } from "./schedulers/dates.ts";
import type { Hardware, Timing } from "./timing.ts";

/** The plain timing profile: equal dates are exact ties, and control messages take no time. */
export class ExactTiming implements Timing {
  static readonly Clock = ExactClock;
  static readonly TaskEnds = DatedEnds;

  /** Rounds as the protocol does, so that a policy decides alike in and out of this process. */
  readonly round = toSixDecimals;
  private readonly kernel: Kernel;

  constructor({ kernel }: Hardware) {
    this.kernel = kernel;
  }

  newMailbox(controller: Controller): Mailbox {
    return new InstantMailbox(this.kernel, controller);
  }

  sleepBetween(wakeDate: number, date: number, listener: ListenerId): void {
    if (this.kernel.now === wakeDate) this.kernel.at(date, listener, 0);
    else this.kernel.sleep(date - wakeDate, listener, 0);
  }

  /** A timer may fire early by less than the precision, which must not part items of one date. */
  wakeDateFor(date: number): number {
    return Math.max(this.kernel.now, date);
  }

  startDelay(seconds: number, _: boolean, listener: ListenerId, token: number): Activity {
    return this.kernel.sleep(seconds, listener, token);
  }
}

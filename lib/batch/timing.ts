/**
 * A timing profile decides all that differs between simulators which play the same jobs: how dates
 * are rounded, how ties are ordered, and how long control messages take.
 */

import type { Activity, ClockClass, Kernel, ListenerId } from "../kernel/mod.ts";
import type { Energy, TaskEndsClass, TaskMachine } from "../models/mod.ts";
import type { Controller, Mailbox, Stoppable } from "./control/mailbox.ts";
import type { Resources, Rounding } from "./messages.ts";

/** The simulated hosts and links, and the kernel that runs them. */
export interface Hardware {
  readonly kernel: Kernel;
  readonly resources: Resources;
  readonly tasks: TaskMachine;
  readonly energy: Energy | undefined;
}

/** A class of `Timing`, with the clock and the dating of tasks that its hardware must have. */
export interface TimingProfile {
  readonly Clock: ClockClass;
  readonly TaskEnds: TaskEndsClass;
  new (hardware: Hardware): Timing;
}

/** The choices of a timing profile, for one simulation. */
export interface Timing {
  /** How dates and energies are rounded for a scheduler that runs in this process. */
  readonly round: Rounding;
  /** Whether the first request waits for the submitters' greetings, and the last for a message. */
  readonly lingers?: boolean;
  /** Whether the ranks of a trace end without a message to the job's first host. */
  readonly endsRanksSilently?: boolean;
  newMailbox(controller: Controller): Mailbox;
  /** Throws if a compute host has no route on which to report the end of a job. */
  checkControlRoutes?(): void;

  /** Puts a submitter that last woke up at `wakeDate` to sleep until its next item's `date`. */
  sleepBetween(wakeDate: number, date: number, listener: ListenerId): void;
  /** The date that a submitter takes for the present, once it has slept until `date`. */
  wakeDateFor(date: number): number;

  /** Starts a step in which a job only waits. */
  startDelay(seconds: number, isFirstStep: boolean, listener: ListenerId, token: number): Activity;
  /** Gives a job's new parallel task its place among the events that will tie with its end. */
  orderTask?(task: Activity, isFirstStep: boolean): void;
  /** Gives a job's new walltime timer its place among the events that will tie with it. */
  orderWalltime?(timer: Activity, isFirstStep: boolean): void;
  /** Takes over the task of a job that has reached its walltime. Without it, the task stops. */
  leaveRunning?(task: Activity): Stoppable;
}

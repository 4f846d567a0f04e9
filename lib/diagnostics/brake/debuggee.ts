/** What a run offers to a debugger, as the global `prony`. */

import type { Views } from "../../base/mod.ts";

/** A run that stands between two events. */
export interface Stop {
  /** In words, such as "before event 5, at 0.25 s". */
  readonly position: string;
  /** If it is the brake that holds it. */
  readonly brakeFile: string | undefined;
}

export interface Debuggee {
  readonly views: Views;
  stop(): Stop | undefined;
  /** The brake's file while the brake is on, even in an event that a debugger has let through. */
  brakeFile(): string | undefined;
  /**
   * Lets `count` more events start, and stops before the next: at the brake if that is on, else at
   * a `debugger` statement, which does nothing once the debugger has gone.
   */
  runEvents(count: number): void;
  /** Takes back `runEvents`. */
  forgetStop(): void;
  /** Unless it `releases`, the file stays for the other runs that it holds. */
  leaveBrake(releases: boolean): void;
}

import type { DebugLog } from "../base/debug_log.ts";
import type { Warn } from "../base/errors.ts";

/** What a command may ask of the real process that it runs in. */
export interface Diagnostics {
  readonly debugLog: DebugLog;
  /** Writes a warning on stderr. */
  readonly warn: Warn;
  /** Expands an output path's pattern, creates its folders, and claims it against other runs. */
  claimOutput(pattern: string): string;
  /** Begins to watch a simulation, whose state `describe` gives in one line. */
  watch(describe: () => string): Watch;
}

/** A running simulation's contact with the brake and with signals. */
export interface Watch {
  /** Its one element is not zero while a signal waits for `answerSignals`. */
  readonly attention: Int32Array;
  /** Waits for as long as the brake file exists, answering signals meanwhile. */
  holdAtBrake(): Promise<void>;
  /** Prints the state if it was asked for, and throws a `StopError` if the run must stop. */
  answerSignals(): Promise<void>;
  end(): void;
}

/** What the process does about signals, with the signal library or without. */

import { PronyError } from "../../base/mod.ts";

/** The numbers are the same on Linux and macOS. `../native/signals.c` has the same words. */
export const STOP_SIGNALS = [
  { number: 1, name: "SIGHUP", cause: "terminal closed" },
  { number: 2, name: "SIGINT", cause: "interrupted" },
  { number: 15, name: "SIGTERM", cause: "asked to end" },
  { number: 24, name: "SIGXCPU", cause: "CPU time limit reached" },
] as const;

export type StopSignal = typeof STOP_SIGNALS[number];

export interface Requests {
  /** Once set, it stays. */
  readonly stop: StopSignal | undefined;
  readonly wantsState: boolean;
}

export interface Signals {
  /** Why there is no signal library, if there is none. */
  readonly whyNoLibrary: string | undefined;
  /** Its one element is not zero while there are requests to take. */
  readonly attention: Int32Array;
  /** Where fatal signals are reported. With no folder they are left alone. */
  setCrashFolder(folder: string | undefined): void;
  /** Reports draw on these bytes, which must outlive them. A crash file replaces `leftovers`. */
  setRecording(bytes: Uint8Array<ArrayBuffer>, leftovers: readonly string[]): void;
  /** Reports whenever the recording shows no event for that long. */
  startWatchdog(seconds: number): void;
  /** Until this call, an exit is taken for a failure of the runtime. */
  expectExit(): void;
  /** Undoes `setRecording`, `expectExit` and `deferStops`. */
  forgetRun(): void;
  /** From now on a stop signal is a request. Until then it ends the process at once. */
  deferStops(): void;
  /** Lets handlers run that need the event loop, until the returned function is called. */
  listen(): () => void;
  /** Gives such handlers their turn. */
  yieldToHandlers(): Promise<void> | undefined;
  takeRequests(): Requests;
  /** From now on INT calls `handler`, and stops nothing. */
  onInterrupt(handler: () => void): void;
  /** Writes on stderr, but drops the text sooner than wait long on a full pipe. */
  say(text: string): void;
  /** Ends the process by the signal, so that a shell or Slurm sees the cause. */
  raise(signal: StopSignal): void;
}

export function describeStop({ name, cause }: StopSignal): string {
  return `stopped by ${name} (${cause})`;
}

/** Unwinds a run that a signal stops, so that its outputs are closed on the way. */
export class StopError extends PronyError {
  override readonly name = "StopError";
  readonly exitStatus: number;

  constructor(signal: StopSignal, label: string, state: string) {
    super(`${label} ${describeStop(signal)}: ${state}`);
    this.exitStatus = 128 + signal.number;
  }
}

/**
 * Deno takes these signals over at the first listener, or by itself within a second, and its USR1
 * opens an unprotected inspector. It does so only once, so handlers set after this call stay.
 */
export function preemptDenoHandlers(): void {
  Deno.addSignalListener("SIGUSR1", () => {});
}

import type { DebugLog, Warn } from "../base/mod.ts";
import type { Brake } from "./brake/brake.ts";
import type { Debuggee } from "./brake/debuggee.ts";
import type { FlightRecorder } from "./recorder/recorder.ts";

/** What a solver has done so far. */
export interface SolverWork {
  /** The calls that had anything to do. */
  readonly solveCount: number;
  /** How often they looked at a flow, a computation or a task, and how often they set its rate. */
  readonly touchCount: number;
  readonly levelChangeCount: number;
}

/** Told when a simulation begins and ends. */
export interface Meter {
  beginSimulation(): void;
  endSimulation(eventCount: number, solvers: readonly SolverWork[]): void;
}

/** What a command may ask of the real process that it runs in. */
export interface Diagnostics {
  /** Set under `--stats`. */
  stats?: Meter;
  /** Whether the run may get a debugger. */
  readonly wantsDebugger: boolean;
  readonly debugLog: DebugLog;
  /** Writes a warning on stderr. */
  readonly warn: Warn;
  /** Expands an output path's pattern, creates its folders, and claims it against other runs. */
  claimOutput(pattern: string): string;
  /** Speeds up the memory of a compiled core, once it is large. */
  readonly adviseHugePages: (memory: ArrayBuffer) => void;
  /** From now on SIGINT calls `handler`, and stops nothing. */
  onInterrupt(handler: () => void): void;
  /** Names the files that the run reads, for crash reports. The command line's are known already. */
  noteInputs(paths: readonly string[]): void;
  /** From now on, what is thrown where nothing catches it goes to `handler`, and is no crash. */
  onStrayError(handler: (error: unknown) => void): void;
  /** Begins to watch a simulation, whose state `describe` gives in one line. */
  watch(describe: () => string, recorder: FlightRecorder): Watch;
}

/** A running simulation's contact with the brake and with signals. */
export interface Watch {
  /** Its one element is not zero while a signal waits for `answerSignals`. */
  readonly attention: Int32Array;
  /** Absent unless the run has a brake or may get a debugger. */
  readonly pausing: Pausing | undefined;
  /** Prints the state if it was asked for, and throws a `StopError` if the run must stop. */
  answerSignals(): Promise<void>;
  /** Tells `prony ps` the share of the work that is done, or NaN. */
  noteProgress(share: number): void;
  end(): void;
}

/** Where a run is to pause, and the means to. */
export interface Pausing {
  readonly brake: Brake | undefined;
  readonly brakesAtStart: boolean;
  /** The simulated date and the number of the event before which to brake, or infinity. */
  readonly brakeDate: number;
  readonly brakeEvent: number;
  /** Waits while the brake file exists, and answers signals. `where` describes a brake point. */
  hold(where?: string): Promise<void>;
  /** Writes a brake line. */
  say(line: string): void;
  /** Shows the run to any debugger that attaches. */
  offer(debuggee: Debuggee): void;
}

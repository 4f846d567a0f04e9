/**
 * Simulated time and the order of events, and the driver that takes any simulation to its end.
 *
 * @module
 */

export { type Activity, indexOf } from "./activity.ts";
export { Alarm } from "./alarm.ts";
export {
  Clock,
  type ClockClass,
  Entry,
  type EventQueue,
  type Model,
  type Timers,
} from "./clock.ts";
export { drive, driveSync } from "./driver.ts";
export { ExactClock } from "./exact_clock.ts";
export { describeFailure, type Failure } from "./failure.ts";
export { FIGURES_OPTION, readSanitizerOptions } from "./flags.ts";
export { Kernel, type Listener, type ListenerId } from "./kernel.ts";
export { awaitBeforeRun } from "./outside_wait.ts";
export { type Progressing, ProgressLine } from "./progress.ts";
export {
  flowKernel,
  Outputs,
  type Prepared,
  type Run,
  RUN_TYPES,
  type RunOptions,
  sanitizerOf,
  type Surroundings,
} from "./run.ts";

/**
 * Findings about the simulated world, such as deadlocks and misused locks, and their one report
 * format.
 *
 * @module
 */

export { deadlockFinding, type Waiter } from "./deadlock.ts";
export { type FindingName, readSuppressed } from "./findings.ts";
export { LockChecks } from "./locks.ts";
export { type Finding, formatFinding, type Moment, SanitizerError, type Site } from "./report.ts";
export { Sanitizer } from "./sanitizer.ts";
export { type CapturedStack, captureStack, type Frames, userFrames } from "./stack.ts";

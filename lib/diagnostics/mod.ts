/**
 * The real process round a simulation: its label, debug file, brake, signals, flight recorder and
 * crash files. Importing it installs nothing.
 *
 * @module
 */

export type { Debuggee, Stop } from "./brake/debuggee.ts";
export { FORMAT_VERSION, memoryLimitAdvice } from "./crash/crash_report.ts";
export type { Diagnostics, Meter, Pausing, SolverWork, Watch } from "./diagnostics.ts";
export { configureDiagnostics, DIAGNOSTICS_OPTIONS } from "./flags.ts";
export { identify, type Identity, RANK_VARIABLES } from "./identity.ts";
export { OutputTakenError } from "./output_claims.ts";
export {
  ANSWER,
  BRAKE_FILE,
  decodeNotes,
  Gauge,
  gaugesOf,
  readArea,
  RUN_STATES,
  type RunState,
  SIGNATURE,
  SIGNATURE_START,
} from "./recorder/format.ts";
export { FlightRecorder, MIRROR_SLACK_BYTES, type RecordingMemory } from "./recorder/recorder.ts";
export type { RunDescription } from "./recorder/session.ts";
export { formatNumber, lastEvents, MOST_EVENTS, rerunCommand } from "./recorder/words.ts";
export {
  ADDRESS_SUFFIX,
  bootId,
  isAlive,
  processKey,
  readSystemFile,
  RECORDING_SUFFIX,
  type RunFile,
  runFile,
  runFilesIn,
  runFolders,
} from "./run_folder.ts";
export { readDiagnosticsSettings } from "./settings.ts";
export { StopError } from "./signals/signals.ts";
export { INTERNAL_ERROR_STATUS, ProcessDiagnostics, startDiagnostics } from "./start.ts";
export { writeStderr, writeText } from "./writing.ts";

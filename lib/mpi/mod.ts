/**
 * MPI applications: traces, collective algorithms, checks, timelines and the critical path.
 *
 * @module
 */

export {
  Action,
  ActionKind,
  ACTIONS,
  type ActionSource,
  ANY_SOURCE,
  ANY_TAG,
  immediateOf,
  MAX_TAG,
  Naming,
  NO_RANK,
} from "./action.ts";
export {
  collectiveMismatch,
  describeMessage,
  differenceInCalls,
  type Misuse,
  requestLeak,
  requestReuse,
  unreceivedMessage,
} from "./checks/misuse.ts";
export { describeTransfer } from "./checks/sites.ts";
export { divide, type Wish } from "./collectives/communicators.ts";
export type { CollectiveChoice } from "./collectives/plan.ts";
export { Application } from "./engine/application.ts";
export type { LiveProgram } from "./engine/setup.ts";
export type { Watcher } from "./engine/watchers.ts";
export {
  addParts,
  type Explanation,
  noParts,
  PARTS,
  type Parts,
  type PathStep,
} from "./explain/explanation.ts";
export { DEFAULT_BYTES, explainRoute, type RouteResult } from "./explain/one_message.ts";
export { readReplayOptions, REPLAY_OPTIONS } from "./flags.ts";
export { Group } from "./group.ts";
export type { Protocol } from "./protocol.ts";
export { manifestOf } from "./recording/folder.ts";
export { MANIFEST_NAME, recordingFiles } from "./recording/format.ts";
export { RecordingWriter } from "./recording/writer.ts";
export {
  prepareReplay,
  type RankResult,
  REPLAY_TYPES,
  type ReplayOptions,
  type ReplayResult,
} from "./replay.ts";
export { type MpiSettings, readMpiSettings, readTaskSettings } from "./settings.ts";
export { openTimeline, Timeline } from "./timeline/timelines.ts";
export { readAssumptions } from "./trace/assumptions.ts";
export { Census } from "./trace/census.ts";
export { TRACE_OPTIONS } from "./trace/flags.ts";
export { openTrace } from "./trace/open.ts";
export { MAX_RANKS } from "./trace/text.ts";
export {
  type RealRun,
  type Trace,
  TRACE_TYPES,
  type TraceHints,
  type TraceOptions,
} from "./trace/trace.ts";

/**
 * The hot path of a simulation: events, the max-min solver, flows, MPI's matching and ranks, and the
 * plain lines of a trace. It is written in the TypeScript that AssemblyScript also compiles, so the
 * same source runs as WebAssembly in the binary, and as it is from a checkout or under a debugger.
 *
 * A host calls what `exports/` declares, and is called back as `hosts.ts` declares. The classes that
 * this file exports are the plain build's, for code that needs the same logic outside a simulation.
 *
 * @module
 */

export { LAST_DATE_SECONDS } from "./core.ts";
export { ActivityState, Handle } from "./events/activity.ts";
export type * from "./hosts.ts";
export { type CoreInstance, fastestCore, PLAIN_CORE } from "./instance.ts";
export * from "./mpi/action.ts";
export type { Application as CoreApplication } from "./mpi/application.ts";
export { ENVELOPE_BYTES } from "./mpi/point_to_point.ts";
export { RankActivity, Stage as RankStage } from "./mpi/rank.ts";
export { RUN_WOKEN_RANKS } from "./mpi/rank_scheduler.ts";
export { ANY_SIZE, RequestFlag } from "./mpi/request.ts";
export { Feature, Overhead, Recorded } from "./mpi/setup.ts";
export { StepKind } from "./mpi/steps.ts";
export type { FlowMachine as CoreMachine } from "./network/flow_machine.ts";
export type { FlowModel } from "./network/network_model.ts";
export { CROSS_TRAFFIC_WEIGHT, Paths } from "./network/paths.ts";
export { RecordRing, RingLayout } from "./record_ring.ts";
export { SimulationCore } from "./simulation_core.ts";
export { MaxMin } from "./solver/max_min.ts";
export { Character, Cursor } from "./trace/cursor.ts";
export { countPosts, type PlainLines, SITE_LIMIT } from "./trace/plain_lines.ts";

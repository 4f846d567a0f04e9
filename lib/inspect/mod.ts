/**
 * Other processes and their remains: it lists runs, reads their stacks, attaches to them and groups
 * their crash reports.
 *
 * @module
 */

export { isCrashFile } from "./crashes/files.ts";
export { crashGroupsAsJson, formatCrashGroups } from "./crashes/format.ts";
export { type CrashGroup, type CrashGroups, groupCrashes } from "./crashes/groups.ts";
export { compressHosts, compressRanks, sortHosts } from "./crashes/host_list.ts";
export { debug } from "./debugger/terminal.ts";
export { listAllRuns, type ListedRun } from "./listing.ts";
export { debugProgram, findProgram, type LiveProgram } from "./programs.ts";
export { RECORDING_SUFFIX } from "./recording.ts";
export { findRun, leftRecordings, type LiveRun } from "./runs.ts";
export { callSlurm, SlurmRefusal } from "./slurm.ts";
export { sampleStack } from "./stack.ts";
export { formatThreads, formatTree } from "./stacks/format.ts";
export { sampleHost, sampleProcesses } from "./stacks/host.ts";
export { encodeShare, sampleJob } from "./stacks/job.ts";
export type { ProcessStacks } from "./stacks/stacks.ts";
export { mergeStacks, type StackNode, type StackTree } from "./stacks/tree.ts";

/**
 * Other processes and their remains: it lists runs, reads their stacks, attaches to them and groups
 * their crash reports.
 *
 * @module
 */

export { isCrashFile } from "./crashes/files.ts";
export { crashGroupsAsJson, formatCrashGroups } from "./crashes/format.ts";
export { groupCrashes } from "./crashes/groups.ts";
export { compressHosts, sortHosts } from "./crashes/host_list.ts";
export { debug } from "./debugger/terminal.ts";
export { RECORDING_SUFFIX } from "./recording.ts";
export { findRun, leftRecordings, listRuns, type LiveRun } from "./runs.ts";
export { sampleStack } from "./stack.ts";

/**
 * Job scheduling: workloads and site logs, the controller, schedulers, and the result files.
 *
 * @module
 */

export { describeDemand } from "./allocation/fit.ts";
export { BATSIM_VERSION } from "./batsim4/results/schedule_table.ts";
export { withConfig, writeConfig } from "./batsim5/config_file.ts";
export { executionContext } from "./batsim5/execution_context.ts";
export { BATSIM_5_OPTIONS, readBatsim5Options, withBatsim5Flags } from "./batsim5/flags.ts";
export { isBatsim5Command } from "./batsim5/invocation.ts";
export { BATSIM_5_VERSION } from "./batsim5/totals.ts";
export { nameHosts } from "./control/wording.ts";
export { isTask, placementFault } from "./execution/placement.ts";
export { Site } from "./execution/work.ts";
export { BATCH_OPTIONS, readBatchOptions, VERBOSITIES } from "./flags.ts";
export { accountOf, type CountedRows } from "./logs/account.ts";
export { convertLog } from "./logs/convert.ts";
export { LOG_OPTIONS, readLogOptions } from "./logs/flags.ts";
export { LOG_TYPES, type LogOptions, withHostUnit } from "./logs/model.ts";
export { isSacctDump, readSiteLog } from "./logs/read.ts";
export type { BatchObserver } from "./observer.ts";
export { BATCH_TYPES, type BatchOptions, isGiven } from "./options.ts";
export type { WaitComparison } from "./output/log_figures.ts";
export { Results } from "./output/results.ts";
export type { Summary } from "./output/tally.ts";
export { assignRoles } from "./resources.ts";
export { loadBatch, prepareBatch } from "./run.ts";
export {
  chooseScheduler,
  DEFAULT_ENDPOINT,
  fixedEndpoint,
  openPlayback,
  schedulerSettings,
} from "./schedulers/choice.ts";
export { BUILT_IN_NAMES, loadScheduler } from "./schedulers/load.ts";
export { noScheduler } from "./schedulers/no_scheduler.ts";
export type { PendingState, ReasonWatcher } from "./schedulers/slurm/reasons.ts";
export type { Scenario, World } from "./setup.ts";
export { BatchSimulation } from "./simulation.ts";
export {
  type Configuration,
  configurationOf,
  confSourceOf,
  readConfSource,
} from "./site/conf/read.ts";
export { UNMODELLED_KEYS, UNUSED } from "./site/conf/unmodelled.ts";
export { describeMachine } from "./site/description.ts";
export { manifestText, SITE_FILES, SiteFolder } from "./site/folder.ts";
export { readSubmitLine, type SubmitOptions, writeSubmitLine } from "./site/jobs/submit_line.ts";
export type { Multifactor, Parameters } from "./site/parameters.ts";
export { RecordedSite } from "./site/recorded_site.ts";
export { DAY, itemsOf, readGpus, TRES } from "./site/values.ts";
export { type Obstacle, type Stay, type Wait, WaitWatcher } from "./wait_watcher.ts";
export { readWorkflow } from "./workload/dax.ts";
export { readExternalEvents } from "./workload/events.ts";
export type { JobSpec, Workload } from "./workload/model.ts";
export { leavesOf } from "./workload/profiles.ts";
export { readWorkload } from "./workload/read.ts";

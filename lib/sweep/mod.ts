/**
 * Campaigns of many runs, on this machine's cores or on Slurm, in a folder that can be resumed.
 *
 * @module
 */

export type { SweepOptions, SweepRun } from "./api.ts";
export { OK } from "./model.ts";
export { readSlurmMode, readSlurmOptions, SLURM_OPTIONS } from "./slurm/flags.ts";
export { executeTask } from "./slurm/task.ts";
export { type Supervisor, watchSignals } from "./supervisor.ts";
export { sweep } from "./sweep.ts";

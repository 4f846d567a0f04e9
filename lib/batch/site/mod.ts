/**
 * Slurm sites: their folders, and the changes that an operator may try. A run that has none never
 * loads it.
 *
 * @module
 */

export { plainSite } from "./plain.ts";
export { readJobs } from "./read.ts";

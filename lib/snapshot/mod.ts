/**
 * Saves a Slurm site as a folder, by Slurm's own commands and without its people's names.
 *
 * @module
 */

export { SNAPSHOT_TYPES, takeSnapshot } from "./snapshot.ts";

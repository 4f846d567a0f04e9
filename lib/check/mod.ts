/**
 * Finds the faults of input files without running a study on them.
 *
 * @module
 */

export type { CheckedFile } from "./api.ts";
export { check, CHECK_TYPES } from "./check.ts";

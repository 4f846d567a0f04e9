/**
 * The `async` actors and MPI ranks that users write, resumed one at a time in simulated time.
 *
 * @module
 */

export type { SimulationResult } from "./api.ts";
export { explore } from "./exploration.ts";
export { PROGRAM_OPTIONS, readProgramOptions } from "./flags.ts";
export { prepareProgram, SIMULATION_TYPES } from "./program_run.ts";

/**
 * Turns result files into one HTML page that opens offline.
 *
 * @module
 */

export { intervalOf, resolutionOf } from "./interval.ts";
export { makeReport } from "./report.ts";
export { areBatsimFigures, correctedFigures } from "./stored_figures.ts";
export { writeCrashPage, writeStackPage } from "./trees.ts";

/**
 * Measures a site's network with a ping-pong, fits a model to the times, and writes it as a platform.
 *
 * @module
 */

export type { CalibrateResult } from "./api.ts";
export { calibrate, CALIBRATE_TYPES } from "./calibrate.ts";
export { formatMeasurements } from "./measurements.ts";
export { runPingPong } from "./ping_pong.ts";

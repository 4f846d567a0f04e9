/**
 * Turns SimGrid's XML into hosts, links and routes, which are computed on demand.
 *
 * @module
 */

export { PlatformBuilder } from "./builder.ts";
export { MAX_HOSTS } from "./hosts.ts";
export type { CableKind } from "./links.ts";
export { loadPlatform } from "./load.ts";
export { placeRanks, readHostfile } from "./placement.ts";
export {
  type HostKind,
  initialSpeedOf,
  type Platform,
  type Setting,
  topSpeedOf,
  type VaryingPlatform,
} from "./platform.ts";
export type { Profile, Quantity, Variation } from "./profile.ts";
export { NoRouteError, Route } from "./route.ts";
export { readConfLines, type SlurmSetting } from "./slurm_lines.ts";
export { readTopology, type Switch } from "./topology.ts";

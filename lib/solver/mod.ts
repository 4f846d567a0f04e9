/**
 * Shares capacities among variables. It knows no host or link.
 *
 * @module
 */

export { Consumer, FairBottleneck, Resource } from "./fair_bottleneck/fair_bottleneck.ts";
export { MaxMin } from "./max_min/max_min.ts";
export { type Usage, Variables } from "./max_min/variables.ts";

/**
 * Shares capacities among variables. It knows no host or link.
 *
 * @module
 */

export { Consumer, FairBottleneck, Resource } from "./fair_bottleneck/fair_bottleneck.ts";

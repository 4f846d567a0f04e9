/** The parameters that turn a route and a size into a flow. */

/** A factor that depends on a message's size. Boundaries ascend. */
export interface FactorTable {
  readonly boundariesBytes: readonly number[];
  readonly factors: readonly number[];
}

export interface NetworkModel {
  readonly latencyFactors: FactorTable;
  readonly bandwidthFactors: FactorTable;
  /** Each link adds this over its bandwidth to a flow's penalty. */
  readonly weightS: number;
  /** The TCP window. 0 lifts it. */
  readonly tcpGammaBytes: number;
  /** Whether a flow also loads the way back, with its acknowledgements. */
  readonly crossTraffic: boolean;
}

/** The same factor for every size. */
export function constantFactor(factor: number): FactorTable {
  return { boundariesBytes: [-Infinity], factors: [factor] };
}

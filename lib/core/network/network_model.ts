import { grown, int, newReals, Reals } from "../memory.ts";

/** A factor that depends on a message's size. */
export class Factors {
  /** A boundary in bytes and then its factor, by rising boundary. */
  private rows: Reals = newReals(0);

  add(boundaryBytes: number, factor: number): void {
    const end: int = this.rows.length;
    this.rows = grown(this.rows, end + 2);
    this.rows[end] = boundaryBytes;
    this.rows[end + 1] = factor;
  }

  /** The factor of the largest boundary strictly below the size, or 1 if there is none. */
  of(sizeBytes: number): number {
    const rows = this.rows;
    for (let row = rows.length - 2; row >= 0; row -= 2) {
      if (rows[row]! < sizeBytes) return rows[row + 1]!;
    }
    return 1;
  }
}

/** The parameters that turn a route and a size into a flow. */
export class FlowModel {
  readonly latencyFactors: Factors = new Factors();
  readonly bandwidthFactors: Factors = new Factors();

  /**
   * @param weightS Each link adds this over its bandwidth to a flow's penalty.
   * @param tcpGammaBytes The TCP window. 0 lifts it.
   * @param crossTraffic Whether a flow also loads the way back, with its acknowledgements.
   */
  constructor(
    readonly weightS: number,
    readonly tcpGammaBytes: number,
    readonly crossTraffic: boolean,
  ) {}
}

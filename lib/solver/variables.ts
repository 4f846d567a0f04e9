import { grown } from "../base/arrays.ts";

/** No constraint, or no variable. */
export const NONE = -1;

/** In `elementCounts`: the variable stands for a bundle of others. */
export const BUNDLE = -1;

/** The table of max-min variables. A variable's level is its rate times its penalty. */
export class Variables {
  /** 0 until the variable is started. A bundled variable's is out of date: see its bundle's. */
  levels: Float64Array = new Float64Array(64);
  boundLevels: Float64Array = new Float64Array(64);
  penalties: Float64Array = new Float64Array(64);
  /** The full constraint that holds the variable back, or `NONE` when it is at its bound. */
  bottlenecks: Int32Array = new Int32Array(64);
  /** In a free row, the next free row. */
  firstElements: Int32Array = new Int32Array(64);
  elementCounts: Int32Array = new Int32Array(64);
  isBundled: Uint8Array = new Uint8Array(64);

  #rowCount = 0;
  #firstFree = NONE;

  /** A new row. The columns may be replaced by larger ones. */
  allocate(): number {
    let variable = this.#firstFree;
    if (variable !== NONE) this.#firstFree = this.firstElements[variable]!;
    else if ((variable = this.#rowCount++) === this.levels.length) this.#grow(2 * variable);
    this.bottlenecks[variable] = NONE;
    return variable;
  }

  release(variable: number): void {
    this.levels[variable] = 0;
    this.firstElements[variable] = this.#firstFree;
    this.#firstFree = variable;
  }

  #grow(length: number): void {
    this.levels = grown(this.levels, length);
    this.boundLevels = grown(this.boundLevels, length);
    this.penalties = grown(this.penalties, length);
    this.bottlenecks = grown(this.bottlenecks, length);
    this.firstElements = grown(this.firstElements, length);
    this.elementCounts = grown(this.elementCounts, length);
    this.isBundled = grown(this.isBundled, length);
  }
}

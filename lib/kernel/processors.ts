import { InputError } from "../base/errors.ts";
import type { Platform } from "../platform/platform.ts";
import type { MaxMin, Usage } from "../solver/max_min.ts";

/** What a computation asks of the solver: a share of a host, and one core at most. */
export class Processors implements Usage {
  /** By host. Pages never touched cost no memory. */
  readonly constraints: Int32Array;
  readonly weights: Float64Array;
  first = 0;
  readonly count = 1;
  readonly penalty = 1;
  bound = Infinity;

  readonly #platform: Platform;
  readonly #solver: MaxMin;
  /** By host: flops per second of one core, or 0 before its first use. */
  readonly #speeds: Float64Array;

  constructor(platform: Platform, solver: MaxMin) {
    this.#platform = platform;
    this.#solver = solver;
    this.constraints = new Int32Array(platform.hostCount);
    this.weights = new Float64Array(platform.hostCount);
    this.#speeds = new Float64Array(platform.hostCount);
  }

  /** Sets the fields for a computation on `host`. */
  select(host: number): void {
    if (this.#speeds[host] === 0) this.#addHost(host);
    this.first = host;
    this.bound = this.#speeds[host]!;
  }

  #addHost(host: number): void {
    const { speeds, initialPstate, cores, place } = this.#platform.hostKind(host);
    const speed = speeds[initialPstate]!;
    if (speed === 0) {
      const name = this.#platform.hostName(host);
      throw new InputError(
        `Cannot compute on host "${name}": its speed is 0, give it another speed or pstate`,
        place,
      );
    }
    this.#speeds[host] = speed;
    this.weights[host] = 1;
    this.constraints[host] = this.#solver.addConstraint(speed * cores);
  }
}

import { InputError } from "../../base/mod.ts";
import type { Platform } from "../../platform/mod.ts";
import type { MaxMin, Usage } from "../../solver/mod.ts";

/** What a computation asks of the solver: a share of a host, and one core at most. */
export class Processors {
  readonly #platform: Platform;
  readonly #solver: MaxMin;
  /** By host, and 0 until it is needed. Pages never touched cost no memory. */
  readonly #speeds: Float64Array;
  readonly #constraints: Int32Array;
  readonly #usage = {
    constraints: new Int32Array(1),
    weights: Float64Array.of(1),
    count: 1,
    penalty: 1,
    bound: Infinity,
  };

  constructor(platform: Platform, solver: MaxMin) {
    this.#platform = platform;
    this.#solver = solver;
    this.#speeds = new Float64Array(platform.hostCount);
    this.#constraints = new Int32Array(platform.hostCount);
  }

  /** Flops per second of one core. */
  speedOf(host: number): number {
    return this.#speeds[host] || this.#readSpeed(host);
  }

  /** Whether the solver has a computation on the host. */
  isShared(host: number): boolean {
    const constraint = this.#constraints[host]!;
    return constraint !== 0 && this.#solver.isInUse(constraint);
  }

  /** It holds until the next call. */
  usageOf(host: number): Usage {
    const usage = this.#usage, speed = usage.bound = this.speedOf(host);
    usage.constraints[0] = this.#constraints[host] ||= this.#solver.addConstraint(
      speed * this.#platform.hostKind(host).cores,
    );
    return usage;
  }

  #readSpeed(host: number): number {
    const { speeds, initialPstate, place } = this.#platform.hostKind(host);
    const speed = this.#speeds[host] = speeds[initialPstate]!;
    if (speed !== 0) return speed;
    const name = this.#platform.hostName(host);
    throw new InputError(
      `Cannot compute on host "${name}": its speed is 0, give it another speed or pstate`,
      place,
    );
  }
}

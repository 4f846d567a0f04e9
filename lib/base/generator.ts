const WARM_UP_DRAWS = 15;

/** The "small fast chaotic" generator, with 128 bits of state. A seed's sequence never changes. */
export class Generator {
  readonly #state: Uint32Array;

  /**
   * @param seed A whole number below 2^53.
   * @param stream Gives one seed several unrelated sequences.
   */
  constructor(seed: number, stream = 0) {
    this.#state = Uint32Array.of(stream, seed, seed / 2 ** 32, 1);
    for (let draw = 0; draw < WARM_UP_DRAWS; draw++) this.#nextBits();
  }

  /** A random number from 0 up to, but not including, 1. */
  fraction(): number {
    return ((this.#nextBits() >>> 5) * 2 ** 26 + (this.#nextBits() >>> 6)) / 2 ** 53;
  }

  /** A random integer from 0 up to, but not including, `count`. */
  below(count: number): number {
    return Math.floor(this.fraction() * count);
  }

  #nextBits(): number {
    const state = this.#state, second = state[1]!, third = state[2]!;
    const bits = (state[0]! + second + state[3]!++) >>> 0;
    state[0] = second ^ second >>> 9;
    state[1] = third + (third << 3);
    state[2] = (third << 21 | third >>> 11) + bits;
    return bits;
  }
}

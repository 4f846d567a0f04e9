/** The last bits of Batsim's arithmetic on times. */

const NUMBER = new Float64Array(1);
const WORDS = new Uint32Array(NUMBER.buffer);

/** The 11 bits of the exponent of a number that is not negative, on a little-endian machine. */
export function exponentBitsOf(value: number): number {
  NUMBER[0] = value;
  return WORDS[1]! >>> 20;
}

/** The least number that has these bits as its exponent. */
export function leastWithExponent(bits: number): number {
  return bits === 0 ? 0 : 2 ** (bits - 1023);
}

/**
 * The sleep of a submitter from one date to a later one. Batsim subtracts them as `long double`,
 * which has 11 more bits on x86, so the difference is rounded twice.
 */
export function submitterSleep(from: number, to: number): number {
  const seconds = to - from, error = to - seconds - from;
  if (error === 0) return seconds;
  const coarsener = 1.5 * leastWithExponent(exponentBitsOf(seconds)) / 2048;
  return seconds + (error + coarsener - coarsener);
}

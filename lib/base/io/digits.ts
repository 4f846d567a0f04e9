/** Writes whole numbers as bytes, four digits at a time and with next to no branch. */

const GROUP = 10_000;
const FOUR_ZEROS = 0x30303030;

/** Writes a safe integer from 0 up, and returns where it ends. It may spoil the next 3 bytes. */
export function putWhole(view: DataView, start: number, value: number): number {
  if (value < GROUP) return putFirstGroup(view, start, value);
  let high = Math.floor(value / GROUP);
  if (high * GROUP > value) high--; // The quotient was rounded up.
  const at = high < GROUP ? putFirstGroup(view, start, high) : putWhole(view, start, high);
  view.setInt32(at, digitsOf(value - high * GROUP) | FOUR_ZEROS, true);
  return at + 4;
}

/** Writes a number under 10,000 without its leading zeros. */
function putFirstGroup(view: DataView, start: number, value: number): number {
  const digits = digitsOf(value), marked = digits | 1 << 24;
  const zeroBits = 31 - Math.clz32(marked & -marked) & 24;
  view.setInt32(start, (digits | FOUR_ZEROS) >> zeroBits, true);
  return start + 4 - (zeroBits >> 3);
}

/** The four digits of a number under 10,000, one in each byte and the first in the lowest. */
function digitsOf(value: number): number {
  // In this range, these products and shifts divide by 100, and both pairs at once by 10.
  const whole = value | 0, hundreds = whole * 5243 >> 19;
  const pairs = hundreds | whole - 100 * hundreds << 16, tens = pairs * 103 >> 10 & 0xf000f;
  return tens | pairs - 10 * tens << 8;
}

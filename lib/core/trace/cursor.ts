import { Bytes, int, wrappedProduct } from "../memory.ts";

export const enum Character {
  Tab = 9,
  Newline = 10,
  Return = 13,
  Space = 32,
  Hash = 35,
  Plus = 43,
  Minus = 45,
  Point = 46,
  Zero = 48,
  Nine = 57,
  UpperE = 69,
  LowerE = 101,
  LowerI = 105,
}

/** Four bytes of text, as a little-endian number. */
export const enum Letters {
  Send = 0x646e6573,
  Recv = 0x76636572,
  Comp = 0x706d6f63,
  /** `ute` and a space. */
  Ute = 0x20657475,
  Busy = 0x79737562,
  Wait = 0x74696177,
  /** The end of `waitall`. */
  Tall = 0x6c6c6174,
}

/** Nine digits stay within 32 bits. */
const WHOLE_DIGITS: int = 9;
/** Integers of this many digits are exact as doubles, and so are powers of ten up to this one. */
const EXACT_DIGITS: int = 15;
const EXACT_POWER: number = 22;

/** Reads numbers from a text whose every line ends in a newline. */
export class Cursor {
  at: int = 0;

  constructor(public bytes: Bytes) {}

  /** Steps over a character if it comes next. */
  skip(character: int): boolean {
    if (this.bytes.getUint8(this.at) !== character) return false;
    this.at++;
    return true;
  }

  /** Reads from one to nine digits. Anything else gives -1. */
  whole(): int {
    const bytes = this.bytes, start = this.at;
    let at = start, value = 0, digit = digitAt(bytes, at);
    for (; digit < 10; digit = digitAt(bytes, ++at)) value = wrappedProduct(10, value) + digit;
    this.at = at;
    return at === start || at - start > WHOLE_DIGITS ? -1 : value;
  }

  /** Reads a number such as `1.5e6`, correctly rounded. It gives NaN if that takes a full parser. */
  decimal(): number {
    const start = this.at;
    let mantissa = this.digitsAfter(0), digitCount = this.at - start, power: number = 0;
    if (this.skip(Character.Point)) {
      const point = this.at;
      mantissa = this.digitsAfter(mantissa);
      digitCount += this.at - point;
      power = point - this.at;
    }
    if (this.skip(Character.LowerE) || this.skip(Character.UpperE)) power += this.exponent();
    if (digitCount === 0 || digitCount > EXACT_DIGITS || !(Math.abs(power) <= EXACT_POWER)) {
      return NaN;
    }
    let scale: number = 1;
    for (let left = Math.abs(power); left > 0; left--) scale *= 10;
    // One operation on two exact numbers, so the result is correctly rounded.
    return power < 0 ? mantissa / scale : mantissa * scale;
  }

  private exponent(): number {
    const isNegative = !this.skip(Character.Plus) && this.skip(Character.Minus);
    const size = this.whole();
    return size < 0 ? NaN : isNegative ? -size : size;
  }

  /** Appends the digits that come next to a number. */
  private digitsAfter(value: number): number {
    const bytes = this.bytes;
    let at = this.at, digit = digitAt(bytes, at);
    for (; digit < 10; digit = digitAt(bytes, ++at)) value = 10 * value + digit;
    this.at = at;
    return value;
  }
}

/** The value of a digit, or 10 and more for any other byte. */
function digitAt(bytes: Bytes, at: int): int {
  return bytes.getUint8(at) ^ Character.Zero;
}

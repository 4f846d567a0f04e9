/** Walks through the lines of an SWF file. It works on bytes, since logs have millions of numbers. */

import { DECIMAL } from "../../base/mod.ts";

export const FIELD_COUNT = 18;

const LINE_FEED = 10, RETURN = 13, SPACE = 32, MINUS = 45, POINT = 46, ZERO = 48, SEMICOLON = 59;
/** So many digits make a whole number that a double holds exactly. */
const EXACT_DIGITS = 15;

export class SwfLines {
  /** Of the present line, from 1. */
  line = 0;
  /** Its text after the semicolon, if it is a comment. */
  comment: string | undefined;
  /** How many fields it has, up to `FIELD_COUNT`. */
  fieldCount = 0;
  /** By the format's own numbers, which start at 1. NaN for what is no number. */
  readonly fields = new Float64Array(FIELD_COUNT + 1);
  readonly #decoder = new TextDecoder();
  #at = 0;

  constructor(private readonly bytes: Uint8Array) {}

  /** Moves to the next line, and says whether there was one. */
  next(): boolean {
    const { bytes, fields } = this, { length } = bytes;
    let at = this.#at, count = 0, commentStart = -1;
    if (at >= length) return false;
    // Files that were joined have a byte order mark in the middle too.
    if (bytes[at] === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf) at += 3;
    while (at < length && count < FIELD_COUNT) {
      const byte = bytes[at]!;
      if (byte === LINE_FEED || byte === RETURN) break;
      if (byte <= SPACE) at++;
      else if (byte === SEMICOLON) {
        if (count === 0) commentStart = at + 1;
        break;
      } else {
        const start = at;
        if (byte === MINUS) at++;
        const firstDigit = at;
        let value = 0, digit = 0;
        for (; at < length && (digit = bytes[at]! - ZERO) >= 0 && digit <= 9; at++) {
          value = 10 * value + digit;
        }
        if (at === firstDigit || (at < length && bytes[at]! > SPACE)) {
          while (at < length && bytes[at]! > SPACE) at++;
          fields[++count] = this.#decimal(start, at);
        } else fields[++count] = byte === MINUS ? 0 - value : value;
      }
    }
    while (at < length && bytes[at] !== LINE_FEED && bytes[at] !== RETURN) at++;
    this.comment = commentStart < 0 ? undefined : this.#text(commentStart, at);
    this.#at = bytes[at] === RETURN && bytes[at + 1] === LINE_FEED ? at + 2 : at + 1;
    this.fieldCount = count;
    this.line++;
    return true;
  }

  #decimal(start: number, end: number): number {
    const { bytes } = this, isNegative = bytes[start] === MINUS;
    let digits = 0, scale = 0, at = isNegative ? start + 1 : start;
    for (; at < end; at++) {
      const digit = bytes[at]! - ZERO;
      if (digit >= 0 && digit <= 9) {
        digits = 10 * digits + digit;
        scale *= 10;
      } else if (bytes[at] === POINT && scale === 0) scale = 1;
      else break;
    }
    if (at === end && scale > 1 && end - start <= EXACT_DIGITS) {
      return (isNegative ? 0 - digits : digits) / scale;
    }
    const text = this.#text(start, end);
    return DECIMAL.test(text) ? Number(text) : NaN;
  }

  #text(start: number, end: number): string {
    return this.#decoder.decode(this.bytes.subarray(start, end));
  }
}

import { grown, InputError, numberIn, type OnFault, type Place } from "../../base/mod.ts";
import { ActionKind } from "../action.ts";
import { missingRankMessage } from "./merged.ts";
import {
  CHILD_NODES,
  FIRST_FREE_NAME,
  NAME_AT_NODE,
  SPLIT,
  unknownActionMessage,
} from "./names.ts";
import { Character, isBlank, isDigit, quote, type TraceText, wordAt } from "./text.ts";
import type { Windows } from "./windows.ts";

/** Integers of this many digits are exact as doubles, and so are these powers of ten. */
const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

function endsWord(byte: number): boolean {
  return byte === Character.Newline || isBlank(byte);
}

/** Turns a line into a name and numbers. It works on bytes and allocates nothing. */
export class Tokenizer {
  rank = 0;
  line = 0;
  /** The position of the action's name in `NAMES`. */
  name = 0;
  argumentCount = 0;
  values = new Float64Array(16);
  /** By rank, the line of the last `comm_split` that was passed over. */
  readonly splitLines = new Map<number, number>();
  readonly #text: TraceText;
  readonly #isNumbered: boolean;
  #lastFault: InputError | undefined = undefined;

  constructor(text: TraceText) {
    this.#text = text;
    this.#isNumbered = text.isNumbered;
  }

  get place(): Place {
    return { file: this.#text.pathOf(this.rank), line: this.line };
  }

  fault(causeAndFix: string): InputError {
    return this.#lastFault = new InputError(causeAndFix, this.place);
  }

  /** Like `read`, but a faulty line goes to `onFault`, and is skipped if that returns. */
  readPastFaults(windows: Windows, stream: number, rank: number, onFault: OnFault): boolean {
    for (;;) {
      try {
        return this.read(windows, stream, rank);
      } catch (error) {
        if (this.#lastFault === undefined || error !== this.#lastFault) throw error;
        onFault(this.#lastFault);
        windows.skipLine(stream, windows.position[stream]!);
      }
    }
  }

  /** Reads the next line of `rank` that is an action, from its stream. False if there is none. */
  read(windows: Windows, stream: number, rank: number): boolean {
    // Local, since only then does V8 fold them: a module's constants are loaded at each use.
    const tab = 9, newline = 10, carriageReturn = 13, space = 32, hash = 35, zero = 48;
    const childNodes = CHILD_NODES;
    this.rank = rank;
    for (;;) {
      const start = windows.findLine(stream);
      if (start < 0) return false;
      const bytes = windows.bytes;
      let at = start;
      let byte = bytes[at]!;
      let first = 0;
      for (; (byte - zero) >>> 0 < 10; byte = bytes[++at]!) first = first * 10 + (byte - zero);
      if (this.#isNumbered) {
        this.line = first;
      } else {
        this.line = windows.line[stream]!;
        if (first !== rank || at === start || byte !== space) this.#checkRank(bytes, start, at);
      }
      while (byte === space || byte === tab) byte = bytes[++at]!;

      const nameStart = at;
      let node = 1;
      for (; byte >> 6 === 1; byte = bytes[++at]!) node = childNodes[(node << 6) + byte - 64]!;
      const name = this.name = NAME_AT_NODE[node]!;
      if (name < 0 || (byte !== space && byte !== newline && !isBlank(byte))) {
        throw this.fault(unknownActionMessage(wordAt(bytes, nameStart)));
      }
      if (name >= FIRST_FREE_NAME) {
        if (name === SPLIT) this.splitLines.set(rank, this.line);
        windows.skipLine(stream, at);
        continue;
      }

      let values = this.values;
      let count = 0;
      while (byte !== newline) {
        byte = bytes[++at]!;
        if (byte <= hash) {
          if (byte === hash) break;
          if (byte === newline || byte === space || byte === tab) continue;
          if (byte === carriageReturn) continue;
        }
        if (count === values.length) values = this.values = grown(values, 2 * count);
        const numberStart = at;
        let value = 0;
        for (; (byte - zero) >>> 0 < 10; byte = bytes[++at]!) {
          value = Math.imul(value, 10) + byte - zero | 0;
        }
        // Nine digits stay within 32 bits. Any other number is read again.
        if ((byte === space || byte === newline || isBlank(byte)) && at - numberStart <= 9) {
          values[count++] = value;
        } else {
          at = this.#readDecimal(bytes, numberStart, count++);
          byte = bytes[at]!;
        }
      }
      this.argumentCount = count;
      if (byte === newline) windows.position[stream] = at + 1;
      else windows.skipLine(stream, at);
      return true;
    }
  }

  /** Stores any number as argument `index`, and returns where it ends. */
  #readDecimal(bytes: Uint8Array, start: number, index: number): number {
    const sign = bytes[start] === Character.Minus ? -1 : 1;
    let at = sign < 0 ? start + 1 : start;
    let mantissa = 0;
    let digits = 0;
    let power = 0;
    for (; isDigit(bytes[at]!); digits++) {
      mantissa = mantissa * 10 + (bytes[at++]! - Character.Zero);
    }
    if (bytes[at] === Character.Point) {
      for (at++; isDigit(bytes[at]!); digits++, power--) {
        mantissa = mantissa * 10 + (bytes[at++]! - Character.Zero);
      }
    }
    if (bytes[at] === Character.LowerE || bytes[at] === Character.UpperE) {
      const mark = bytes[at + 1];
      const first = mark === Character.Minus || mark === Character.Plus ? at + 2 : at + 1;
      if (isDigit(bytes[first]!)) {
        let exponent = 0;
        for (at = first; isDigit(bytes[at]!); at++) {
          exponent = exponent * 10 + (bytes[at]! - Character.Zero);
        }
        power += mark === Character.Minus ? -exponent : exponent;
      }
    }
    const isExact = digits > 0 && digits <= EXACT_DIGITS && Math.abs(power) < POWERS_OF_TEN.length;
    if (isExact && endsWord(bytes[at]!)) {
      // One operation on two exact numbers, so the result is correctly rounded.
      const scale = POWERS_OF_TEN[Math.abs(power)]!;
      this.values[index] = sign * (power < 0 ? mantissa / scale : mantissa * scale);
      return at;
    }
    // Of the argument of `init`, only its presence matters.
    this.values[index] = this.name === ActionKind.Init ? 0 : this.#parse(wordAt(bytes, start));
    while (!endsWord(bytes[at]!)) at++;
    return at;
  }

  #parse(word: string): number {
    const value = numberIn(word);
    if (!Number.isNaN(value)) return value;
    const fix = /\d,\d/.test(word)
      ? "write a decimal point, not a comma, and no separator of thousands"
      : "write one like 1500, 0.25 or 2e4, with no unit";
    throw this.fault(`${quote(word)} is not a finite number: ${fix}`);
  }

  #checkRank(bytes: Uint8Array, start: number, digitsEnd: number): void {
    if (digitsEnd === start || !endsWord(bytes[digitsEnd]!)) {
      throw this.fault(missingRankMessage(bytes, start));
    }
    const rank = Number(wordAt(bytes, start));
    if (rank === this.rank) return;
    throw this.fault(
      `This line is rank ${rank}'s, but the list gives the file to rank ${this.rank}: ` +
        "list the files in the order of their ranks (2 before 10), one rank in each",
    );
  }
}

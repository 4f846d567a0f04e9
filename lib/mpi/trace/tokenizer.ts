import { grown, InputError, numberIn, type OnFault, type Place } from "../../base/mod.ts";
import { Cursor } from "../../core/mod.ts";
import { ActionKind } from "../action.ts";
import { missingRankMessage } from "./merged.ts";
import {
  CHILD_NODES,
  FIRST_FREE_NAME,
  NAME_AT_NODE,
  SPLIT,
  unknownActionMessage,
} from "./names.ts";
import { Character, isBlank, quote, type TraceText, wordAt } from "./text.ts";
import type { Windows } from "./windows.ts";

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
  readonly #cursor = new Cursor(new DataView(new ArrayBuffer(0)));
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
          at = this.#readDecimal(windows, numberStart, count++);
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
  #readDecimal({ bytes, words }: Windows, start: number, index: number): number {
    const cursor = this.#cursor;
    cursor.bytes = words;
    cursor.at = start;
    const value = cursor.skip(Character.Minus) ? -cursor.decimal() : cursor.decimal();
    if (!Number.isNaN(value) && endsWord(bytes[cursor.at]!)) {
      this.values[index] = value;
      return cursor.at;
    }
    let at = start;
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

import { InputError } from "../../base/mod.ts";
import { Character, isBlank, isDigit, quote, wordAt } from "../trace/text.ts";
import type { Windows } from "../trace/windows.ts";

const OPENING_BRACE = 123;

/** The line of a recording that is being read, word by word. */
export class Line {
  /** Its number in the rank's file. */
  number = 0;
  #rank = 0;
  #at = 0;

  constructor(
    private readonly windows: Windows,
    private readonly pathOf: (rank: number) => string,
  ) {}

  /** Goes to the rank's next line, past the two that are JSON. False at the end. */
  advance(rank: number): boolean {
    const windows = this.windows;
    for (let at; (at = windows.findLine(rank)) >= 0;) {
      // A line with a fault is left behind all the same.
      windows.skipLine(rank, at);
      if (windows.bytes[at] === OPENING_BRACE) continue;
      this.number = windows.line[rank]!;
      this.#rank = rank;
      this.#at = at;
      return true;
    }
    return false;
  }

  get isOver(): boolean {
    const bytes = this.windows.bytes;
    while (isBlank(bytes[this.#at]!)) this.#at++;
    return bytes[this.#at] === Character.Newline;
  }

  /** Empty at the end of the line. */
  word(): string {
    const bytes = this.windows.bytes;
    let word = "";
    if (this.isOver) return word;
    for (; !this.#endsWord(this.#at); this.#at++) word += String.fromCharCode(bytes[this.#at]!);
    return word;
  }

  amount(role: string): number {
    const value = this.#number(role);
    if (value >= 0) return value;
    throw this.fault(`The ${role} cannot be ${value}`);
  }

  whole(role: string, least = 0, most = Number.MAX_SAFE_INTEGER): number {
    const value = this.#number(role);
    if (Number.isInteger(value) && value >= least && value <= most) return value;
    throw this.fault(`The ${role} cannot be ${value}`);
  }

  /** All the numbers that are left. */
  rest(): number[] {
    const values = [];
    while (!this.isOver) values.push(this.#number("next word"));
    return values;
  }

  /** All the text that is left. */
  text(): string {
    const bytes = this.windows.bytes, start = this.#at;
    this.#at = bytes.indexOf(Character.Newline, start);
    return new TextDecoder().decode(bytes.subarray(start, this.#at)).trim();
  }

  expectEnd(): void {
    if (!this.isOver) throw this.fault(`The line goes on with ${quote(this.text())}`);
  }

  fault(cause: string): InputError {
    return new InputError(`${cause}: the recording is damaged, record again`, {
      file: this.pathOf(this.#rank),
      line: this.number,
    });
  }

  #number(role: string): number {
    if (this.isOver) throw this.fault(`The line ends before the ${role}`);
    const bytes = this.windows.bytes, start = this.#at;
    let value = 0, at = start;
    for (; isDigit(bytes[at]!); at++) value = 10 * value + (bytes[at]! - Character.Zero);
    if (this.#endsWord(at) && value <= Number.MAX_SAFE_INTEGER) this.#at = at;
    else value = Number(this.word());
    if (Number.isFinite(value)) return value;
    throw this.fault(`The ${role} cannot be ${quote(wordAt(bytes, start))}`);
  }

  #endsWord(at: number): boolean {
    const byte = this.windows.bytes[at]!;
    return byte === Character.Newline || isBlank(byte);
  }
}

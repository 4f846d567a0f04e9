import { type Action, ActionKind } from "../action.ts";
import { DATATYPE_BYTES } from "./arguments.ts";
import { Character } from "./text.ts";
import type { Windows } from "./windows.ts";

/** Four bytes of text, as a little-endian number. */
const enum Letters {
  Send = 0x646e6573,
  Recv = 0x76636572,
  Comp = 0x706d6f63,
  /** `ute` and a space. */
  Ute = 0x20657475,
  LowerI = 0x69,
}

const enum Ahead {
  Bytes = 320,
  CacheLineBytes = 64,
}

const enum Limit {
  /** Nine digits stay within 32 bits. */
  Digits = 9,
  /** Of `compute 1` and its newline, the shortest that can follow a rank and a space. */
  ShortestRest = 10,
}

/**
 * Reads the lines that make up nearly all of a long trace in one pass, straight into an action:
 * computations and typed messages, of small whole numbers with one space between. It leaves any
 * other line untouched, for the tokenizer and the decoder, which would read these just the same.
 */
export class PlainLines {
  /** Whether a message with four arguments is known to mean what it says, on all ranks. */
  readsMessages = false;
  /** By rank. Each `isend` and `irecv` adds one. */
  readonly postCounts: Int32Array;

  readonly #windows: Windows;
  readonly #rankCount: number;
  readonly #isNumbered: boolean;
  #latestRank = -1;
  /** It keeps the compiler from dropping the loads of `#lookAhead`. */
  #unused = 0;

  constructor(windows: Windows, rankCount: number, isNumbered: boolean) {
    this.postCounts = new Int32Array(rankCount);
    this.#windows = windows;
    this.#rankCount = rankCount;
    this.#isNumbered = isNumbered;
  }

  /** Returns whether it has read the rank's next line. If not, `action` may still be overwritten. */
  read(rank: number, action: Action): boolean {
    const windows = this.#windows, { bytes, words, position } = windows;
    const start = position[rank]!, end = windows.linesEnd[rank]!;
    if (start >= end) return false;
    if (rank !== this.#latestRank) this.#lookAhead(rank, start, end);
    let at = start, first = 0, digit = 0;
    for (; (digit = bytes[at]! - Character.Zero) >>> 0 < 10; at++) {
      first = Math.imul(first, 10) + digit | 0;
    }
    if (digit !== Character.Space - Character.Zero || at - start - 1 >>> 0 >= Limit.Digits) {
      return false;
    }
    if (end - ++at < Limit.ShortestRest || (first !== rank && !this.#isNumbered)) return false;

    const isImmediate = bytes[at] === Letters.LowerI;
    const letters = words.getInt32(isImmediate ? ++at : at, true);
    let kind = ActionKind.Compute, argumentCount = 4;
    if (letters === Letters.Send) kind = isImmediate ? ActionKind.Isend : ActionKind.Send;
    else if (letters === Letters.Recv) kind = isImmediate ? ActionKind.Irecv : ActionKind.Recv;
    else if (letters !== Letters.Comp || isImmediate) return false;
    at += 4;
    if (kind === ActionKind.Compute) {
      if (words.getInt32(at, true) !== Letters.Ute) return false;
      at += 3;
      argumentCount = 1;
    } else if (!this.readsMessages) return false;

    let peer = 0, tag = 0, count = 0, last = 0;
    for (digit = bytes[at]! - Character.Zero; argumentCount > 0; argumentCount--) {
      if (digit !== Character.Space - Character.Zero) return false;
      const before = at++;
      peer = tag, tag = count, count = last, last = 0;
      for (; (digit = bytes[at]! - Character.Zero) >>> 0 < 10; at++) {
        last = Math.imul(last, 10) + digit | 0;
      }
      if (at - before - 2 >>> 0 >= Limit.Digits) return false;
    }
    if (digit === Character.Return - Character.Zero) digit = bytes[++at]! - Character.Zero;
    if (digit !== Character.Newline - Character.Zero) return false;

    if (kind === ActionKind.Compute) action.amount = last;
    else if (peer < this.#rankCount && last < DATATYPE_BYTES.length) {
      action.source = action.destination = peer;
      action.tag = tag;
      action.sendCount = action.receiveCount = count;
      action.sendElementBytes = action.receiveElementBytes = DATATYPE_BYTES[last]!;
      if (isImmediate) this.postCounts[rank]!++;
    } else return false;
    const line = ++windows.line[rank]!;
    action.kind = kind;
    action.line = this.#isNumbered ? first : line;
    position[rank] = at + 1;
    return true;
  }

  /** Ranks take turns, so the processor cannot guess what is read next. Loads in a row overlap. */
  #lookAhead(rank: number, start: number, end: number): void {
    const { bytes } = this.#windows, stop = Math.min(end, start + Ahead.Bytes);
    this.#latestRank = rank;
    let sum = 0;
    for (let at = start; at < stop; at += Ahead.CacheLineBytes) sum += bytes[at]!;
    this.#unused = sum;
  }
}

import { InputError } from "../../base/mod.ts";
import { PLAIN_CORE } from "../../core/mod.ts";
import {
  Character,
  isBlank,
  isDigit,
  LONE_RETURN_MESSAGE,
  MAX_LINE_BYTES,
  type ReadRank,
} from "./text.ts";
import { WindowMemory } from "./window_memory.ts";

/**
 * A window of whole lines on each of several streams, all in one array. Every line in a window ends
 * in a newline, so that parsers need no other bound.
 */
export class Windows {
  /** The windows side by side, then room for one line that is longer than its window. */
  bytes!: Uint8Array;
  /** The same bytes. */
  words!: DataView;
  /** Where each stream's next line starts. Whoever reads a line moves this past it. */
  readonly position: Int32Array;
  /** The number of the line last found in each stream. */
  readonly line: Float64Array;
  /** Where each window's last whole line ends. */
  readonly linesEnd: Int32Array;
  /** The bytes read after the window's last whole line. */
  readonly #restStart: Int32Array;
  readonly #restEnd: Int32Array;
  /** Where each window starts, and last where they all end. */
  readonly #start: Int32Array;
  readonly #memory: WindowMemory;
  readonly #read: ReadRank;
  readonly #pathOf: (stream: number) => string;

  constructor(
    sizesBytes: readonly number[],
    read: ReadRank,
    pathOf: (stream: number) => string,
    memory: WindowMemory = new WindowMemory(PLAIN_CORE, sizesBytes.length, false),
  ) {
    const count = sizesBytes.length;
    this.#start = new Int32Array(count + 1);
    sizesBytes.forEach((size, stream) => this.#start[stream + 1] = this.#start[stream]! + size);
    this.#memory = memory;
    this.#resize(this.#start[count]!);
    this.position = memory.position;
    this.line = memory.line;
    this.linesEnd = memory.linesEnd;
    this.#restStart = new Int32Array(count);
    this.#restEnd = new Int32Array(count);
    this.#read = read;
    this.#pathOf = pathOf;
  }

  /**
   * Where the first word of the stream's next line is, skipping blank lines and comments; -1 at the
   * end. Read the line before asking for one of another stream.
   */
  findLine(stream: number): number {
    const at = this.position[stream]!;
    if (at < this.linesEnd[stream]! && isDigit(this.bytes[at]!)) {
      this.line[stream]!++;
      return at;
    }
    return this.#findLineSlowly(stream);
  }

  /** The bytes of a stream that are in memory and not yet parsed. */
  unreadBytes(stream: number): number {
    return this.linesEnd[stream]! - this.position[stream]! +
      this.#restEnd[stream]! - this.#restStart[stream]!;
  }

  /** Leaves the rest of the line that `at` is in unread. */
  skipLine(stream: number, at: number): void {
    const bytes = this.bytes;
    for (; bytes[at] !== Character.Newline; at++) {
      if (bytes[at] === Character.Return && bytes[at + 1]! > Character.Space) {
        // A comment would swallow the whole file.
        throw this.#fault(stream, 0, LONE_RETURN_MESSAGE);
      }
    }
    this.position[stream] = at + 1;
  }

  #findLineSlowly(stream: number): number {
    while (this.position[stream]! < this.linesEnd[stream]! || this.#refill(stream)) {
      const bytes = this.bytes;
      let at = this.position[stream]!;
      this.line[stream]!++;
      // A byte order mark, which `cat` of several files also leaves in the middle of one.
      if (bytes[at] === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf) at += 3;
      while (isBlank(bytes[at]!)) at++;
      if (bytes[at] !== Character.Newline && bytes[at] !== Character.Hash) return at;
      this.skipLine(stream, at);
    }
    return -1;
  }

  #refill(stream: number): boolean {
    const bytes = this.bytes;
    const start = this.#start[stream]!;
    const limit = this.#start[stream + 1]!;
    bytes.copyWithin(start, this.#restStart[stream]!, this.#restEnd[stream]!);
    let end = start + this.#restEnd[stream]! - this.#restStart[stream]!;
    let linesEnd = start + bytes.subarray(start, end).lastIndexOf(Character.Newline) + 1;
    while (linesEnd === start) {
      if (end === limit) return this.#loadLongLine(stream);
      const count = this.#read(stream, bytes.subarray(end, limit));
      if (count === 0 && end === start) break;
      if (count === 0) bytes[end++] = Character.Newline;
      end += count;
      linesEnd = start + bytes.subarray(start, end).lastIndexOf(Character.Newline) + 1;
    }
    this.position[stream] = start;
    this.linesEnd[stream] = this.#restStart[stream] = linesEnd;
    this.#restEnd[stream] = end;
    return linesEnd > start;
  }

  /** Gathers the line that overflows its window in the shared room, a window's worth at a time. */
  #loadLongLine(stream: number): true {
    const start = this.#start[stream]!;
    const limit = this.#start[stream + 1]!;
    const roomStart = this.#start.at(-1)!;
    let roomEnd = roomStart;
    let count = limit - start;
    for (;;) {
      const newline = this.bytes.subarray(start, start + count).indexOf(Character.Newline);
      const taken = newline < 0 ? count : newline + 1;
      if (roomEnd + taken - roomStart > MAX_LINE_BYTES) {
        const limit = `the limit of ${MAX_LINE_BYTES / 2 ** 20} MiB`;
        throw this.#fault(stream, 1, `This line is longer than ${limit}: is the file text?`);
      }
      if (roomEnd + taken > this.bytes.length) {
        this.#resize(roomStart + 2 * (roomEnd + taken - roomStart));
      }
      this.bytes.copyWithin(roomEnd, start, start + taken);
      roomEnd += taken;
      if (newline >= 0) {
        this.position[stream] = roomStart;
        this.linesEnd[stream] = roomEnd;
        this.#restStart[stream] = start + taken;
        this.#restEnd[stream] = start + count;
        return true;
      }
      count = this.#read(stream, this.bytes.subarray(start, limit));
      if (count === 0) this.bytes[start + count++] = Character.Newline;
    }
  }

  #resize(length: number): void {
    const { buffer, byteOffset } = this.words = this.#memory.resize(length);
    this.bytes = new Uint8Array(buffer, byteOffset, length);
  }

  #fault(stream: number, linesAhead: number, causeAndFix: string): InputError {
    const line = this.line[stream]! + linesAhead;
    return new InputError(causeAndFix, { file: this.#pathOf(stream), line });
  }
}

/** A window on one stream alone. */
export function windowOn(
  read: (into: Uint8Array) => number,
  path: string,
  sizeBytes = 65536,
): Windows {
  return new Windows([sizeBytes], (_, into) => read(into), () => path);
}

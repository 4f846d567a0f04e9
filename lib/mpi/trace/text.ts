/** What the readers of a trace share: its text rank by rank, its limits and its characters. */

import { Character } from "../../core/mod.ts";

export const MAX_RANKS = 2 ** 20;
export const MAX_LINE_BYTES = 4 * 2 ** 20;
export const LONE_RETURN_MESSAGE = "Lines end in a lone carriage return: use LF or CRLF";

export { Character };

export function isBlank(byte: number): boolean {
  return byte === Character.Space || byte === Character.Tab || byte === Character.Return;
}

export function isDigit(byte: number): boolean {
  return byte >= Character.Zero && byte <= Character.Nine;
}

/** The word at `start`, short and escaped, for a message. A newline must follow it somewhere. */
export function quoteWord(bytes: Uint8Array, start: number): string {
  return quote(wordAt(bytes, start));
}

export function quote(text: string): string {
  return JSON.stringify(text.length > 200 ? `${text.slice(0, 200)}...` : text);
}

export function wordAt(bytes: Uint8Array, start: number): string {
  let end = start;
  while (bytes[end] !== Character.Newline && !isBlank(bytes[end]!)) end++;
  return new TextDecoder().decode(bytes.subarray(start, end));
}

/** Puts a rank's next bytes at the start of `into` and says how many: 0 after its last. */
export type ReadRank = (rank: number, into: Uint8Array) => number;

/** A trace as one stream of lines per rank. */
export interface TraceText {
  readonly rankCount: number;
  /** Whether lines start with their number in the user's merged file, in place of their rank. */
  readonly isNumbered: boolean;
  pathOf(rank: number): string;
  sizeBytesOf(rank: number): number;
  /** A new reader, at the start of every rank's stream. */
  startReading(): ReadRank;
  close(): void;
}

/** One rank's share of a memory budget: large enough to be worth a system call. */
export function shareOfBudget(rankCount: number, budgetBytes: number, mostBytes: number): number {
  return Math.max(512, Math.min(mostBytes, Math.floor(budgetBytes / rankCount)));
}

/** Looks for a word in a trace's text, at a small part of the cost of reading its lines. */
export class WordSearch {
  /** A word that the end of one piece cuts is whole in the next. */
  static readonly #OVERLAP = 32;
  readonly #decoder = new TextDecoder();
  #piece: Uint8Array | undefined = undefined;
  /** By word, since a reader gives each rank's text only once. */
  readonly #readers = new Map<RegExp, ReadRank>();

  constructor(private readonly text: TraceText) {}

  /** Ask once at most for each rank and word. */
  finds(rank: number, word: RegExp): boolean {
    if (!this.#readers.has(word)) this.#readers.set(word, this.text.startReading());
    const read = this.#readers.get(word)!, piece = this.#piece ??= new Uint8Array(65536);
    for (let tail = "";;) {
      const count = read(rank, piece);
      if (count === 0) return word.test(`${tail}\n`);
      const letters = tail + this.#decoder.decode(piece.subarray(0, count));
      if (word.test(letters)) return true;
      tail = letters.slice(-WordSearch.#OVERLAP);
    }
  }

  findsAnywhere(word: RegExp): boolean {
    for (let rank = 0; rank < this.text.rankCount; rank++) if (this.finds(rank, word)) return true;
    return false;
  }
}

/** A merged trace: the lines of all ranks in one file, in any interleaving. */

import { InputError, type OnFault, type Place, type Warn } from "../../base/mod.ts";
import { Spool } from "./spool.ts";
import { Character, isBlank, isDigit, MAX_RANKS, quoteWord, type TraceText } from "./text.ts";
import type { Windows } from "./windows.ts";

/** A line number in decimal digits. Counting up in place is far cheaper than formatting. */
class LineCounter {
  readonly digits = new Uint8Array(16).fill(Character.Zero);
  start = 15;
  #value = 0;

  countUpTo(value: number): void {
    const digits = this.digits;
    for (; this.#value < value; this.#value++) {
      let at = 15;
      while (digits[at] === Character.Nine) digits[at--] = Character.Zero;
      digits[at]!++;
      if (at < this.start) this.start = at;
    }
  }
}

export function missingRankMessage(bytes: Uint8Array, start: number): string {
  return `${quoteWord(bytes, start)} is not a rank: a line reads RANK ACTION ARGUMENTS, ` +
    'as in "0 compute 1e6"';
}

/** Sorts the lines of `window` by rank, from the one whose first word is at `firstLine` on. */
export function splitMergedTrace(
  path: string,
  window: Windows,
  firstLine: number,
  askedRanks: number | undefined,
  warn: Warn,
  onFault: OnFault,
): TraceText {
  const spool = new Spool(askedRanks ?? 1);
  let ownRanks: number;
  try {
    ownRanks = spoolLines(path, window, firstLine, askedRanks, spool, onFault);
  } catch (error) {
    spool.close();
    throw error;
  }
  if (ownRanks === 0) {
    const fix = 'give lines such as "0 compute 1e6", or a list of trace files';
    throw new InputError(`The trace is empty: ${fix}`, { file: path });
  }
  const rankCount = askedRanks ?? ownRanks;
  const idle = [];
  for (let rank = 0; rank < rankCount; rank++) if (spool.sizeBytesOf(rank) === 0) idle.push(rank);
  if (idle.length > 0) {
    const who = `${idle.length} of the ${rankCount} ranks, rank ${idle[0]} first`;
    warn(`The trace has no line for ${who}: they end at once`, { file: path });
  }
  return {
    rankCount,
    isNumbered: true,
    pathOf: () => path,
    sizeBytesOf: (rank) => spool.sizeBytesOf(rank),
    startReading: () => spool.startReading(rankCount),
    close: () => spool.close(),
  };
}

/** Returns the highest rank plus one. */
function spoolLines(
  path: string,
  window: Windows,
  firstLine: number,
  askedRanks: number | undefined,
  spool: Spool,
  onFault: OnFault,
): number {
  const counter = new LineCounter();
  const place = (): Place => ({ file: path, line: window.line[0]! });
  let rankCount = 0;
  for (let start = firstLine; start >= 0; start = window.findLine(0)) {
    const bytes = window.bytes;
    let at = start;
    let rank = 0;
    while (isDigit(bytes[at]!)) rank = rank * 10 + (bytes[at++]! - Character.Zero);
    if (at === start || !(isBlank(bytes[at]!) || bytes[at] === Character.Newline)) {
      onFault(new InputError(missingRankMessage(bytes, start), place()));
      window.skipLine(0, start);
      continue;
    }
    if (rank >= rankCount) {
      checkRankFits(rank, askedRanks, place());
      rankCount = rank + 1;
    }
    let end = at;
    while (bytes[end++] !== Character.Newline);
    window.position[0] = end;
    counter.countUpTo(window.line[0]!);
    spool.append(rank, counter.digits, counter.start, counter.digits.length);
    spool.append(rank, bytes, at, end);
  }
  return rankCount;
}

function checkRankFits(rank: number, askedRanks: number | undefined, place: Place): void {
  if (rank >= MAX_RANKS) {
    throw new InputError(`Rank ${rank} is past the limit of ${MAX_RANKS} ranks`, place);
  }
  if (askedRanks !== undefined && rank >= askedRanks) {
    throw new InputError(
      `Rank ${rank} has actions, but the run has only ranks 0 to ${askedRanks - 1}: ` +
        "ask for as many ranks as the trace has",
      place,
    );
  }
}

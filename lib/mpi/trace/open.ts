/** Opens a time-independent MPI trace, in whichever form it comes. */

import {
  InputError,
  oneOf,
  type OnFault,
  type OptionTypes,
  type Place,
  stopAtFault,
  survives,
  TEXTS,
  type Warn,
} from "../../base/mod.ts";
import { streamInput } from "../../base/io/mod.ts";
import { type CoreInstance, PLAIN_CORE, type PlainLines } from "../../core/mod.ts";
import { type Action, type ActionSource, EVERY_REQUEST } from "../action.ts";
import { type Assumptions, readAssumptions } from "./assumptions.ts";
import { Decoder } from "./decoder.ts";
import { type Dialect, DialectJudge, Sign } from "./dialect.ts";
import { type ListOptions, readList, textOfRankFiles } from "./list.ts";
import { Losses } from "./losses.ts";
import { splitMergedTrace } from "./merged.ts";
import { MAX_RANKS, shareOfBudget, type TraceText } from "./text.ts";
import { Tokenizer } from "./tokenizer.ts";
import { WindowMemory } from "./window_memory.ts";
import { windowOn, Windows } from "./windows.ts";

export type { Dialect };

const WINDOWS_BUDGET_BYTES = 8 * 2 ** 20;
const LARGEST_WINDOW_BYTES = 65536;

/** What the user says of a trace, where it cannot say so itself. */
export interface TraceHints {
  /** The trace's spelling. By default it is found from the trace. */
  readonly dialect?: Dialect;
  /** What a recording has lost, as the `KEY:VALUE` of `--assume`. */
  readonly assume?: readonly string[];
}

export const TRACE_TYPES: OptionTypes<TraceHints> = {
  dialect: oneOf(["2018", "current"]),
  assume: TEXTS,
};

export interface TraceOptions extends TraceHints, ListOptions {
  /** By default the trace's own. Only a merged trace can be given more, which then do nothing. */
  readonly rankCount?: number;
  /** The core that will replay it, and so holds its text. */
  readonly instance?: CoreInstance;
  /** Whether it is known to be no list, whatever its first line. */
  readonly isMerged?: boolean;
  readonly warn: Warn;
  /** If it returns, the faulty line is skipped. */
  readonly onFault?: OnFault;
}

export interface Trace extends ActionSource {
  /** Asked for before a line has shown it, this reads ahead until one does. */
  readonly dialect: Dialect;
  /** What the user should know of how the lines so far were taken. */
  readonly notes: readonly string[];
  /** From 0 to 1, by bytes. */
  fractionRead(): number;
}

/** Opens a merged trace or a list of files. A faulty line is reported when it is reached. */
export function openTrace(path: string, options: TraceOptions): Trace {
  if ((options.rankCount ?? 0) > MAX_RANKS) {
    throw new InputError(`Cannot run ${options.rankCount} ranks: the limit is ${MAX_RANKS}`);
  }
  const { dialect, onFault, assume, isMerged, instance } = options,
    assumptions = readAssumptions(assume);
  return new TraceReader(openText(path, options, !isMerged), {
    dialect,
    assumptions,
    onFault,
    instance,
  });
}

function openText(path: string, options: TraceOptions, mayBeList: boolean): TraceText {
  const { rankCount, warn, onFault = stopAtFault } = options;
  return streamInput(path, "trace", (read) => {
    const window = windowOn(read, path);
    const firstLine = window.findLine(0);
    const files = mayBeList ? readList(path, window, firstLine, options, onFault) : [];
    const [first] = files;
    if (!first) return splitMergedTrace(path, window, firstLine, rankCount, warn, onFault);
    // When SimGrid records into one file, it lists that file once for each rank.
    if (files.every((file) => file.path === first.path)) {
      return openText(first.path, options, false);
    }
    if (rankCount !== undefined && rankCount !== files.length) {
      throw new InputError(
        `The list names the files of ${files.length} ranks, but the run has ${rankCount}: ` +
          `ask for ${files.length} ranks`,
        { file: path },
      );
    }
    return textOfRankFiles(files);
  });
}

interface ReaderOptions {
  readonly dialect: Dialect | undefined;
  readonly assumptions: Assumptions;
  readonly onFault: OnFault | undefined;
  readonly instance?: CoreInstance;
  /** Whether it reads ahead for another, and so gives the lines as they are written. */
  readonly isAhead?: boolean;
}

class TraceReader implements Trace {
  readonly rankCount: number;
  readonly #text: TraceText;
  readonly #windows: Windows;
  readonly #memory: WindowMemory;
  readonly #tokens: Tokenizer;
  readonly #judge: DialectJudge;
  readonly #decoder: Decoder;
  readonly #onFault: OnFault | undefined;
  readonly #losses: Losses | undefined;
  #totalBytes = 0;
  #loadedBytes = 0;

  constructor(text: TraceText, options: ReaderOptions) {
    const { dialect, assumptions, onFault, instance = PLAIN_CORE, isAhead } = options;
    const rankCount = this.rankCount = text.rankCount;
    const share = shareOfBudget(rankCount, WINDOWS_BUDGET_BYTES, LARGEST_WINDOW_BYTES);
    const sizesBytes = [];
    for (let rank = 0; rank < rankCount; rank++) {
      const sizeBytes = text.sizeBytesOf(rank);
      this.#totalBytes += sizeBytes;
      // One more byte, for the last newline if the file lacks it.
      sizesBytes.push(Math.min(sizeBytes + 1, share));
    }
    const read = text.startReading();
    this.#text = text;
    this.#memory = new WindowMemory(instance, rankCount, text.isNumbered);
    this.#windows = new Windows(
      sizesBytes,
      (rank, into) => {
        const count = read(rank, into);
        this.#loadedBytes += count;
        return count;
      },
      text.pathOf,
      this.#memory,
    );
    this.#tokens = new Tokenizer(text);
    this.#judge = new DialectJudge(text, dialect, onFault);
    this.#onFault = onFault;
    this.#decoder = new Decoder(this.#tokens, this.#judge, rankCount, assumptions);
    this.#losses = isAhead ? undefined : new Losses({
      text,
      assumptions,
      onFault: onFault ?? stopAtFault,
      postCounts: this.#memory.postCounts,
      splitLines: this.#tokens.splitLines,
      is2018: () => this.#judge.is2018(),
      declaresCommunicators: () => this.#decoder.hasGroups,
      startReading: () =>
        new TraceReader(text, { dialect, assumptions, onFault() {}, isAhead: true }),
    });
  }

  get notes(): readonly string[] {
    return this.#losses?.notes ?? [];
  }

  get dialect(): Dialect {
    const hasShownNoSign = this.#judge.sign === Sign.None && this.fractionRead() === 1;
    return !hasShownNoSign && this.#judge.is2018() ? "2018" : "current";
  }

  plainLinesFor(instance: CoreInstance): PlainLines | undefined {
    return instance === this.#memory.instance ? this.#memory.plainLines : undefined;
  }

  next(rank: number, action: Action): boolean {
    const { instance, plainLines } = this.#memory;
    action.requestCount = EVERY_REQUEST;
    action.spared = undefined;
    if (instance === PLAIN_CORE && plainLines.read(rank, action)) return true;
    const isAction = this.#onFault === undefined
      ? this.#nextOfAnyForm(rank, action)
      : this.#nextPastFaults(rank, action, this.#onFault);
    this.#memory.readsMessages = this.#decoder.takesMessagesAsWritten;
    if (isAction) this.#losses?.restore(rank, action);
    else this.#losses?.checkEnd(rank);
    return isAction;
  }

  placeOf(rank: number, line: number): Place {
    return { file: this.#text.pathOf(rank), line };
  }

  fractionRead(): number {
    let parsedBytes = this.#loadedBytes;
    for (let rank = 0; rank < this.rankCount; rank++) {
      parsedBytes -= this.#windows.unreadBytes(rank);
    }
    return this.#totalBytes === 0 ? 1 : parsedBytes / this.#totalBytes;
  }

  close(): void {
    this.#text.close();
  }

  #nextOfAnyForm(rank: number, action: Action): boolean {
    while (this.#tokens.read(this.#windows, rank, rank)) {
      if (this.#decoder.decode(action)) return true;
    }
    return false;
  }

  #nextPastFaults(rank: number, action: Action, onFault: OnFault): boolean {
    let isAction = false;
    while (!isAction && this.#tokens.readPastFaults(this.#windows, rank, rank, onFault)) {
      survives(() => isAction = this.#decoder.decode(action), onFault);
    }
    return isAction;
  }
}

/** Opens a time-independent MPI trace, in whichever form it comes. */

import { InputError, type OnFault, type Place, stopAtFault, survives } from "../../base/mod.ts";
import { streamInput } from "../../base/io/mod.ts";
import { type CoreInstance, PLAIN_CORE, type PlainLines } from "../../core/mod.ts";
import { type Action, EVERY_REQUEST } from "../action.ts";
import { manifestOf } from "../recording/folder.ts";
import { openRecording } from "../recording/reader.ts";
import { type Assumptions, readAssumptions } from "./assumptions.ts";
import { Decoder } from "./decoder.ts";
import { type Dialect, DialectJudge, Sign } from "./dialect.ts";
import { readList, textOfRankFiles } from "./list.ts";
import { Losses } from "./losses.ts";
import { splitMergedTrace } from "./merged.ts";
import { RankWindows } from "./rank_windows.ts";
import { MAX_RANKS, type TraceText } from "./text.ts";
import { Tokenizer } from "./tokenizer.ts";
import type { Trace, TraceOptions } from "./trace.ts";
import type { WindowMemory } from "./window_memory.ts";
import { windowOn, type Windows } from "./windows.ts";

/** Opens a merged trace, a list of files or a recording. A faulty line is reported when reached. */
export function openTrace(path: string, options: TraceOptions): Trace {
  if ((options.rankCount ?? 0) > MAX_RANKS) {
    throw new InputError(`Cannot run ${options.rankCount} ranks: the limit is ${MAX_RANKS}`);
  }
  const manifest = manifestOf(path);
  if (manifest !== undefined) return openRecording(manifest, options);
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
  readonly #streams: RankWindows;
  readonly #windows: Windows;
  readonly #memory: WindowMemory;
  readonly #tokens: Tokenizer;
  readonly #judge: DialectJudge;
  readonly #decoder: Decoder;
  readonly #onFault: OnFault | undefined;
  readonly #losses: Losses | undefined;

  constructor(text: TraceText, options: ReaderOptions) {
    const { dialect, assumptions, onFault, instance = PLAIN_CORE, isAhead } = options;
    const rankCount = this.rankCount = text.rankCount;
    this.#text = text;
    this.#streams = new RankWindows(text, instance);
    this.#windows = this.#streams.windows;
    this.#memory = this.#streams.memory;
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
    return this.#streams.plainLinesFor(instance);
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
    return this.#streams.fractionRead();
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

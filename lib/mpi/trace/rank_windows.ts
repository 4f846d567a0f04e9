import type { CoreInstance, PlainLines } from "../../core/mod.ts";
import { shareOfBudget, type TraceText } from "./text.ts";
import { WindowMemory } from "./window_memory.ts";
import { Windows } from "./windows.ts";

const BUDGET_BYTES = 8 * 2 ** 20;
const LARGEST_WINDOW_BYTES = 65536;

/** A window on each rank's text, all within one budget, in the memory of the reading core. */
export class RankWindows {
  readonly windows: Windows;
  readonly memory: WindowMemory;
  #totalBytes = 0;
  #loadedBytes = 0;

  constructor(private readonly text: TraceText, instance: CoreInstance) {
    const { rankCount } = text;
    const share = shareOfBudget(rankCount, BUDGET_BYTES, LARGEST_WINDOW_BYTES);
    const sizesBytes = [];
    for (let rank = 0; rank < rankCount; rank++) {
      const sizeBytes = text.sizeBytesOf(rank);
      this.#totalBytes += sizeBytes;
      // One more byte, for the last newline if the file lacks it.
      sizesBytes.push(Math.min(sizeBytes + 1, share));
    }
    const read = text.startReading();
    this.memory = new WindowMemory(instance, rankCount, text.isNumbered);
    this.windows = new Windows(
      sizesBytes,
      (rank, into) => {
        const count = read(rank, into);
        this.#loadedBytes += count;
        return count;
      },
      text.pathOf,
      this.memory,
    );
  }

  plainLinesFor(instance: CoreInstance): PlainLines | undefined {
    return instance === this.memory.instance ? this.memory.plainLines : undefined;
  }

  fractionRead(): number {
    let parsedBytes = this.#loadedBytes;
    for (let rank = 0; rank < this.text.rankCount; rank++) {
      parsedBytes -= this.windows.unreadBytes(rank);
    }
    return this.#totalBytes === 0 ? 1 : parsedBytes / this.#totalBytes;
  }
}

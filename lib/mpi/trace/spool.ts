import { grown, reasonOf, SurroundingsError } from "../../base/mod.ts";
import { type ReadRank, shareOfBudget } from "./text.ts";

const BUDGET_BYTES = 4 * 2 ** 20;
const LARGEST_BLOCK_BYTES = 16384;
const FIRST_BLOCK_BYTES = 128;
/** A block starts with the offset of its rank's next one. */
const LINK_BYTES = 8;

/** One rank's bytes: full blocks in the file, all of one size, then the last block in memory. */
class Chain {
  block = new Uint8Array(FIRST_BLOCK_BYTES);
  blockEnd = LINK_BYTES;
  writtenBlocks = 0;
  firstOffset = 0;
  /** Set aside when the block before was written, so that no block is ever revisited. */
  nextOffset = 0;
}

/**
 * Keeps a stream of bytes per rank, in memory that does not grow with their length. What overflows
 * goes to a temporary file that has no name, so nothing is left behind however the run ends.
 */
export class Spool {
  readonly #chains = new Map<number, Chain>();
  #file: Deno.FsFile | undefined;
  #fileBytes = 0;

  constructor(private readonly expectedRanks: number) {}

  append(rank: number, bytes: Uint8Array, start: number, end: number): void {
    let chain = this.#chains.get(rank);
    if (!chain) this.#chains.set(rank, chain = new Chain());
    while (start < end) {
      if (chain.blockEnd === chain.block.length) this.#makeRoom(chain);
      const block = chain.block;
      let at = chain.blockEnd;
      const stop = Math.min(end, start + block.length - at);
      // Mostly one short line, for which a subarray would cost more than the copy.
      while (start < stop) block[at++] = bytes[start++]!;
      chain.blockEnd = at;
    }
  }

  sizeBytesOf(rank: number): number {
    const chain = this.#chains.get(rank);
    if (!chain) return 0;
    return chain.writtenBlocks * (chain.block.length - LINK_BYTES) + chain.blockEnd - LINK_BYTES;
  }

  /** A new reader, at the start of every stream. Append nothing after this. */
  startReading(rankCount: number): ReadRank {
    const doneBytes = new Float64Array(rankCount);
    const blockOffsets = new Float64Array(rankCount);
    const loaded = new Uint8Array(this.#chains.size > 0 ? LARGEST_BLOCK_BYTES : 0);
    return (rank, into) => {
      const chain = this.#chains.get(rank);
      if (!chain) return 0;
      const done = doneBytes[rank]!;
      const payloadBytes = chain.block.length - LINK_BYTES;
      const writtenBytes = chain.writtenBlocks * payloadBytes;
      let piece: Uint8Array;
      if (done >= writtenBytes) {
        piece = chain.block.subarray(LINK_BYTES + done - writtenBytes, chain.blockEnd);
      } else {
        const block = loaded.subarray(0, chain.block.length);
        this.#transfer(done < payloadBytes ? chain.firstOffset : blockOffsets[rank]!, block, false);
        piece = block.subarray(LINK_BYTES + done % payloadBytes);
        if (piece.length <= into.length) blockOffsets[rank] = linkOf(loaded)[0]!;
      }
      const count = Math.min(piece.length, into.length);
      into.set(piece.subarray(0, count));
      doneBytes[rank] = done + count;
      return count;
    };
  }

  close(): void {
    this.#file?.close();
    this.#file = undefined;
  }

  #makeRoom(chain: Chain): void {
    const size = chain.block.length;
    if (chain.writtenBlocks === 0) {
      const rankCount = Math.max(this.expectedRanks, this.#chains.size);
      if (2 * size <= shareOfBudget(rankCount, BUDGET_BYTES, LARGEST_BLOCK_BYTES)) {
        chain.block = grown(chain.block, 2 * size);
        return;
      }
      chain.firstOffset = chain.nextOffset = this.#fileBytes;
      this.#fileBytes += size;
    }
    const offset = chain.nextOffset;
    linkOf(chain.block)[0] = chain.nextOffset = this.#fileBytes;
    this.#fileBytes += size;
    this.#transfer(offset, chain.block, true);
    chain.writtenBlocks++;
    chain.blockEnd = LINK_BYTES;
  }

  #transfer(offset: number, block: Uint8Array, isWrite: boolean): void {
    try {
      const file = this.#file ??= openNamelessFile();
      file.seekSync(offset, Deno.SeekMode.Start);
      for (let done = 0; done < block.length;) {
        const rest = block.subarray(done);
        const count = isWrite ? file.writeSync(rest) : file.readSync(rest);
        if (!count) throw new Error("it was cut short");
        done += count;
      }
    } catch (error) {
      throw new SurroundingsError(
        `Cannot keep the trace in a temporary file: ${reasonOf(error)}. Set TMPDIR to a folder ` +
          "with room for it, or give a list of plain files, one per rank, which need none",
      );
    }
  }
}

function linkOf(block: Uint8Array): Float64Array {
  return new Float64Array(block.buffer, 0, 1);
}

function openNamelessFile(): Deno.FsFile {
  const path = Deno.makeTempFileSync({ prefix: "prony-trace-" });
  try {
    return Deno.openSync(path, { read: true, write: true });
  } finally {
    Deno.removeSync(path);
  }
}

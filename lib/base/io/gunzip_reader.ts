/**
 * Gunzip, piece by piece and synchronously. `node:zlib` offers only one or the other, so this
 * drives the engine behind its stream, as its own `gunzipSync` does.
 */

interface Engine {
  /** After a write: the room left in the output, then the input bytes not yet used. */
  readonly _writeState: Uint32Array;
  readonly _handle: {
    onerror: (message: string) => void;
    writeSync(
      flush: number,
      input: Uint8Array,
      inputOffset: number,
      inputLength: number,
      output: Uint8Array,
      outputOffset: number,
      outputLength: number,
    ): void;
  };
  close(): void;
}

const NO_FLUSH = 0;
const FINISH = 4;

export class GunzipReader {
  readonly #readPacked: (into: Uint8Array) => number;
  readonly #engine = process.getBuiltinModule("node:zlib").createGunzip() as unknown as Engine;
  readonly #packed = new Uint8Array(16384);
  #start = 0;
  #end = 0;
  #hasReadAll = false;
  #fault: string | undefined;

  constructor(readPacked: (into: Uint8Array) => number) {
    this.#readPacked = readPacked;
    this.#engine._handle.onerror = (message) => this.#fault = message;
  }

  /** Puts the next unpacked bytes at the start of `into` and says how many: 0 at the end. */
  read(into: Uint8Array): number {
    const { _handle: handle, _writeState: left } = this.#engine;
    for (;;) {
      if (this.#start === this.#end && !this.#hasReadAll) {
        this.#start = 0;
        this.#end = this.#readPacked(this.#packed);
        this.#hasReadAll = this.#end === 0;
      }
      const offered = this.#end - this.#start;
      const flush = this.#hasReadAll ? FINISH : NO_FLUSH;
      handle.writeSync(flush, this.#packed, this.#start, offered, into, 0, into.length);
      if (this.#fault !== undefined) throw new Error(this.#fault);
      this.#start = this.#end - left[1]!;
      const count = into.length - left[0]!;
      // Input that is offered and not taken is padding after the last member.
      if (count > 0 || left[1] === offered) return count;
    }
  }

  close(): void {
    this.#engine.close();
  }
}

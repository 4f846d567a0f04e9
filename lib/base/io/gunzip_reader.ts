/** Unpacks gzip piece by piece and synchronously. `node:zlib` offers only one or the other. */

import {
  Z_NO_FLUSH,
  Z_STREAM_END,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateReset,
  ZStream,
} from "pako";

/** zlib's code for the largest window, with a gzip header and checksum. */
const GZIP_WINDOW_BITS = 15 + 16;

export class GunzipReader {
  readonly #stream = new ZStream();
  #isBetweenMembers = false;

  constructor(private readonly readPacked: (into: Uint8Array) => number) {
    this.#stream.input = new Uint8Array(16384);
    zlibInflateInit2(this.#stream, GZIP_WINDOW_BITS);
  }

  /** Puts the next unpacked bytes at the start of `into` and says how many: 0 at the end. */
  read(into: Uint8Array): number {
    const stream = Object.assign(this.#stream, { output: into, next_out: 0 });
    stream.avail_out = into.length;
    while (stream.next_out === 0) {
      if (stream.avail_in === 0) {
        stream.next_in = 0;
        stream.avail_in = this.readPacked(stream.input);
      }
      const hasInput = stream.avail_in > 0;
      if (this.#isBetweenMembers) {
        // A zero after a member starts padding, as on a tape.
        if (!hasInput || stream.input[stream.next_in] === 0) break;
        zlibInflateReset(stream);
      }
      this.#isBetweenMembers = zlibInflate(stream, Z_NO_FLUSH) === Z_STREAM_END;
      if (stream.msg) throw new Error(stream.msg);
      if (!hasInput && stream.next_out === 0) throw new Error("unexpected end of file");
    }
    return stream.next_out;
  }
}

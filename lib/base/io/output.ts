/** Writes large result files quickly: numbers go straight into a byte buffer. */

import { unlessItFails } from "./best_effort.ts";
import {
  formatFixed,
  InputError,
  invariant,
  PronyError,
  reasonOf,
  SurroundingsError,
} from "../mod.ts";

const BUFFER_BYTES = 1 << 16;
const POWERS_OF_TEN = Array.from({ length: 17 }, (_, exponent) => Number(`1e${exponent}`));
/** A sign, 16 digits, a point and 15 decimals. */
const LONGEST_NUMBER_BYTES = 33;
const ZERO = 48, MINUS = 45, POINT = 46, NEWLINE = 10;
/** The two digits of each number under 100, the first in the low byte. */
const DIGIT_PAIRS = new Uint16Array(100).map((_, n) => ZERO + n / 10 | ZERO + n % 10 << 8);

/** What `OutputFile` needs of an open file. */
export type Sink = Pick<Deno.FsFile, "writeSync" | "seekSync" | "truncateSync" | "close">;

/** Creates or empties a file. `kind` names it in messages. */
export function createOutput(path: string, kind: string): OutputFile {
  refuseForeignLink(path);
  return writing(path, kind, () => {
    const file = Deno.openSync(path, { write: true, create: true, truncate: true });
    return new OutputFile(file, path, kind);
  });
}

/** Whether a path names an open descriptor, as `/dev/stdout` and a shell's `>(...)` do. */
export function namesDescriptor(path: string): boolean {
  return /^\/dev\/(std|fd\/)/.test(path);
}

/** Refuses a stranger's link in a shared folder, which could lead to any of this user's files. */
export function refuseForeignLink(path: string): void {
  // If this fails, nothing is there, or the write will say what is wrong.
  const entry = unlessItFails(() => Deno.lstatSync(path));
  if (!entry?.isSymlink || !entry.uid || entry.uid === Deno.uid()) return;
  // In a container or a user namespace, the system's own links have no owner that we know.
  if (namesDescriptor(path)) return;
  throw new InputError(
    "Cannot write through another user's link: remove it, or name another file",
    { file: path },
  );
}

/** The path of a new empty file, which the caller removes. */
export function makeTemporaryFile(kind: string): string {
  try {
    return Deno.makeTempFileSync({ prefix: `prony-${kind.replaceAll(" ", "-")}-` });
  } catch (error) {
    throw new SurroundingsError(
      `Cannot make a temporary file for the ${kind}: ${reasonOf(error)}, set TMPDIR`,
    );
  }
}

/** Does `write`. A full disk or a lack of rights becomes a message about `path`. */
export function writing<Result>(path: string, kind: string, write: () => Result): Result {
  try {
    return write();
  } catch (error) {
    throw error instanceof PronyError ? error : writeFailure(path, kind, error);
  }
}

function writeFailure(path: string, kind: string, error: unknown): SurroundingsError {
  return new SurroundingsError(`${path}: Cannot write the ${kind}: ${reasonOf(error)}`);
}

/** A failed write throws `SurroundingsError` once, and whatever follows it is dropped. */
export class OutputFile {
  readonly path: string;
  readonly #sink: Sink;
  readonly #kind: string;
  readonly #buffer = new Uint8Array(BUFFER_BYTES);
  readonly #view = new DataView(this.#buffer.buffer);
  #length = 0;
  #flushedBytes = 0;
  #hasFailed = false;
  /** Where the last record ends, in what was given and in what is on disk. -1 without records. */
  #recordsEnd = -1;
  #flushedRecordsEnd = 0;

  constructor(sink: Sink, path: string, kind: string) {
    this.#sink = sink;
    this.path = path;
    this.#kind = kind;
  }

  /** How many bytes come before the next one. */
  get position(): number {
    return this.#flushedBytes + this.#length;
  }

  byte(value: number): void {
    this.#reserve(1);
    this.#buffer[this.#length++] = value;
  }

  bytes(values: Uint8Array): void {
    for (let start = 0; start < values.length; start += BUFFER_BYTES) {
      const part = values.subarray(start, start + BUFFER_BYTES);
      this.#reserve(part.length);
      this.#buffer.set(part, this.#length);
      this.#length += part.length;
    }
  }

  /** A few bytes, for which a loop is quicker than a copy. */
  word(values: Uint8Array): void {
    this.#reserve(values.length);
    const buffer = this.#buffer, start = this.#length;
    for (let index = 0; index < values.length; index++) buffer[start + index] = values[index]!;
    this.#length += values.length;
  }

  /** Writes text as UTF-8. */
  text(value: string): void {
    if (value.length <= BUFFER_BYTES) {
      this.#reserve(value.length);
      const buffer = this.#buffer, start = this.#length;
      let allBits = 0;
      for (let index = 0; index < value.length; index++) {
        allBits |= buffer[start + index] = value.charCodeAt(index);
      }
      if (allBits < 128) {
        this.#length += value.length;
        return;
      }
    }
    this.bytes(new TextEncoder().encode(value));
  }

  /** A whole number, in full. */
  integer(value: number): void {
    if (!Number.isSafeInteger(value)) return this.text(BigInt(value).toString());
    this.#reserve(LONGEST_NUMBER_BYTES);
    if (value < 0) this.#buffer[this.#length++] = MINUS;
    this.#length = putWhole(this.#view, this.#length, Math.abs(value));
  }

  /** A finite number with 1 to 15 decimals, as `formatFixed` gives it. */
  fixed(value: number, decimals: number): void {
    const magnitude = Math.abs(value), scale = POWERS_OF_TEN[decimals]!;
    let whole = Math.floor(magnitude);
    const fraction = magnitude - whole;
    let digits = Math.round(fraction * scale);
    // The product may have been rounded onto the tie, so only the exact digits can settle it.
    if (digits - fraction * scale === 0.5) {
      digits = Number(formatFixed(fraction, decimals).replace(".", ""));
    }
    if (digits === scale) {
      whole++;
      digits = 0;
    }
    if (!(whole <= Number.MAX_SAFE_INTEGER)) return this.#huge(value, decimals);
    this.#reserve(LONGEST_NUMBER_BYTES);
    const buffer = this.#buffer;
    let at = this.#length;
    if (value < 0) buffer[at++] = MINUS;
    at = putWhole(this.#view, at, whole);
    buffer[at++] = POINT;
    this.#length = putDigits(this.#view, at, digits, decimals);
  }

  /**
   * Ends a line that is a record. Records under half a buffer reach the disk whole, so neither a
   * kill nor a full disk leaves part of one.
   */
  endRecord(): void {
    this.byte(NEWLINE);
    this.#recordsEnd = this.position;
    if (this.#length >= BUFFER_BYTES / 2) this.flush();
  }

  /** Replaces a byte written earlier. The file must not be a pipe. */
  overwrite(position: number, value: number): void {
    if (position >= this.#flushedBytes) this.#buffer[position - this.#flushedBytes] = value;
    else {
      this.#attempt(() => {
        this.#sink.seekSync(position, Deno.SeekMode.Start);
        this.#sink.writeSync(Uint8Array.of(value));
        this.#sink.seekSync(this.#flushedBytes, Deno.SeekMode.Start);
      });
    }
  }

  flush(): void {
    const length = this.#length;
    this.#flushedBytes += length;
    this.#length = 0;
    this.#attempt(() => {
      for (let written = 0; written < length;) {
        written += this.#sink.writeSync(this.#buffer.subarray(written, length));
      }
      this.#flushedRecordsEnd = Math.max(0, this.#recordsEnd);
    });
  }

  close(): void {
    try {
      this.flush();
    } finally {
      this.#sink.close();
    }
  }

  #attempt(write: () => void): void {
    if (this.#hasFailed) return;
    try {
      write();
    } catch (error) {
      this.#hasFailed = true;
      // Drops the broken record. A pipe or a device cannot take anything back.
      if (this.#recordsEnd >= 0) {
        unlessItFails(() => this.#sink.truncateSync(this.#flushedRecordsEnd));
      }
      throw writeFailure(this.path, this.#kind, error);
    }
  }

  #reserve(count: number): void {
    if (this.#length + count > BUFFER_BYTES) this.flush();
  }

  #huge(value: number, decimals: number): void {
    invariant(Number.isFinite(value), "an output is a finite number");
    this.text(formatFixed(value, decimals));
  }
}

/** Writes a safe integer in as few digits as it takes. Returns where it ends. */
function putWhole(view: DataView, start: number, value: number): number {
  let width = 1;
  for (let limit = 10; value >= limit; limit *= 10) width++;
  return putDigits(view, start, value, width);
}

/** Writes a safe integer in `width` digits, padded with zeros. Returns where it ends. */
function putDigits(view: DataView, start: number, value: number, width: number): number {
  if (width > 9) return putInTwoParts(view, start, value, width);
  let at = start + width, rest = value | 0;
  while (at > start + 1) {
    const hundreds = rest / 100 | 0;
    view.setInt16(at -= 2, DIGIT_PAIRS[rest - 100 * hundreds]!, true);
    rest = hundreds;
  }
  if (at > start) view.setUint8(start, ZERO + rest);
  return start + width;
}

/** For a number that does not fit the processor's integer division. */
function putInTwoParts(view: DataView, start: number, value: number, width: number): number {
  let high = Math.floor(value / 1e9);
  if (high * 1e9 > value) high--; // The quotient was rounded up.
  return putDigits(view, putDigits(view, start, high, width - 9), value - high * 1e9, 9);
}

/** Writes large result files quickly: numbers go straight into a byte buffer. */

import { unlessItFails } from "./best_effort.ts";
import { InputError, invariant, PronyError, reasonOf, SurroundingsError } from "./errors.ts";

const BUFFER_BYTES = 1 << 16;
const POWERS_OF_TEN = Array.from({ length: 17 }, (_, exponent) => Number(`1e${exponent}`));
const ZERO = 48, MINUS = 45, POINT = 46, NEWLINE = 10;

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

/** Such as `/dev/stdout`, or what a shell makes of `>(...)`. */
export function namesDescriptor(path: string): boolean {
  return /^\/dev\/(std|fd\/)/.test(path);
}

/** In a shared folder, a stranger's link could lead to any of this user's files. */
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
  readonly #buffer = new Uint8Array(BUFFER_BYTES);
  #length = 0;
  #flushedBytes = 0;
  #hasFailed = false;
  /** Where the last record ends, in what was given and in what is on disk. -1 without records. */
  #recordsEnd = -1;
  #flushedRecordsEnd = 0;

  constructor(private readonly sink: Sink, readonly path: string, private readonly kind: string) {}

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

  /** As UTF-8. */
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
    if (value < 0) this.byte(MINUS);
    const magnitude = Math.abs(value);
    let width = 1;
    while (magnitude >= POWERS_OF_TEN[width]!) width++;
    this.#digits(magnitude, width);
  }

  /** A finite number with 1 to 15 decimals, rounded as C's `printf` does. */
  fixed(value: number, decimals: number): void {
    invariant(Number.isFinite(value), "an output is a finite number");
    if (value < 0) this.byte(MINUS);
    const magnitude = Math.abs(value), whole = Math.floor(magnitude), fraction = magnitude - whole;
    const scale = POWERS_OF_TEN[decimals]!;
    let digits = Math.round(fraction * scale);
    if (digits - fraction * scale === 0.5) {
      // The product may have been rounded onto the tie. Only a true tie goes to the even digit.
      const isTie = Number.isInteger(fraction * 2 ** (decimals + 1));
      digits = isTie ? digits - digits % 2 : Number(fraction.toFixed(decimals).replace(".", ""));
    }
    this.integer(digits === scale ? whole + 1 : whole);
    this.byte(POINT);
    this.#digits(digits === scale ? 0 : digits, decimals);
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
        this.sink.seekSync(position, Deno.SeekMode.Start);
        this.sink.writeSync(Uint8Array.of(value));
        this.sink.seekSync(this.#flushedBytes, Deno.SeekMode.Start);
      });
    }
  }

  flush(): void {
    const length = this.#length;
    this.#flushedBytes += length;
    this.#length = 0;
    this.#attempt(() => {
      for (let written = 0; written < length;) {
        written += this.sink.writeSync(this.#buffer.subarray(written, length));
      }
      this.#flushedRecordsEnd = Math.max(0, this.#recordsEnd);
    });
  }

  close(): void {
    try {
      this.flush();
    } finally {
      this.sink.close();
    }
  }

  #attempt(write: () => void): void {
    if (this.#hasFailed) return;
    try {
      write();
    } catch (error) {
      this.#hasFailed = true;
      if (this.#recordsEnd >= 0) this.#dropBrokenRecord();
      throw writeFailure(this.path, this.kind, error);
    }
  }

  #dropBrokenRecord(): void {
    try {
      this.sink.truncateSync(this.#flushedRecordsEnd);
    } catch {
      // A pipe or a device cannot take anything back.
    }
  }

  #reserve(count: number): void {
    if (this.#length + count > BUFFER_BYTES) this.flush();
  }

  /** Writes `value` in `width` digits, padded with zeros. */
  #digits(value: number, width: number): void {
    if (width > 9) {
      // Two halves, each of which fits the processor's integer division.
      const low = value % 1e9;
      this.#digits((value - low) / 1e9, width - 9);
      return this.#digits(low, 9);
    }
    this.#reserve(width);
    const buffer = this.#buffer, start = this.#length;
    for (let index = start + width - 1, rest = value | 0; index >= start; index--) {
      const tens = rest / 10 | 0;
      buffer[index] = ZERO + rest - 10 * tens;
      rest = tens;
    }
    this.#length += width;
  }
}

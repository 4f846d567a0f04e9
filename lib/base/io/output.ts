/** Writes large result files quickly: numbers go straight into a byte buffer. */

import { unlessItFails } from "./best_effort.ts";
import { putWhole } from "./digits.ts";
import type { Phrase } from "./phrase.ts";
import {
  formatFixed,
  InputError,
  invariant,
  PronyError,
  reasonOf,
  SurroundingsError,
} from "../mod.ts";

const BUFFER_BYTES = 1 << 16;
const POWERS_OF_TEN = Array.from({ length: 16 }, (_, exponent) => Number(`1e${exponent}`));
/** Past the buffer's end, for a sign, 16 digits, a point, 15 decimals and 3 spoilt bytes. */
const SPARE_BYTES = 36;
const MINUS = 45, POINT = 46, NEWLINE = 10;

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
  private readonly buffer = new Uint8Array(BUFFER_BYTES + SPARE_BYTES);
  private readonly view = new DataView(this.buffer.buffer);
  private length = 0;
  private flushedBytes = 0;
  private hasFailed = false;
  /** Where the last record ends, in what was given and in what is on disk. -1 without records. */
  private recordsEnd = -1;
  private flushedRecordsEnd = 0;

  constructor(private readonly sink: Sink, readonly path: string, private readonly kind: string) {}

  /** How many bytes come before the next one. */
  get position(): number {
    return this.flushedBytes + this.length;
  }

  byte(value: number): void {
    if (this.length >= BUFFER_BYTES) this.flush();
    this.buffer[this.length++] = value;
  }

  bytes(values: Uint8Array): void {
    for (let start = 0; start < values.length; start += BUFFER_BYTES) {
      const part = values.subarray(start, start + BUFFER_BYTES);
      this.reserve(part.length);
      this.buffer.set(part, this.length);
      this.length += part.length;
    }
  }

  phrase({ quads, length }: Phrase): void {
    this.reserve(length);
    const { view, length: start } = this;
    for (let quad = 0; quad < quads.length; quad++) {
      view.setInt32(start + 4 * quad, quads[quad]!, true);
    }
    this.length = start + length;
  }

  /** Writes text as UTF-8. */
  text(value: string): void {
    if (value.length <= BUFFER_BYTES) {
      this.reserve(value.length);
      const { buffer } = this, start = this.length;
      let allBits = 0;
      for (let index = 0; index < value.length; index++) {
        allBits |= buffer[start + index] = value.charCodeAt(index);
      }
      if (allBits < 128) {
        this.length += value.length;
        return;
      }
    }
    this.bytes(new TextEncoder().encode(value));
  }

  /** A whole number, in full. */
  integer(value: number): void {
    if (!Number.isSafeInteger(value)) return this.text(BigInt(value).toString());
    if (this.length >= BUFFER_BYTES) this.flush();
    if (value < 0) this.buffer[this.length++] = MINUS;
    this.length = putWhole(this.view, this.length, value < 0 ? -value : value);
  }

  /** A finite number with 1 to 15 decimals, as `formatFixed` gives it. */
  fixed(value: number, decimals: number): void {
    const magnitude = Math.abs(value), scale = POWERS_OF_TEN[decimals]!;
    const whole = Math.floor(magnitude), scaled = (magnitude - whole) * scale;
    const digits = Math.round(scaled);
    // The product may have been rounded onto a tie, which only the exact digits can settle.
    if (digits - scaled === 0.5 || !(whole < Number.MAX_SAFE_INTEGER)) {
      invariant(Number.isFinite(value), "an output is a finite number");
      return this.text(formatFixed(value, decimals));
    }
    if (this.length >= BUFFER_BYTES) this.flush();
    if (value < 0) this.buffer[this.length++] = MINUS;
    const point = putWhole(this.view, this.length, whole + +(digits === scale));
    // A digit in front keeps the decimals' leading zeros, and then gives way to the point.
    this.length = putWhole(this.view, point, scale + digits);
    this.buffer[point] = POINT;
  }

  /** Takes back what the latest call of `byte` gave, which must be the latest call of all. */
  dropByte(): void {
    this.length--;
  }

  /**
   * Ends a line that is a record. Records under half a buffer reach the disk whole, so neither a
   * kill nor a full disk leaves part of one.
   */
  endRecord(): void {
    this.byte(NEWLINE);
    this.recordsEnd = this.position;
    if (this.length >= BUFFER_BYTES / 2) this.flush();
  }

  /** Replaces a byte written earlier. The file must not be a pipe. */
  overwrite(position: number, value: number): void {
    if (position >= this.flushedBytes) this.buffer[position - this.flushedBytes] = value;
    else {
      this.attempt(() => {
        this.sink.seekSync(position, Deno.SeekMode.Start);
        this.sink.writeSync(Uint8Array.of(value));
        this.sink.seekSync(this.flushedBytes, Deno.SeekMode.Start);
      });
    }
  }

  flush(): void {
    const { length } = this;
    this.flushedBytes += length;
    this.length = 0;
    this.attempt(() => {
      for (let written = 0; written < length;) {
        written += this.sink.writeSync(this.buffer.subarray(written, length));
      }
      this.flushedRecordsEnd = Math.max(0, this.recordsEnd);
    });
  }

  close(): void {
    try {
      this.flush();
    } finally {
      this.sink.close();
    }
  }

  private attempt(write: () => void): void {
    if (this.hasFailed) return;
    try {
      write();
    } catch (error) {
      this.hasFailed = true;
      // Drops the broken record. A pipe or a device cannot take anything back.
      if (this.recordsEnd >= 0) {
        unlessItFails(() => this.sink.truncateSync(this.flushedRecordsEnd));
      }
      throw writeFailure(this.path, this.kind, error);
    }
  }

  private reserve(count: number): void {
    if (this.length + count > BUFFER_BYTES) this.flush();
  }
}

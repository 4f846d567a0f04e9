/** The one place where users' files are opened. */

import { InputError, reasonOf, SurroundingsError } from "../mod.ts";
import { fileIdentity } from "./file_identity.ts";
import { GunzipReader } from "./gunzip_reader.ts";

/** What a `.gz` or a pipe may yield to a reader that takes it whole: its size is not known before. */
const MOST_STREAMED_BYTES = 2 ** 30;
/** A little under the longest string of the runtime. */
const MOST_TEXT_BYTES = 500 * 2 ** 20;
const PIECE_BYTES = 2 ** 18;
/** Small enough for its string to be collected young. */
const TEXT_PIECE_BYTES = 2 ** 16;

/** Reads a whole file or pipe, unpacked if its name ends in `.gz`. `kind` names it in messages. */
export function readInputBytes(path: string, kind: string): Uint8Array {
  try {
    if (!path.endsWith(".gz") && Deno.statSync(path).isFile) return Deno.readFileSync(path);
  } catch (error) {
    throw unreadable(path, kind, error);
  }
  return streamInput(path, kind, (read) => {
    const piece = new Uint8Array(PIECE_BYTES), pieces: Uint8Array[] = [];
    for (let count, total = 0; (count = read(piece)) > 0; pieces.push(piece.slice(0, count))) {
      if ((total += count) <= MOST_STREAMED_BYTES) continue;
      throw unreadable(path, kind, "a pipe or a .gz may yield 1 GiB at most, give a plain file");
    }
    return process.getBuiltinModule("node:buffer").Buffer.concat(pieces);
  });
}

/** Reads a whole file or pipe as UTF-8 text, without its byte order mark. */
export function readInputText(path: string, kind: string): string {
  return decodeInput(readInputBytes(path, kind), path, kind);
}

/** The text of what `readInputBytes` gave. */
export function decodeInput(bytes: Uint8Array, path: string, kind: string): string {
  if (bytes.length <= MOST_TEXT_BYTES) return new TextDecoder().decode(bytes);
  throw unreadable(path, kind, "it may hold 500 MiB of text at most, split it");
}

function unreadable(path: string, kind: string, error: unknown): InputError {
  return new InputError(`Cannot read the ${kind}: ${reasonOf(error)}`, { file: path });
}

/** Puts the next bytes of a stream at the start of `into` and says how many: 0 at the end. */
export type ReadBytes = (into: Uint8Array) => number;

/** Lends `consume` a file or pipe to read once, piece by piece, unpacked if it is a `.gz`. */
export function streamInput<T>(path: string, kind: string, consume: (read: ReadBytes) => T): T {
  const attempt = <R>(call: () => R): R => {
    try {
      return call();
    } catch (error) {
      throw unreadable(path, kind, error);
    }
  };
  using file = attempt(() => Deno.openSync(path));
  const readFile: ReadBytes = (into) => file.readSync(into) ?? 0;
  const gunzip = path.endsWith(".gz") ? new GunzipReader(readFile) : undefined;
  return consume((into) => attempt(() => gunzip ? gunzip.read(into) : readFile(into)));
}

/** The UTF-8 text of a stream, piece by piece, without its byte order mark. */
export function* textPieces(read: ReadBytes): Generator<string> {
  const bytes = new Uint8Array(TEXT_PIECE_BYTES), decoder = new TextDecoder();
  for (let count; (count = read(bytes)) > 0;) {
    yield decoder.decode(bytes.subarray(0, count), { stream: true });
  }
  const rest = decoder.decode();
  if (rest !== "") yield rest;
}

/** A file that is read in pieces over a whole run. It holds no descriptor between two reads. */
export class InputFile {
  readonly sizeBytes: number;
  /** False for a pipe or a `.gz`, which only `streamInput` can read. */
  readonly isSeekable: boolean;
  readonly #kind: string;
  readonly #modified: number | undefined;

  /** The file or pipe at `path`, if there is one. */
  static find(path: string, kind: string): InputFile | undefined {
    try {
      const status = Deno.statSync(path);
      return status.isDirectory ? undefined : new InputFile(path, kind, status);
    } catch (error) {
      if (error instanceof Deno.errors.PermissionDenied) throw unreadable(path, kind, error);
      return undefined;
    }
  }

  private constructor(readonly path: string, kind: string, status: Deno.FileInfo) {
    this.sizeBytes = status.size;
    this.isSeekable = status.isFile && !path.endsWith(".gz");
    this.#kind = kind;
    this.#modified = status.mtime?.getTime();
  }

  /** A key that all names and links of this file share. */
  get identity(): string | undefined {
    return fileIdentity(this.path);
  }

  /** Fails if the file is no longer the one that was found. */
  checkUnchanged(): void {
    try {
      this.#compare(Deno.statSync(this.path));
    } catch (error) {
      throw this.#lost(error);
    }
  }

  /** Reads bytes from `offset` on, and says how many. Fails if the file has changed. */
  readAt(offset: number, into: Uint8Array): number {
    if (offset >= this.sizeBytes) return 0;
    let file: Deno.FsFile | undefined;
    try {
      file = Deno.openSync(this.path);
      if (offset > 0) file.seekSync(offset, Deno.SeekMode.Start);
      const count = file.readSync(into) ?? 0;
      this.#compare(file.statSync());
      return count;
    } catch (error) {
      if (offset === 0 && error instanceof Deno.errors.PermissionDenied) {
        throw unreadable(this.path, this.#kind, error);
      }
      throw this.#lost(error);
    } finally {
      file?.close();
    }
  }

  #compare({ size, mtime }: Deno.FileInfo): void {
    if (size === this.sizeBytes && mtime?.getTime() === this.#modified) return;
    throw new Error("it has changed since the run began");
  }

  #lost(error: unknown): SurroundingsError {
    return new SurroundingsError(
      `${this.path}: Cannot go on reading the ${this.#kind}: ${reasonOf(error)}. ` +
        "It must stay as it is until the run ends",
    );
  }
}

/** The one place where users' files are opened. */

import { InputError, reasonOf, SurroundingsError } from "./errors.ts";
import { Unpacker } from "./unpacker.ts";

/** Reads a whole file or pipe, unpacked if its name ends in `.gz`. `kind` names it in messages. */
export function readInputBytes(path: string, kind: string): Uint8Array {
  try {
    const bytes = Deno.readFileSync(path);
    // Loaded on demand, since most runs would pay for it at start-up and never use it.
    return path.endsWith(".gz") ? process.getBuiltinModule("node:zlib").gunzipSync(bytes) : bytes;
  } catch (error) {
    throw unreadable(path, kind, error);
  }
}

/** Reads a whole file or pipe as UTF-8 text, without its byte order mark. */
export function readInputText(path: string, kind: string): string {
  return new TextDecoder().decode(readInputBytes(path, kind));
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
  const file = attempt(() => Deno.openSync(path));
  const readFile: ReadBytes = (into) => file.readSync(into) ?? 0;
  const unpacker = path.endsWith(".gz") ? new Unpacker(readFile) : undefined;
  try {
    return consume((into) => attempt(() => unpacker ? unpacker.read(into) : readFile(into)));
  } finally {
    unpacker?.close();
    file.close();
  }
}

/** A file that is read in pieces over a whole run. It holds no descriptor between two reads. */
export class InputFile {
  readonly sizeBytes: number;
  /** False for a pipe or a `.gz`, which only `streamInput` can read. */
  readonly isSeekable: boolean;
  /** The same for every name of one file. */
  readonly identity: string;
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
    this.identity = `${status.dev}:${status.ino}`;
    this.#kind = kind;
    this.#modified = status.mtime?.getTime();
  }

  /** Like `ReadBytes`, from `offset` on. Fails if the file is no longer the one that was found. */
  readAt(offset: number, into: Uint8Array): number {
    if (offset >= this.sizeBytes) return 0;
    let file: Deno.FsFile | undefined;
    try {
      file = Deno.openSync(this.path);
      if (offset > 0) file.seekSync(offset, Deno.SeekMode.Start);
      const count = file.readSync(into) ?? 0;
      const { size, mtime } = file.statSync();
      if (size === this.sizeBytes && mtime?.getTime() === this.#modified) return count;
      throw new Error("it has changed since the run began");
    } catch (error) {
      if (offset === 0 && error instanceof Deno.errors.PermissionDenied) {
        throw unreadable(this.path, this.#kind, error);
      }
      throw new SurroundingsError(
        `${this.path}: Cannot go on reading the ${this.#kind}: ${reasonOf(error)}. ` +
          "It must stay as it is until the run ends",
      );
    } finally {
      file?.close();
    }
  }
}

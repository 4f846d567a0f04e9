/** Tells by content whether the inputs of a run are still the same. */

import { pathFrom, statusOf } from "../base/io/mod.ts";
import { InputError, reasonOf } from "../base/mod.ts";
import type { InputSet, InputState } from "./model.ts";

const PIECE_BYTES = 1 << 20;

function newHash() {
  return process.getBuiltinModule("node:crypto").createHash("sha256");
}

export function digestOf(value: unknown): string {
  return newHash().update(JSON.stringify(value)).digest("hex");
}

/** Reads each file once, for as long as it is not written. Paths start from `workingFolder`. */
export class Inputs {
  readonly #states = new Map<string, InputState>();
  readonly #piece = new Uint8Array(PIECE_BYTES);

  constructor(private readonly workingFolder: string) {}

  /** The paths are no part of the digest, so a study can be moved. */
  setOf(paths: readonly string[]): InputSet {
    const files = paths.map((path) => this.#stateOf(path));
    return { digest: digestOf(files.map(({ digest }) => digest)), files };
  }

  /** The first file that is no longer what the plan found. */
  changedIn({ files }: InputSet): string | undefined {
    return files.find(({ path, digest, stamp }) => {
      if (stampOf(statusOf(pathFrom(this.workingFolder, path))) === stamp) return false;
      try {
        return this.#stateOf(path).digest !== digest;
      } catch (error) {
        if (error instanceof InputError) return true;
        throw error;
      }
    })?.path;
  }

  #stateOf(path: string): InputState {
    const absolute = pathFrom(this.workingFolder, path);
    requireRereadable(absolute);
    const stamp = stampOf(statusOf(absolute)), known = this.#states.get(path);
    if (known?.stamp === stamp) return known;
    try {
      using file = Deno.openSync(absolute);
      const hash = newHash(), piece = this.#piece;
      for (let count; (count = file.readSync(piece));) hash.update(piece.subarray(0, count));
      const state = { path, digest: hash.digest("hex"), stamp };
      this.#states.set(path, state);
      return state;
    } catch (error) {
      throw new InputError(`Cannot read this input: ${reasonOf(error)}`, { file: path });
    }
  }
}

/** A missing file is left to its reader, which can say what it is for. */
export function requireRereadable(path: string): void {
  if (statusOf(path)?.isFile !== false) return;
  throw new InputError(
    "Every run reads this anew, so it cannot be a pipe or a folder: name a file",
    { file: path },
  );
}

function stampOf(status: Deno.FileInfo | undefined): string {
  return `${status?.size} ${status?.mtime?.getTime()} ${status?.ctime?.getTime()}`;
}

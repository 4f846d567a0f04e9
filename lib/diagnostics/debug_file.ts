import { reasonOf, type Warn } from "../base/mod.ts";
import { isEntry } from "../base/io/mod.ts";
import { createIfAbsent, writeStderr, writeText } from "./writing.ts";

const CHARACTERS_BETWEEN_SPACE_CHECKS = 2 ** 20;
const RESERVE_BYTES = 32 * 2 ** 20;

/** Appends to a file for as long as that works, and then to stderr. It never throws. */
export class DebugFile {
  #file: Deno.FsFile | undefined;
  #charactersUnchecked = 0;
  #isMuted = false;

  constructor(readonly path: string, readonly warn: Warn) {
    try {
      this.#file = createIfAbsent(path) ?? openExisting(path);
    } catch (error) {
      this.#giveUp(error);
    }
  }

  write(text: string): void {
    if (this.#isMuted) return;
    if (!this.#file) return writeStderr(text);
    try {
      writeText(this.#file, text);
      this.#charactersUnchecked += text.length;
      if (this.#charactersUnchecked > CHARACTERS_BETWEEN_SPACE_CHECKS) this.#checkSpace();
    } catch (error) {
      this.#giveUp(error);
      writeStderr(text);
    }
  }

  /** Stderr is no way out here: in a batch job it is a file, often on the same disk. */
  #checkSpace(): void {
    this.#charactersUnchecked = 0;
    if (!this.#file?.statSync().isFile || freeBytes(this.path) >= RESERVE_BYTES) return;
    this.#isMuted = true;
    this.warn(`The disk of the debug file "${this.path}" is nearly full, so debug lines end here`);
  }

  #giveUp(error: unknown): void {
    this.#file = undefined;
    this.warn(
      `Cannot write the debug file "${this.path}": ${reasonOf(error)}. Debug lines go to stderr`,
    );
  }
}

/** In a shared folder, a stranger's link could lead to any of this user's files. */
function openExisting(path: string): Deno.FsFile {
  const entry = Deno.lstatSync(path);
  const isTrusted = entry.uid === Deno.uid() || entry.uid === 0;
  if (!isTrusted && !entry.isFile) throw new Error("It is another user's link or special file");
  const file = Deno.openSync(path, { append: true, create: isTrusted });
  if (isTrusted || isEntry(file, entry)) return file;
  file.close();
  throw new Error("Another user replaced it");
}

function freeBytes(path: string): number {
  try {
    const { blocks, bavail, bsize } = process.getBuiltinModule("node:fs").statfsSync(path);
    return blocks > 0 ? bavail * bsize : Infinity;
  } catch {
    return Infinity; // The file was moved away, and can still be written.
  }
}

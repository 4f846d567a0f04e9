import { refuseForeignLink, statusOf } from "../base/io/mod.ts";
import { InputError, reasonOf, SurroundingsError } from "../base/mod.ts";
import { createIfAbsent } from "./writing.ts";

interface Claim {
  readonly path: string;
  readonly file: Deno.FsFile;
  readonly isNew: boolean;
}

/** Another live run holds the file. */
export class OutputTakenError extends InputError {}

/** Advisory locks that keep two live runs from writing one file. They die with the process. */
export class OutputClaims {
  readonly #claims: Claim[] = [];

  /** Changes no byte of a file that is already there. */
  claim(path: string): void {
    refuseForeignLink(path);
    if (isStream(path)) return;
    const claim = open(path);
    if (lock(claim.file)) return void this.#claims.push(claim);
    claim.file.close();
    if (this.#claims.some((own) => own.path === path)) {
      throw new InputError("Cannot write two outputs to one file: give each its own name", {
        file: path,
      });
    }
    throw new OutputTakenError(
      "Another run is writing this file: put %h or %r in its name to give each run its own",
      { file: path },
    );
  }

  /** A failed run leaves no empty file that only its claim created. */
  release(hasFailed: boolean): void {
    for (const { path, file, isNew } of this.#claims.splice(0)) {
      try {
        if (hasFailed && isNew && Deno.lstatSync(path).size === 0) Deno.removeSync(path);
      } catch {
        // It is gone already.
      }
      file.close();
    }
  }
}

/** Runs may share a pipe, a device or an inherited descriptor, and opening one has effects. */
function isStream(path: string): boolean {
  if (/^\/dev\/(stdout$|stderr$|fd\/)/.test(path)) return true;
  const status = statusOf(path);
  return status !== undefined && !status.isFile && !status.isDirectory;
}

function open(path: string): Claim {
  try {
    const created = createIfAbsent(path);
    const file = created ?? Deno.openSync(path, { append: true, create: true });
    return { path, file, isNew: created !== undefined };
  } catch (error) {
    const cause = `Cannot write this file: ${reasonOf(error)}`;
    if (/No space|quota/i.test(cause)) throw new SurroundingsError(`${path}: ${cause}`);
    throw new InputError(`${cause}. Name a file in a folder that you can write`, { file: path });
  }
}

function lock(file: Deno.FsFile): boolean {
  try {
    return file.tryLockSync(true);
  } catch {
    return true; // Lustre and NFS can be mounted without locks.
  }
}

/** Writes a file so that it is either whole or as it was. */

import { reasonOf, SurroundingsError } from "./errors.ts";
import { OutputFile } from "./output.ts";

/** Gzips it if its name ends in `.gz`. `kind` names it in messages. */
export function writeWholeFile(path: string, kind: string, pieces: Iterable<string>): void {
  let unfinished: string | undefined;
  const write = (target: string, options: Deno.OpenOptions) => {
    const file = new OutputFile(Deno.openSync(target, { write: true, ...options }), path, kind);
    try {
      if (!path.endsWith(".gz")) { for (const piece of pieces) file.text(piece); }
      else file.bytes(process.getBuiltinModule("node:zlib").gzipSync([...pieces].join("")));
    } finally {
      file.close();
    }
  };
  try {
    const status = statusOf(path);
    // A pipe, a device or an inherited descriptor cannot be replaced.
    if (status?.isFile === false || /^\/dev\/(std|fd\/)/.test(path)) {
      return write(path, { append: true });
    }
    const target = status ? Deno.realPathSync(path) : path;
    unfinished = `${target}.${crypto.randomUUID().slice(0, 8)}.unfinished`;
    write(unfinished, { createNew: true, mode: (status?.mode ?? 0o666) & 0o777 });
    Deno.renameSync(unfinished, target);
  } catch (error) {
    if (unfinished !== undefined && statusOf(unfinished)) Deno.removeSync(unfinished);
    if (error instanceof SurroundingsError) throw error;
    throw new SurroundingsError(`${path}: Cannot write the ${kind}: ${reasonOf(error)}`);
  }
}

function statusOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

/** Writes files so that each is either whole or as it was. */

import { statusOf, unlessItFails } from "./best_effort.ts";
import {
  createOutput,
  namesDescriptor,
  OutputFile,
  refuseForeignLink,
  type Sink,
  writing,
} from "./output.ts";

/** Gzips it if its name ends in `.gz`. `kind` names it in messages. */
export function writeWholeFile(path: string, kind: string, pieces: Iterable<string>): void {
  const content = path.endsWith(".gz")
    ? [process.getBuiltinModule("node:zlib").gzipSync([...pieces].join(""))]
    : pieces;
  refuseForeignLink(path);
  writing(path, kind, () => {
    if (isStream(path)) {
      return fill(Deno.openSync(path, { append: true }), path, kind, content);
    }
    using draft = new Draft(targetOf(path));
    fill(draft.open(), path, kind, content);
    draft.publish();
  });
}

/**
 * Replaces none of the files until all are written. The last one is absent while the others change,
 * so it can stand for the set. These names are not the user's own, so no link is followed.
 */
export function writeWholeFiles(
  kind: string,
  files: Iterable<[path: string, text: string | readonly string[]]>,
): void {
  using stack = new DisposableStack();
  const drafts = Array.from(files, ([path, text]) => {
    const draft = stack.use(new Draft(path));
    writing(path, kind, () => fill(draft.open(), path, kind, [text].flat()));
    return draft;
  });
  if (drafts.length > 1) removeIfPossible(drafts.at(-1)!.target);
  for (const draft of drafts) writing(draft.target, kind, () => draft.publish());
}

/**
 * An output that grows over a run. An earlier one stays until this one is closed, and a failed
 * write leaves nothing of this one, since a file that is merely cut short may still read well.
 */
export function createReplacement(path: string, kind: string): OutputFile {
  refuseForeignLink(path);
  return writing(path, kind, () => {
    if (isStream(path)) return createOutput(path, kind);
    const target = targetOf(path), draft = statusOf(target)?.size ? new Draft(target) : undefined;
    const file = draft?.open() ?? Deno.openSync(target, { write: true, create: true });
    let hasFailed = false;
    const writeSync = (bytes: Uint8Array) => {
      try {
        return file.writeSync(bytes);
      } catch (error) {
        hasFailed = true;
        removeIfPossible(draft?.path ?? target);
        throw error;
      }
    };
    const close = () => {
      using _ = draft;
      file.close();
      if (!hasFailed) writing(path, kind, () => draft?.publish());
    };
    const seekSync = file.seekSync.bind(file), truncateSync = file.truncateSync.bind(file);
    return new OutputFile({ writeSync, seekSync, truncateSync, close }, path, kind);
  });
}

/** A file beside its target, which it replaces or else vanishes. */
class Draft {
  readonly path: string;

  constructor(readonly target: string) {
    this.path = `${target}.${Math.random().toString(36).slice(2, 10)}.unfinished`;
  }

  open(): Deno.FsFile {
    const mode = (statusOf(this.target)?.mode ?? 0o666) & 0o777;
    return Deno.openSync(this.path, { write: true, createNew: true, mode });
  }

  publish(): void {
    Deno.renameSync(this.path, this.target);
  }

  [Symbol.dispose](): void {
    removeIfPossible(this.path);
  }
}

function fill(sink: Sink, path: string, kind: string, pieces: Iterable<string | Uint8Array>): void {
  const file = new OutputFile(sink, path, kind);
  try {
    for (const piece of pieces) typeof piece === "string" ? file.text(piece) : file.bytes(piece);
  } finally {
    file.close();
  }
}

/** A pipe, a device or an inherited descriptor cannot be replaced. */
function isStream(path: string): boolean {
  return statusOf(path)?.isFile === false || namesDescriptor(path);
}

function targetOf(path: string): string {
  return statusOf(path) ? Deno.realPathSync(path) : path;
}

function removeIfPossible(path: string): void {
  // It is gone already, or the failure that led here says more.
  unlessItFails(() => Deno.removeSync(path));
}

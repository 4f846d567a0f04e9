/** The user's frames: captured cheaply, and put into words only for a report. */

import type { Place } from "../base/mod.ts";

/** A line of the user's: in a function of a program, or an action of a trace. */
export interface SourceFrame extends Place {
  readonly name?: string;
}

/** V8 writes `stack`, through the source maps, only when it is first read. */
export interface CapturedStack {
  readonly stack?: string;
}

export type Frames = readonly SourceFrame[] | CapturedStack;

/** The stack of the caller. */
export function captureStack(): CapturedStack {
  const holder = {};
  Error.captureStackTrace(holder, captureStack);
  return holder;
}

/** Innermost first, without those of prony and of the runtime. An `Error` will do as a stack. */
export function userFrames(frames: Frames = []): readonly SourceFrame[] {
  if (Symbol.iterator in frames) return frames;
  // Asking a stack is right for the sources, for a bundle, and for a bundle with a source map.
  const ownFolder = parseStack(captureStack())[0]?.file.replace(/sanitizer\/stack\.ts$/, "");
  return parseStack(frames).filter(({ file }) =>
    !/^(ext|node):/.test(file) && !(ownFolder && file.startsWith(ownFolder))
  );
}

function parseStack({ stack = "" }: CapturedStack): SourceFrame[] {
  return stack.split("\n").flatMap((text) => {
    const [, name, file, line] = /^\s+at (?:async )?(?:(.*?) \((?=.*\)$))?(.+):(\d+):\d+\)?$/
      .exec(text) ?? [];
    return file === undefined ? [] : [{ name, file: pathOf(file), line: Number(line) }];
  });
}

function pathOf(file: string): string {
  if (!file.startsWith("file://")) return file;
  // The runtime may have decoded the address already, which leaves a bare % as it is.
  return file.slice("file://".length).replace(/(%[\dA-F]{2})+/g, (escaped) => {
    const bytes = escaped.split("%").slice(1).map((digits) => parseInt(digits, 16));
    return new TextDecoder().decode(Uint8Array.from(bytes));
  });
}

/** Loads a user's module, and shows its values and failures apart from ours. */

import { resolve, toFileUrl } from "@std/path";
import { shown } from "../mod.ts";
import { readInputBytes } from "./input.ts";

/** The default export. `what` is the file's role, and `query` makes it a module of its own. */
export async function importDefault(
  file: string,
  what: string,
  failure: (error: unknown) => Error,
  query = "",
): Promise<unknown> {
  // A file that is not there is bad usage, not a failure of its code.
  readInputBytes(file, what);
  const module = await import(toFileUrl(resolve(file)).href + query).catch((error) => {
    throw failure(error);
  });
  return module.default;
}

/** What was thrown, with the frames that are neither ours nor the runtime's. */
export function shownWithOwnStack(error: unknown): string {
  if (!(error instanceof Error)) return shown(error);
  // Asking a stack is right for the sources and for a bundle with its source map.
  const ownFolder = /([^ (][^(]*\/)base\/io\/user_code\.ts:/.exec(
    new Error().stack?.split("\n")[1]?.replace(/^\s+at /, "") ?? "",
  )?.[1];
  const isOurs = (line: string) =>
    /^\s+at /.test(line) &&
    (/\b(ext|node):/.test(line) ||
      ownFolder !== undefined && line.includes(ownFolder));
  return String(error.stack ?? error).split("\n").filter((line) => !isOurs(line)).join("\n");
}

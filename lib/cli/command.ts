/** What a command declares. Parsing, `--help` and suggestions all follow from it. */

import type { DebugCategory } from "../base/mod.ts";
import type { Arguments, Option } from "../base/flags/mod.ts";
import type { Diagnostics } from "../diagnostics/mod.ts";

export interface Command {
  /** What follows `prony NAME` in the help. */
  readonly usage: string;
  readonly description: string;
  readonly example: string;
  readonly options: readonly Option[];
  /** A command that simulates also takes the diagnostics flags. */
  readonly simulates: boolean;
  /** Another form of the command that these words are written for, and its own words. */
  variantFor?(words: readonly string[]): Promise<[Command, readonly string[]]> | undefined;
  /** The debug categories that its own flags turn on. */
  debugCategories?(args: Arguments): readonly DebugCategory[];
  /** Ends normally for status 0, and throws a `PronyError` for any other. `words` gave `args`. */
  run(args: Arguments, diagnostics: Diagnostics, words: readonly string[]): void | Promise<void>;
}

/** A command before it is loaded. */
export interface CommandEntry {
  /** Its line in `prony --help`. */
  readonly summary: string;
  load(): Promise<{ command: Command }>;
}

/** What a command declares. Parsing, `--help` and suggestions all follow from it. */

import type { DebugCategory } from "../base/debug_log.ts";
import type { Diagnostics } from "../diagnostics/diagnostics.ts";

export interface Option {
  /** The long name, without dashes. */
  readonly name: string;
  readonly short?: string;
  /** Another long name. */
  readonly alias?: string;
  /** The placeholder of its value in the help, such as `FILE`. A switch has none. */
  readonly value?: string;
  /** Takes that many words as they are, even empty or like a flag. `values` lists them in a row. */
  readonly verbatimWords?: number;
  readonly repeatable?: boolean;
  /** It names what the run writes, so the command in a crash report gives it another value. */
  readonly output?: { readonly defaults?: readonly string[] };
  readonly help: string;
}

export interface Arguments {
  readonly operands: readonly string[];
  has(name: string): boolean;
  value(name: string): string | undefined;
  values(name: string): readonly string[];
}

export interface Command {
  /** What follows `prony NAME` in the help. */
  readonly usage: string;
  readonly description: string;
  readonly example: string;
  readonly options: readonly Option[];
  /** A command that simulates also takes the diagnostics flags. */
  readonly simulates: boolean;
  /** The debug categories that its own flags turn on. */
  debugCategories?(args: Arguments): readonly DebugCategory[];
  /** Ends normally for status 0, and throws a `PronyError` for any other. */
  run(args: Arguments, diagnostics: Diagnostics): void | Promise<void>;
}

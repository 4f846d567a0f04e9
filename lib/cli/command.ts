/** What a command declares. Parsing, `--help` and suggestions all follow from it. */

import type { Diagnostics } from "../diagnostics/diagnostics.ts";

export interface Option {
  /** The long name, without dashes. */
  readonly name: string;
  readonly short?: string;
  /** The placeholder of its value in the help, such as `FILE`. A switch has none. */
  readonly value?: string;
  readonly repeatable?: boolean;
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
  /** Ends normally for status 0, and throws a `PronyError` for any other. */
  run(args: Arguments, diagnostics: Diagnostics): void | Promise<void>;
}

/** How a flag is declared, and what a command line gives for the declared flags. */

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
  /** It also takes the values that follow its first, up to the next flag. */
  readonly takesList?: boolean;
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

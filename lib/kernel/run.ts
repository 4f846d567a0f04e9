/** What a batch simulation, a replay and a program have in common. */

import { dirname, join } from "@std/path";
import { refuseOverwriting, writeWholeFile } from "../base/io/mod.ts";
import { type OptionTypes, PATH, SWITCH, TEXTS, type Views } from "../base/mod.ts";
import { fastestCore, PLAIN_CORE } from "../core/mod.ts";
import type { Diagnostics } from "../diagnostics/mod.ts";
import { Sanitizer } from "../sanitizer/mod.ts";
import { Kernel } from "./kernel.ts";
import type { Progressing } from "./progress.ts";

/** The options that `batch`, `replay` and `simulate` all take. */
export interface RunOptions {
  /** Also makes the checks that cost time, as `--sanitize` does. */
  readonly sanitize?: boolean;
  /** The names of the sanitizer's findings to pass over. */
  readonly suppress?: readonly string[];
  /** A file for the headline figures, in JSON, as a sweep collects them. */
  readonly figures?: string;
}

export const RUN_TYPES: OptionTypes<RunOptions> = {
  sanitize: SWITCH,
  suppress: TEXTS,
  figures: PATH,
};

/** The process around a run. A command gives all its diagnostics, and the library none. */
export type Surroundings = Pick<Diagnostics, "warn" | "debugLog"> & Partial<Diagnostics>;

/** Options that have been checked. No file has been read yet. */
export interface Prepared<Opened> {
  /** The input files that the options name. Those may name traces and modules in turn. */
  readonly files: readonly string[];
  /** Reads the inputs, and throws an `InputError` for a run that could not start. */
  open(surroundings: Surroundings): Opened;
}

/** A simulation as the driver sees it. The driver calls the last four methods in this order. */
export interface Run<Result = unknown> extends Progressing {
  readonly kernel: Kernel;
  /** What a debugger can ask to see, besides `describe`. */
  views?(): Views;
  /** Allows the run to fire many events in one pause of the kernel, until `attention[0]` is set. */
  runAhead?(attention: Int32Array): void;
  /** Comes before the first event. */
  setUp?(): Promise<void>;
  /** Gives the result once no event is left, or throws a `VerdictError`. */
  conclude(): Result | Promise<Result>;
  /** Releases the run's files, whatever has happened. */
  close?(): void;
  /** Writes what must exist only if all else went well. */
  save?(result: Result): void;
}

/** A kernel for flows, in the compiled core unless a debugger may want to step through it. */
export function flowKernel(precisionSeconds: number, surroundings: Surroundings): Kernel {
  const core = surroundings.wantsDebugger ? PLAIN_CORE : fastestCore();
  if (core.ownMemory) surroundings.adviseHugePages?.(core.ownMemory);
  return new Kernel(precisionSeconds, undefined, core);
}

export function sanitizerOf({ sanitize, suppress }: RunOptions, { warn }: Surroundings): Sanitizer {
  return new Sanitizer({ isThorough: sanitize, suppressed: suppress, warn });
}

/** Gives a run the paths that it may write, none of which is one of its inputs. */
export class Outputs {
  constructor(private readonly surroundings: Surroundings, readonly inputs: readonly string[]) {}

  /** Creates the path's folders. A command also expands the pattern, and locks the file. */
  readonly reserve = (pattern: string): string =>
    this.surroundings.claimOutput?.(pattern) ?? pattern;

  /** The path for the output of `flag`, beside which the `siblings` will be written too. */
  readonly claim = (pattern: string, flag: string, siblings: readonly string[] = []): string => {
    const path = this.reserve(pattern), others = siblings.map((name) => join(dirname(path), name));
    refuseOverwriting(this.inputs, [path, ...others], flag);
    return path;
  };

  /** Gives the writer of the figures. Their path is settled before the run, which may be long. */
  claimFigures({ figures }: RunOptions): ((figures: Record<string, number>) => void) | undefined {
    if (figures === undefined) return undefined;
    const path = this.claim(figures, "--figures");
    return (figures) => writeWholeFile(path, "figures", [`${JSON.stringify(figures)}\n`]);
  }
}

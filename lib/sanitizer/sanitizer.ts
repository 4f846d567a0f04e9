/** Decides what becomes of a finding. */

import type { Place, Warn } from "../base/mod.ts";
import { type FindingName, readSuppressed } from "./findings.ts";
import { type Finding, SanitizerError } from "./report.ts";

interface SanitizerSettings {
  /** Whether to make the checks that cost time too, and to keep stacks. */
  readonly isThorough?: boolean;
  /** The names of findings to pass over. A wrong one is an `InputError`. */
  readonly suppressed?: readonly string[];
  readonly warn: Warn;
}

export class Sanitizer {
  readonly isThorough: boolean;
  readonly #suppressed: ReadonlySet<FindingName>;
  readonly #warn: Warn;
  readonly #said = new Set<string>();

  constructor({ isThorough = false, suppressed = [], warn }: SanitizerSettings) {
    this.isThorough = isThorough;
    this.#suppressed = new Set(readSuppressed(suppressed));
    this.#warn = warn;
  }

  /** Lets a check skip its work when nobody will hear of the result. */
  wants(name: FindingName): boolean {
    return !this.#suppressed.has(name);
  }

  /** Throws a `SanitizerError` with those that are not suppressed, if there are any. */
  report(...findings: readonly Finding[]): void {
    const wanted = findings.filter(({ name }) => this.wants(name));
    if (wanted.length > 0) throw new SanitizerError(wanted);
  }

  /** Warns of a finding that leaves the result sound, such as a leak in a recorded trace. */
  warn(name: FindingName, message: string, place?: Place): void {
    // A thousand jobs may replay one trace.
    const key = JSON.stringify([message, place]);
    if (this.wants(name) && !this.#said.has(key)) this.#warn(`${message} [${name}]`, place);
    this.#said.add(key);
  }
}

/** Checks what a program passes, since nothing checks its types before it runs. */

import { shown, suggestion } from "../../base/mod.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** Checks the arguments of the method `call`. A bad one ends the run with the user's line. */
export class ArgumentChecks {
  constructor(private readonly runtime: Runtime) {}

  wrong(call: string, expected: string, value: unknown): never {
    const hint = value instanceof Promise ? `: is an "await" missing?` : "";
    const found = value instanceof Promise ? "a promise" : shown(value);
    this.runtime.refuse(`${call} takes ${expected}, not ${found}${hint}`);
  }

  amount(call: string, unit: string, value: unknown): number {
    if (typeof value === "number" && value >= 0 && value < Infinity) return value;
    this.wrong(call, `${unit} as a finite number from 0 up`, value);
  }

  count(call: string, what: string, value: unknown, least: number): number {
    if (Number.isSafeInteger(value) && (value as number) >= least) return value as number;
    this.wrong(call, `${what} as a whole number from ${least} up`, value);
  }

  text(call: string, what: string, value: unknown): string {
    if (typeof value === "string") return value;
    this.wrong(call, `${what} as a string`, value);
  }

  host(call: string, value: unknown): number {
    const { platform } = this.runtime, name = this.text(call, "the host's name", value);
    const host = platform.findHost(name);
    if (host >= 0) return host;
    this.runtime.refuse(
      `No host is named "${name}" in ${platform.file}${platform.suggestHost(name)}`,
    );
  }

  options(call: string, value: unknown, keys: readonly string[]): Record<string, unknown> {
    if (typeof value !== "object" || value === null || Symbol.iterator in value) {
      this.wrong(call, `its options as an object, such as { ${keys[0]}: ... }`, value);
    }
    for (const key in value) {
      if (keys.includes(key)) continue;
      const hint = suggestion(key, keys) || `: it has ${keys.join(", ")}`;
      this.runtime.refuse(`${call} has no option "${key}"${hint}`);
    }
    return value as Record<string, unknown>;
  }

  /** Seconds, or infinity. */
  timeout(call: string, options: unknown): number {
    if (options === undefined) return Infinity;
    const { timeout = Infinity } = this.options(call, options, ["timeout"]);
    return timeout === Infinity ? timeout : this.amount(call, "the timeout's seconds", timeout);
  }
}

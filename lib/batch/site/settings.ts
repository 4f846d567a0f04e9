/** Named values, each with its place: a line of `slurm.conf`, or a row of `sacctmgr`. */

import { InputError } from "../../base/mod.ts";
import type { SlurmSetting } from "../../platform/mod.ts";
import type { Form } from "./values.ts";

export type Setting = SlurmSetting;

/** Keys are in any case, and the last value of each holds. It remembers which ones were read. */
export class Settings {
  readonly #byKey = new Map<string, Setting>();
  readonly #askedKeys = new Map<string, string>();

  constructor(settings: Iterable<Setting> = []) {
    for (const setting of settings) this.add(setting);
  }

  add(setting: Setting): void {
    const key = setting.key.toLowerCase();
    this.#byKey.delete(key);
    this.#byKey.set(key, setting);
  }

  /** The one that was written last, among several names for one thing. */
  find(...keys: readonly string[]): Setting | undefined {
    for (const key of keys) this.#askedKeys.set(key.toLowerCase(), key);
    const found = keys.flatMap((key) => this.#byKey.get(key.toLowerCase()) ?? []);
    return found.length > 1
      ? [...this.#byKey.values()].findLast((it) => found.includes(it))
      : found[0];
  }

  text(...keys: readonly string[]): string | undefined {
    return this.find(...keys)?.text || undefined;
  }

  read<Value>(form: Form<Value>, ...keys: readonly string[]): Value | undefined {
    const setting = this.find(...keys);
    return setting?.text ? valueOf(setting, form) : undefined;
  }

  /** Those that nothing has asked for. */
  unread(): Setting[] {
    return [...this.#byKey].filter(([key]) => !this.#askedKeys.has(key)).map(([, it]) => it);
  }

  /** The keys that were asked for, whether they were there or not. */
  askedKeys(): string[] {
    return [...this.#askedKeys.values()];
  }
}

export function valueOf<Value>({ key, text, place }: Setting, form: Form<Value>): Value {
  const value = form.read(text);
  if (value !== undefined) return value;
  throw new InputError(`Cannot use "${text.slice(0, 80)}" as ${key}: write ${form.advice}`, place);
}

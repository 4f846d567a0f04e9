/** Merges a platform's `<config>` with the command line. */

import { InputError, type Place, type Warn } from "../../base/mod.ts";
import type { Setting } from "../../platform/mod.ts";
import { type Key, resolveKey, resolveTaskKey } from "./keys.ts";

/** The program whose handling of settings is followed. */
export interface SettingRules {
  readonly flag: Place;
  /** It passes these itself, so under it a platform's value for them is never used. */
  readonly fixed: ReadonlyMap<Key, string | number>;
  readonly resolveKey: typeof resolveKey;
}

export const SMPIRUN: SettingRules = {
  flag: { file: "--cfg" },
  fixed: new Map<Key, string | number>([["network/model", "SMPI"], ["surf/precision", 1e-9]]),
  resolveKey,
};

export const BATSIM: SettingRules = {
  flag: { file: "--sg-cfg" },
  fixed: new Map(),
  resolveKey: resolveTaskKey,
};

function splitOverride(override: string, flag: Place): Setting[] {
  // As in SimGrid, one argument may hold several settings.
  return override.trim().split(/[\s,]+(?=[a-z][\w/-]*:)/i).map((text) => {
    const colon = text.indexOf(":");
    if (colon < 1) {
      const example = `${flag.file}=network/TCP-gamma:0`;
      throw new InputError(`Cannot read "${text}": write KEY:VALUE, as in ${example}`, flag);
    }
    return { key: text.slice(0, colon), value: text.slice(colon + 1).trim(), place: flag };
  });
}

/** The setting in force for each key. The command line wins, and there the last one. */
export class Configuration {
  readonly #settings = new Map<Key, Setting>();
  readonly #flag: Place;

  constructor(
    rules: SettingRules,
    declared: readonly Setting[],
    overrides: readonly string[],
    warn: Warn,
  ) {
    this.#flag = rules.flag;
    const given = overrides.flatMap((override) => splitOverride(override, rules.flag));
    const inForce = declared.filter(({ key }) => !given.some((setting) => setting.key === key));
    for (const setting of [...inForce, ...given]) {
      const key = rules.resolveKey(setting);
      if (key !== undefined) this.#settings.set(key, setting);
    }
    for (const [key, fixed] of rules.fixed) {
      const setting = this.#settings.get(key);
      if (setting === undefined || this.isOnCommandLine(key)) continue;
      this.#settings.delete(key);
      if (setting.value === fixed || Number(setting.value) === fixed) continue;
      const flag = `--cfg=${setting.key}:${setting.value}`;
      warn(
        `${key} stays ${fixed}, as it does under smpirun: to change it, pass ${flag}`,
        setting.place,
      );
    }
  }

  get(key: Key): Setting | undefined {
    return this.#settings.get(key);
  }

  isOnCommandLine(key: Key): boolean {
    return this.get(key)?.place === this.#flag;
  }

  read<Value>(key: Key, parse: (setting: Setting) => Value, fallback: Value): Value {
    const setting = this.get(key);
    return setting === undefined ? fallback : parse(setting);
  }
}

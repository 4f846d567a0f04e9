/** Merges a platform's `<config>` with the command line. */

import { InputError, type Warn } from "../../base/errors.ts";
import type { Setting } from "../../platform/platform.ts";
import { type Key, resolveKey } from "./keys.ts";

const COMMAND_LINE = { file: "--cfg" };

/** `smpirun` passes these itself, so under it a platform's value for them is never used. */
const SET_BY_SMPIRUN: ReadonlyMap<Key, string | number> = new Map<Key, string | number>([
  ["network/model", "SMPI"],
  ["surf/precision", 1e-9],
]);

function splitOverride(override: string): Setting[] {
  // As in SimGrid, one argument may hold several settings.
  return override.trim().split(/[\s,]+(?=[a-z][\w/-]*:)/i).map((text) => {
    const colon = text.indexOf(":");
    if (colon < 1) {
      const example = "--cfg=network/model:CM02";
      throw new InputError(
        `Cannot read "${text}": write KEY:VALUE, as in ${example}`,
        COMMAND_LINE,
      );
    }
    return { key: text.slice(0, colon), value: text.slice(colon + 1).trim(), place: COMMAND_LINE };
  });
}

/** The setting in force for each key. The command line wins, and there the last one. */
export class Configuration {
  readonly #settings = new Map<Key, Setting>();

  constructor(declared: readonly Setting[], overrides: readonly string[], warn: Warn) {
    const given = overrides.flatMap(splitOverride);
    const inForce = declared.filter(({ key }) => !given.some((setting) => setting.key === key));
    for (const setting of [...inForce, ...given]) {
      const key = resolveKey(setting);
      if (key !== undefined) this.#settings.set(key, setting);
    }
    for (const [key, fixed] of SET_BY_SMPIRUN) {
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
    return this.get(key)?.place === COMMAND_LINE;
  }

  read<Value>(key: Key, parse: (setting: Setting) => Value, fallback: Value): Value {
    const setting = this.get(key);
    return setting === undefined ? fallback : parse(setting);
  }
}

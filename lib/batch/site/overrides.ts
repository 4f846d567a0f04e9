/** The values that `--set` puts in the place of a site's own. */

import { InputError, suggestion } from "../../base/mod.ts";
import type { Omission } from "./conf/unmodelled.ts";
import type { Setting, Settings } from "./settings.ts";
import { itemsOf } from "./values.ts";

type Scope = "cluster" | "scheduler" | "partition" | "qos" | "account" | "user";

const PLACE = { file: "--set" };
const KEY_AND_VALUE = /^\s*(?:(partition|qos|account|user)\.([^=]+)\.)?(\w+)\s*=(.*)$/is;

interface Override extends Setting {
  readonly scope: Scope;
  /** Of the partition, QOS, account or user. */
  readonly name: string | undefined;
  readonly targets: Settings[];
}

export class Overrides {
  readonly #all: readonly Override[];
  readonly #namesByScope = new Map<Scope, Set<string>>();
  readonly #unnamed: Settings[] = [];

  constructor(texts: readonly string[]) {
    this.#all = texts.map((written) => {
      const [, kind, name, key, text] = KEY_AND_VALUE.exec(written) ?? [];
      if (key === undefined) {
        throw new InputError(
          `Cannot read "${written}": write KEY=VALUE, or partition.NAME.KEY=VALUE, and likewise ` +
            "for a qos, an account or a user",
          PLACE,
        );
      }
      // No key of `slurm.conf` has an underscore, and nearly every `SchedulerParameters` does.
      const scope = kind?.toLowerCase() ?? (/_|^defer$/i.test(key) ? "scheduler" : "cluster");
      return { scope: scope as Scope, name, key, text: text!.trim(), place: PLACE, targets: [] };
    });
  }

  get keys(): string[] {
    return this.#all.map(({ key }) => key);
  }

  applyTo(settings: Settings, scope: Scope, name?: string): void {
    if (name === undefined) this.#unnamed.push(settings);
    else this.#namesByScope.set(scope, (this.#namesByScope.get(scope) ?? new Set()).add(name));
    for (const override of this.#all) {
      if (override.scope !== scope || override.name?.toLowerCase() !== name?.toLowerCase()) {
        continue;
      }
      settings.add(override);
      override.targets.push(settings);
    }
  }

  /** Throws for one that the model leaves out, since the run would look as if it made no difference. */
  checkAllModelled(omissions: readonly Omission[]): void {
    for (const { scope, name, key, text, targets: [target] } of this.#all) {
      if (target === undefined) {
        const names = [...this.#namesByScope.get(scope) ?? []];
        throw new InputError(
          `The site has no ${scope} "${name}"${suggestion(name!, names)}`,
          PLACE,
        );
      }
      const known = (name === undefined ? this.#unnamed : [target]).flatMap((it) => it.askedKeys());
      if (!known.some((it) => it.toLowerCase() === key.toLowerCase())) {
        throw new InputError(`The model has no setting "${key}"${suggestion(key, known)}`, PLACE);
      }
      const [first, ...others] = itemsOf(text).map((item) => {
        const subject = `${key}=${item.split(":")[0]}`.toLowerCase();
        return omissions.find((it) => it.place === PLACE && it.subject.toLowerCase() === subject);
      });
      if (first && others.every(Boolean)) {
        throw new InputError(`${first.subject} is not modelled (${first.effect}): drop it`, PLACE);
      }
    }
  }
}

/** The forms in which Slurm writes values. Each reader gives `undefined` for any other text. */

import { numberIn } from "../../base/mod.ts";
import type { Tres } from "./limits.ts";

export interface Form<Value> {
  /** Completes "write ...". */
  readonly advice: string;
  read(text: string): Value | undefined;
}

export const MINUTE = 60, HOUR = 3600, DAY = 86_400;

const UNLIMITED = /^(unlimited|infinite|-1)$/i;
const TIME_TEXT = /^(?:(\d+)-)?(\d+)(?::(\d+))?(?::(\d+))?$/;
const WITH_PREFIX = /^(.*?)(?:([KMGTP])B?)?$/i;

export const COUNT: Form<number> = {
  advice: "a whole number",
  read(text) {
    if (UNLIMITED.test(text)) return Infinity;
    return Number.isInteger(NUMBER.read(text)) ? NUMBER.read(text) : undefined;
  },
};

export const NUMBER: Form<number> = {
  advice: "a number such as 1.5",
  read: (text) => numberIn(text) >= 0 ? numberIn(text) : undefined,
};

export const YES_OR_NO: Form<boolean> = {
  advice: "YES or NO",
  read: (text) =>
    /^(y|yes|true|up|1)$/i.test(text) || (/^(n|no|false|down|0)$/i.test(text) ? false : undefined),
};

/** In seconds. A bare number is minutes, and `0-4` is four hours. */
export const TIME: Form<number> = {
  advice: "minutes, HH:MM:SS, DAYS-HH or DAYS-HH:MM:SS",
  read(text) {
    if (UNLIMITED.test(text)) return Infinity;
    const [, days, first, second = 0, third] = TIME_TEXT.exec(text) ?? [];
    if (first === undefined) return undefined;
    const unit = days === undefined && third === undefined ? MINUTE : HOUR;
    return DAY * Number(days ?? 0) + unit * Number(first) + unit / 60 * Number(second) +
      Number(third ?? 0);
  },
};

/** In MiB, which is also the unit of a bare number. */
export const MEMORY: Form<number> = {
  advice: "megabytes, or a size such as 4G",
  read: (text) => UNLIMITED.test(text) ? Infinity : readAmount(text, "M"),
};

/** `cpu=4,mem=8G,gres/gpu=1`. */
export const TRES = tresForm((name, text) => readAmount(text, name === "mem" ? "M" : ""));

/** `CPU=1.0,Mem=0.25G`, where `G` makes the weight that of a GiB. */
export const TRES_WEIGHTS = tresForm((name, text) => {
  const [, digits = "", prefix] = WITH_PREFIX.exec(text) ?? [], weight = NUMBER.read(digits);
  return weight && weight / readAmount(`1${prefix ?? ""}`, name === "mem" ? "M" : "")!;
});

/** `matlab:4,ansys`, under the names that they have as resources, such as `license/matlab`. */
export const LICENSES: Form<Tres> = {
  advice: "a list such as matlab:4,ansys",
  read(list) {
    const items = itemsOf(list).map((item) => item.split(/[:*]/));
    return TRES.read(items.map(([name, count = 1]) => `license/${name}=${count}`).join());
  },
};

/** One of some words, in any case and with or without its plug-in's prefix, as in `sched/`. */
export function wordForm<Value>(meanings: Readonly<Record<string, Value>>): Form<Value> {
  const byWord = new Map(Object.entries(meanings).map(([word, it]) => [word.toLowerCase(), it]));
  return {
    advice: `one of ${Object.keys(meanings).join(", ")}`,
    read: (text) => byWord.get(text.toLowerCase().replace(/^\w+\//, "")),
  };
}

/** The items of a list with commas. Slurm prints `(null)` for an empty one. */
export function itemsOf(list: string | undefined): string[] {
  if (list === undefined || list === "(null)") return [];
  return list.split(",").map((item) => item.trim()).filter((item) => item !== "");
}

/** The GPUs among generic resources such as `gpu:a100:2(S:0-1),nvme:1`. */
export function readGpus(list: string): { type: string; count: number }[] {
  return itemsOf(list.replace(/\([^)]*\)/g, "")).flatMap((item) => {
    const [name, ...parts] = item.replace(/^gres[:/]/, "").split(/[:=]/);
    if (name !== "gpu") return [];
    const count = /^\d+$/.test(parts.at(-1) ?? "") ? Number(parts.pop()) : 1;
    return [{ type: parts[0] ?? "", count }];
  });
}

function tresForm(readOne: (name: string, text: string) => number | undefined): Form<Tres> {
  return {
    advice: "a list such as cpu=4,mem=8G,gres/gpu=1",
    read(list) {
      const amounts = new Map<string, number>();
      for (const item of itemsOf(list)) {
        const [written = "", text = ""] = item.split("="), name = written.toLowerCase();
        // That is how `sacctmgr` is told to clear a limit.
        if (text === "-1") continue;
        const amount = readOne(name, text);
        if (amount === undefined) return undefined;
        amounts.set(name, amount);
      }
      return amounts;
    },
  };
}

/** A number with an optional binary prefix, in the unit whose prefix is `unit`. */
function readAmount(text: string, unit: "" | "M"): number | undefined {
  const [, digits = "", prefix = unit] = WITH_PREFIX.exec(text) ?? [], value = NUMBER.read(digits);
  const powerOf = (letter: string) => " KMGTP".indexOf(letter.toUpperCase());
  return value && value * 1024 ** (powerOf(prefix) - powerOf(unit));
}

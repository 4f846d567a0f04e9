/** The types of a library function's options, by which they are checked and read from flags. */

import { InputError } from "./errors.ts";
import { suggestion } from "./text/suggest.ts";
import { shown } from "./text/wording.ts";

export interface OptionType {
  /** How a command reads it from a flag. The command reads an `other` by itself. */
  readonly kind: "text" | "texts" | "switch" | "count" | "seconds" | "word" | "other";
  /** Completes `"hosts" takes ...`. */
  readonly expected: string;
  accepts(value: unknown): boolean;
  /** The least value of a `count` or of `seconds`, and the choices of a `word`. */
  readonly least?: number;
  readonly words?: readonly string[];
  readonly isRequired?: boolean;
  /** Whether it names files to read: one path, or an array with paths and `{ file }` among it. */
  readonly isInput?: boolean;
  /** The option's flag, without dashes, unless that is its name in kebab case. */
  readonly flag?: string;
}

export type OptionTypes<Options> = { readonly [Name in keyof Options]-?: OptionType };

export const isText = (value: unknown): value is string => typeof value === "string";

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null &&
  [Object.prototype, null].includes(Object.getPrototypeOf(value));

export const TEXT: OptionType = { kind: "text", expected: "a string", accepts: isText };
export const PATH = {
  ...TEXT,
  expected: "a path",
  accepts: (it: unknown) => isText(it) && it > "",
};
export const INPUT: OptionType = { ...PATH, isInput: true };
export const TEXTS: OptionType = { ...listOf("strings", isText), kind: "texts" };
export const SWITCH: OptionType = {
  kind: "switch",
  expected: "true or false",
  accepts: (value) => typeof value === "boolean",
};

export function listOf(items: string, accepts: (item: unknown) => boolean): OptionType {
  const expected = `an array of ${items}`;
  return { kind: "other", expected, accepts: (it) => Array.isArray(it) && it.every(accepts) };
}

export function countFrom(least: number): OptionType {
  const accepts = (value: unknown) => Number.isSafeInteger(value) && Number(value) >= least;
  return { kind: "count", least, expected: `a whole number of at least ${least}`, accepts };
}

export function secondsFrom(least: number): OptionType {
  const accepts = (value: unknown) => Number.isFinite(value) && Number(value) >= least;
  return { kind: "seconds", least, expected: `a number of seconds from ${least} up`, accepts };
}

export function oneOf(words: readonly string[]): OptionType {
  const expected = `one of ${words.map((word) => `"${word}"`).join(", ")}`;
  return { kind: "word", words, expected, accepts: (it) => isText(it) && words.includes(it) };
}

export function flagOf(name: string, { flag }: OptionType): string {
  return flag ?? name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** Throws an `InputError` for an option that is unknown, missing or of the wrong type. */
export function checkOptions<Options>(options: Options, types: OptionTypes<Options>): void {
  if (!isRecord(options)) throw new InputError(`The options are an object, not ${shown(options)}`);
  const names = Object.keys(types),
    unknown = Object.keys(options).find((it) => !names.includes(it));
  if (unknown !== undefined) {
    throw new InputError(`Unknown option "${unknown}"${suggestion(unknown, names)}`);
  }
  for (const [name, type] of Object.entries<OptionType>(types)) {
    const value = options[name];
    if (value === undefined ? !type.isRequired : type.accepts(value)) continue;
    throw new InputError(`"${name}" takes ${type.expected}, not ${shown(value)}`);
  }
}

/** The input files that `options` name: first the bare paths, in the order of `types`. */
export function inputsOf<Options>(options: Options, types: OptionTypes<Options>): string[] {
  const items = inputNames(types).flatMap((name): unknown => options[name]);
  return [...items, ...items.map((it) => isRecord(it) && it.file)].filter(isText);
}

/** `options` with `change` applied to the path of each input file. */
export function mapInputs<Options>(
  options: Options,
  types: OptionTypes<Options>,
  change: (path: string) => string,
): Options {
  const map = (it: unknown): unknown => {
    if (Array.isArray(it)) return it.map(map);
    return isText(it) ? change(it) : isRecord(it) ? { ...it, file: map(it.file) } : it;
  };
  const changed = inputNames(types).map((name) => [name, map(options[name])]);
  return { ...options, ...Object.fromEntries(changed) };
}

function inputNames<Options>(types: OptionTypes<Options>): (keyof Options)[] {
  return (Object.keys(types) as (keyof Options)[]).filter((name) => types[name].isInput);
}

/** A flag in a message, with the placeholder of its value, as in `--hosts N`. */
const FLAG = /(?<=^|[\s(])(?:--([a-z-]+)|-([A-Z]|w))(?: [A-Z]+\b)?(?![\w/=-]|\.\w)/g;
const SHORT_FLAGS: Record<string, string> = { E: "energy", w: "workload" };

/** Messages name options by their flags. This gives the names that a library's caller writes. */
export function withOptionNames(message: string, types: Record<string, OptionType>): string {
  return message.replace(FLAG, (text, long, short) => {
    const flag = long ?? SHORT_FLAGS[short];
    const name = Object.keys(types).find((name) => flagOf(name, types[name]!) === flag);
    return name === undefined ? text : `"${name}"`;
  });
}

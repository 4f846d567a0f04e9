/** Readers of flags' values and of operands. Each refuses a bad one with the cause and the fix. */

import {
  flagOf,
  InputError,
  type OptionType,
  type OptionTypes,
  parseQuantity,
  suggestion,
  TIME,
} from "../mod.ts";
import type { Arguments } from "./model.ts";

/** The options of a library function, each from its flag. Those of kind `other` are left out. */
export function readFlags<Options>(args: Arguments, types: OptionTypes<Options>): Partial<Options> {
  const read = (flag: string, { kind, least, words }: OptionType) => {
    if (kind === "switch") return true;
    if (kind === "count") return wholeNumber(args, flag, least);
    if (kind === "seconds") return seconds(args.value(flag)!, flag, least!);
    if (kind === "word") return choice(args, flag, words!);
    return kind === "text" ? args.value(flag) : args.values(flag);
  };
  const given = Object.entries<OptionType>(types).flatMap(([name, type]) => {
    const flag = flagOf(name, type);
    return type.kind !== "other" && args.has(flag) ? [[name, read(flag, type)]] : [];
  });
  return Object.fromEntries(given);
}

/** The value of a flag such as `--ranks 64`, or `undefined` if the flag is absent. */
export function wholeNumber(args: Arguments, name: string, minimum = 1): number | undefined {
  const text = args.value(name);
  if (text === undefined) return undefined;
  const number = Number(text);
  if (/^\d+$/.test(text) && Number.isSafeInteger(number) && number >= minimum) return number;
  throw new InputError(`--${name} takes a whole number of at least ${minimum}, not "${text}"`);
}

/** A duration such as `90`, `1.5h` or `30d`. */
function seconds(text: string, name: string, least: number): number {
  const dimension = { ...TIME, advice: '"90" for seconds, or "1.5h" with one of s, m, h, d, w' };
  const value = parseQuantity(text, dimension, "a duration", { file: `--${name}` });
  if (value >= least) return value;
  throw new InputError(`--${name} takes a duration of at least ${least} s, not "${text}"`);
}

/** The value of a flag that takes one of a few words, or `undefined` if the flag is absent. */
export function choice<Word extends string>(
  args: Arguments,
  name: string,
  words: readonly Word[],
): Word | undefined {
  const text = args.value(name);
  if (text === undefined) return undefined;
  const word = words.find((candidate) => candidate === text);
  if (word !== undefined) return word;
  throw new InputError(
    `--${name} takes one of ${words.join(", ")}, not "${text}"${suggestion(text, words)}`,
  );
}

/** The value of a flag that must be given. `placeholder` is its name in the help. */
export function requiredValue(args: Arguments, name: string, placeholder: string): string {
  const text = args.value(name);
  if (text === undefined) throw new InputError(`Missing flag: add --${name} ${placeholder}`);
  return text;
}

/** The operand of a command that takes exactly one. `placeholder` is its name in the help. */
export function onlyOperand({ operands }: Arguments, placeholder: string): string {
  if (operands.length > 1) {
    const found = operands.map((operand) => `"${operand}"`).join(", ");
    throw new InputError(`Expected one ${placeholder}, but found ${operands.length}: ${found}`);
  }
  if (!operands[0]) throw new InputError(`Missing ${placeholder}: add it after the command's name`);
  return operands[0];
}

/** The operand of a command that looks at a live run. */
export function pidOperand(args: Arguments): number {
  const text = onlyOperand(args, "PID");
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InputError(
    `Cannot read "${text}" as a process id: "prony ps" lists those of your runs`,
  );
}

/**
 * Reads a command's words against the options that it declares. `parseArgs` of `node:util` would
 * add 7 ms to every start, and cannot give a flag two words, as `--workflow-start` needs.
 */

import { InputError, suggestion } from "../mod.ts";
import type { Arguments, Option } from "./model.ts";

const SHORT_WITH_NUMBER = /^(-[A-Za-z])(\d.*)$/s, FLAG = /^(-[^=]+)(?:=(.*))?$/s;

/** Throws for any misuse of a flag. Words that ask for help are read as nothing but that. */
export function parseArguments(
  commandName: string,
  words: readonly string[],
  options: readonly Option[],
): Arguments {
  const flagCount = words.includes("--") ? words.indexOf("--") : words.length;
  const head = words.slice(0, flagCount), operands: string[] = [];
  const given = new Map<string, string[]>();
  const rest = (head.includes("--help") || head.includes("-h") ? ["--help"] : head).reverse();
  for (let word; (word = rest.pop()) !== undefined;) {
    const [, flag, attached] = SHORT_WITH_NUMBER.exec(word) ?? FLAG.exec(word) ?? [];
    if (flag === undefined) {
      operands.push(word);
      continue;
    }
    const named = findOptions(flag, options);
    if (named === undefined) throw unknownFlag(flag, commandName, options);
    for (const option of named) {
      if (option.value === undefined && attached !== undefined) {
        throw new InputError(`${flag} takes no value: write it alone`);
      }
      const taken = option.value === undefined ? [] : takeValues(option, attached, rest);
      while (option.takesList && rest.at(-1)?.startsWith("-") === false) {
        taken.push(...takeValues(option, undefined, rest));
      }
      given.set(option.name, [...given.get(option.name) ?? [], ...taken]);
    }
  }
  const values = (name: string): string[] => given.get(name) ?? [];
  for (const { name, repeatable, verbatimWords = 1 } of options) {
    const [first] = values(name), second = values(name)[verbatimWords];
    if (second === undefined || repeatable) continue;
    throw new InputError(`--${name} is given as both "${first}" and "${second}": keep one`);
  }
  return {
    operands: operands.concat(words.slice(flagCount + 1)),
    has: (name) => given.has(name),
    value: (name) => values(name).at(-1),
    values,
  };
}

/** The option that a flag names, or the switches that share its dash, as in `-Eq`. */
function findOptions(flag: string, options: readonly Option[]): Option[] | undefined {
  const option = options.find(({ name, short, alias = name }) =>
    flag === `--${name}` || flag === `--${alias}` || flag.slice(1) === short
  );
  if (option !== undefined) return [option];
  const switches = [...flag.slice(1)].map((letter) =>
    options.find(({ short, value }) => short === letter && value === undefined)
  );
  return switches.every((found) => found !== undefined) ? switches : undefined;
}

/** Takes an option's words off `rest`, which has the next word last. */
function takeValues(option: Option, attached: string | undefined, rest: string[]): string[] {
  const { verbatimWords } = option, taken = attached === undefined ? [] : [attached];
  while (taken.length < (verbatimWords ?? 1)) {
    const word = rest.pop();
    if (word === undefined) throw missingValue(option);
    if (verbatimWords === undefined && word.startsWith("-")) {
      throw /^-[\d.]/.test(word) ? negativeValue(word) : missingValue(option);
    }
    taken.push(word);
  }
  if (verbatimWords === undefined && taken[0] === "") throw missingValue(option);
  return taken;
}

function negativeValue(word: string): InputError {
  return new InputError(`Unknown flag "${word}": write a negative value as --FLAG=${word}`);
}

function missingValue({ name, value }: Option): InputError {
  return new InputError(`--${name} needs a value: write --${name} ${value}`);
}

function unknownFlag(flag: string, commandName: string, options: readonly Option[]): InputError {
  if (/^-[\d.]/.test(flag)) return negativeValue(flag);
  const known = options.map(({ name }) => `--${name}`);
  // A lone letter is about as close to one name as to any other.
  const hint = /^--?.$/.test(flag) ? "" : suggestion(flag, known);
  return new InputError(
    `Unknown flag "${flag}"${hint || "."} "prony ${commandName} --help" lists the flags.`,
  );
}

/** Reads a command's words against the options that it declares. */

import { parseArgs } from "@std/cli/parse-args";
import { InputError } from "../../base/errors.ts";
import { suggestion } from "../../base/text/suggest.ts";
import type { Arguments, Option } from "../command.ts";

/** Throws for any misuse of a flag. Words that ask for help are read as nothing but that. */
export function parseArguments(
  commandName: string,
  words: readonly string[],
  options: readonly Option[],
): Arguments {
  const flagCount = words.includes("--") ? words.indexOf("--") : words.length;
  const head = words.slice(0, flagCount);
  const asksForHelp = head.includes("--help") || head.includes("-h");
  const { rest, verbatim } = takeVerbatim(asksForHelp ? ["--help"] : head, options);
  const spelledOut = rest.flatMap((word) => splitSwitches(word, options))
    .map((word) => spellOut(word, commandName, options));

  const valued = options.filter(({ value }) => value !== undefined);
  const valuedNames = valued.map(({ name }) => name);
  const parsed: Record<string, unknown> = parseArgs([...spelledOut, ...words.slice(flagCount)], {
    boolean: options.filter(({ value }) => value === undefined).map(({ name }) => name),
    // Naming "_" keeps an operand such as "007" from becoming a number.
    string: [...valuedNames, "_"],
    collect: valuedNames,
  });
  const values = (name: string): string[] => {
    const given = verbatim.get(name) ?? parsed[name];
    return Array.isArray(given) ? given.map(String) : [];
  };
  for (const option of valued) checkValues(option, values(option.name));
  return {
    operands: values("_"),
    has: (name) => parsed[name] === true || values(name).length > 0,
    value: (name) => values(name).at(-1),
    values,
  };
}

function findOption(flag: string, options: readonly Option[]): Option | undefined {
  return options.find(({ name, short, alias = name }) =>
    flag === `--${name}` || flag === `--${alias}` || flag.slice(1) === short
  );
}

/** Sets aside the values that `parseArgs` would take for flags or operands. */
function takeVerbatim(words: readonly string[], options: readonly Option[]) {
  const rest: string[] = [], verbatim = new Map<string, string[]>();
  for (let index = 0; index < words.length; index++) {
    const [, flag = "", attached] = /^(--[^=]+)(?:=(.*))?$/s.exec(words[index]!) ?? [];
    const option = findOption(flag, options);
    if (option?.verbatimWords === undefined) {
      rest.push(words[index]!);
      continue;
    }
    const taken = attached === undefined ? [] : [attached];
    while (taken.length < option.verbatimWords) {
      if (++index === words.length) throw missingValue(option);
      taken.push(words[index]!);
    }
    verbatim.set(option.name, [...verbatim.get(option.name) ?? [], ...taken]);
  }
  return { rest, verbatim };
}

/** Reads `-Eq` as `-E -q`. */
function splitSwitches(word: string, options: readonly Option[]): string[] {
  if (!/^-[A-Za-z]{2,}$/.test(word)) return [word];
  const flags = [...word.slice(1)].map((letter) => `-${letter}`);
  const switches = options.filter(({ value }) => value === undefined);
  return flags.every((flag) => findOption(flag, switches)) ? flags : [word];
}

/**
 * Checks a flag and gives its long form. Left to itself, `parseArgs` would read `-platform` as
 * eight flags, and `--json=no` as yes.
 */
function spellOut(word: string, commandName: string, options: readonly Option[]): string {
  const parts = /^(-[A-Za-z])(\d.*)$/s.exec(word) ?? /^(-[^=]+)(?:=(.*))?$/s.exec(word);
  if (!parts) return word;
  const flag = parts[1]!, attached = parts[2];
  const option = findOption(flag, options);
  if (!option) throw unknownFlag(flag, commandName, options);
  if (attached === undefined) return `--${option.name}`;
  if (option.value === undefined) throw new InputError(`${flag} takes no value: write it alone`);
  return `--${option.name}=${attached}`;
}

function missingValue({ name, value }: Option): InputError {
  return new InputError(`--${name} needs a value: write --${name} ${value}`);
}

function checkValues(option: Option, given: readonly string[]): void {
  const { name, repeatable, verbatimWords } = option;
  if (given.includes("") && verbatimWords === undefined) throw missingValue(option);
  if (given.length > 1 && !repeatable) {
    throw new InputError(`--${name} is given as both "${given[0]}" and "${given[1]}": keep one`);
  }
}

function unknownFlag(flag: string, commandName: string, options: readonly Option[]): InputError {
  if (/^-[\d.]/.test(flag)) {
    return new InputError(`Unknown flag "${flag}": write a negative value as --FLAG=${flag}`);
  }
  const known = options.map(({ name }) => `--${name}`);
  // A lone letter is about as close to one name as to any other.
  const hint = /^--?.$/.test(flag) ? "" : suggestion(flag, known);
  return new InputError(
    `Unknown flag "${flag}"${hint || "."} "prony ${commandName} --help" lists the flags.`,
  );
}

/** Reads a command's words against the options that it declares. */

import { parseArgs } from "@std/cli/parse-args";
import { InputError } from "../base/errors.ts";
import { suggestion } from "../base/suggest.ts";
import type { Arguments, Option } from "./command.ts";

/** Throws for any misuse of a flag, unless the words also ask for help. */
export function parseArguments(
  commandName: string,
  words: readonly string[],
  options: readonly Option[],
): Arguments {
  const valued = options.filter((option) => option.value !== undefined);
  const valuedNames = valued.map((option) => option.name);
  const unknownFlags: string[] = [];
  const parsed: Record<string, unknown> = parseArgs(words, {
    boolean: options.filter((option) => option.value === undefined).map((option) => option.name),
    // Naming "_" keeps an operand such as "007" from becoming a number.
    string: [...valuedNames, "_"],
    collect: valuedNames,
    alias: Object.fromEntries(options.flatMap(({ name, short }) => short ? [[name, short]] : [])),
    unknown: (word: string, key?: string) => {
      if (key !== undefined) unknownFlags.push(word.split("=")[0]!);
      return key === undefined;
    },
  });
  const values = (name: string): string[] => {
    const given = parsed[name];
    return Array.isArray(given) ? given.map(String) : [];
  };

  if (parsed.help !== true) {
    // In "-p -x" or "-n -1" the missing value says more than the stray flag does.
    const misspelt = unknownFlags.find((flag) => !/^-[\d.]/.test(flag));
    if (misspelt !== undefined) throw unknownFlag(misspelt, commandName, options);
    for (const option of valued) checkValues(option, values(option.name));
    if (unknownFlags[0] !== undefined) throw unknownFlag(unknownFlags[0], commandName, options);
  }
  return {
    operands: values("_"),
    has: (name) => parsed[name] === true || values(name).length > 0,
    value: (name) => values(name).at(-1),
    values,
  };
}

function checkValues({ name, value, repeatable }: Option, given: readonly string[]): void {
  if (given.includes("")) {
    throw new InputError(
      `--${name} needs a value: write --${name} ${value}, or --${name}=${value} if it starts with "-"`,
    );
  }
  if (given.length > 1 && !repeatable) {
    throw new InputError(`--${name} is given as both "${given[0]}" and "${given[1]}": keep one`);
  }
}

function unknownFlag(flag: string, commandName: string, options: readonly Option[]): InputError {
  const known = options.map(({ name }) => `--${name}`);
  // A lone letter is close to every short name, so no suggestion would mean anything.
  const hint = /^-.$/.test(flag) ? "" : suggestion(flag, known);
  return new InputError(
    `Unknown flag "${flag}"${hint || "."} "prony ${commandName} --help" lists the flags.`,
  );
}

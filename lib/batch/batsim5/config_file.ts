/**
 * Batsim 5's flags in a file, one `NAME=VALUE` to a line. Batsim reads TOML and INI with one reader,
 * to which a list needs no brackets and a text no quotes, so a strict one would refuse its files.
 */

import { type Arguments, type Option, parseArguments } from "../../base/flags/mod.ts";
import { readInputText, unlessItFails, writeWholeFile } from "../../base/io/mod.ts";
import { InputError, type Place, suggestion } from "../../base/mod.ts";
import { BATSIM_5_CHOICES } from "./flags.ts";

const KIND = "configuration";
const LONG_TEXT = String.raw`"""[^]*?"""(?!")|'''[^]*?'''(?!')`;
const TEXT = String.raw`${LONG_TEXT}|"(?:[^"\\]|\\.)*"|'[^']*'`;
const COMMENT = "[#;].*$";
const LIST = String.raw`\[(?:${TEXT}|${COMMENT}|[^\]"'#;])*\]`;
/** A line, or as many lines as a list in brackets or a text in triple quotes takes. */
const ENTRY = new RegExp(String.raw`^(?:[ \t]*[\w-]+\s*=\s*(?:${LIST}|${LONG_TEXT}))?.*`, "gm");
const VALUE_OR_COMMENT = new RegExp(String.raw`${TEXT}|${COMMENT}|[^\s,[\]]+`, "gm");
const NOT_SAVED = ["config", "gen-config", "dump-execution-context", "version", "simgrid-version"];

/** `words` with the flags of their `--config` in its place. A flag among the words wins. */
export function withConfig(
  words: readonly string[],
  options: readonly Option[],
  locate = (path: string) => path,
): readonly string[] {
  const args = parseArguments("batch", words, options), path = args.value("config");
  if (path === undefined) return words;
  const file = locate(path), text = readInputText(file, KIND);
  const added = [...text.matchAll(ENTRY)].flatMap(({ 0: entry, index }) => {
    const place = { file, line: text.slice(0, index).split("\n").length };
    return /^\s*([#;[]|$)/.test(entry) ? [] : wordsOf(entry, options, args, place);
  });
  const kept = words.filter((word, at) =>
    !/^(-c|--config)(=|$)/.test(word) && !/^(-c|--config)$/.test(words[at - 1] ?? "")
  );
  // Without `--config`, nothing else may tell the version.
  return [
    ...args.has("batsim") || added.includes("--batsim=5") ? [] : ["--batsim=5"],
    ...added,
    ...kept,
  ];
}

function wordsOf(entry: string, options: readonly Option[], given: Arguments, place: Place) {
  const [, key = "", rest = "true"] = /^\s*([^=]*?)\s*(?:=(.*))?$/s.exec(entry)!;
  const option = options.find(({ name, alias }) => key === name || key === alias);
  if (option === undefined || NOT_SAVED.includes(option.name)) {
    const hint = suggestion(key, options.map(({ name }) => name).filter((name) => name !== key));
    throw new InputError(`Cannot set "${key}"${hint || ": write a flag's long name"}`, place);
  }
  const { name, verbatimWords = 1 } = option;
  const tokens = rest.match(VALUE_OR_COMMENT) ?? [];
  const values = tokens.filter((token) => !/^[#;]/.test(token)).map(unquoted);
  if (given.has(name)) return [];
  if (option.value === undefined) {
    if (/^(true|on|yes|1)$/i.test(values.join())) return [`--${name}`];
    if (/^(false|off|no|0)$/i.test(values.join())) return [];
    throw new InputError(`"${key}" is a switch: set it to true or false`, place);
  }
  if (values.length % verbatimWords !== 0) {
    throw new InputError(
      `"${key}" takes two texts: write ["${option.value.replace(" ", '", "')}"]`,
      place,
    );
  }
  const numbered: readonly string[] = BATSIM_5_CHOICES[name as keyof typeof BATSIM_5_CHOICES] ?? [];
  return values.flatMap((value, at) =>
    at % verbatimWords > 0 ? value : `--${name}=${numbered[parseInt(value)] ?? value}`
  );
}

function unquoted(value: string): string {
  // A line break that follows the opening quotes is no part of the text.
  const [, quote, text = value] = /^("""|'''|"|')(?:\r?\n)?(.*)\1$/s.exec(value) ?? [];
  if (!quote?.startsWith('"')) return text;
  return text.replace(/\\(u\w{4}|.)/g, (it) => unlessItFails(() => JSON.parse(`"${it}"`)) ?? it);
}

/** Writes the flags that are given, as INI if the path ends in `.ini` and otherwise as TOML. */
export function writeConfig(path: string, args: Arguments, options: readonly Option[]): void {
  const saved = options.filter(({ name }) => args.has(name) && !NOT_SAVED.includes(name));
  const lines = saved.map(({ name }) => {
    const values = args.values(name).map((value) => JSON.stringify(value));
    const list = path.endsWith(".ini") ? values.join(" ") : `[${values.join(", ")}]`;
    return `${name}=${values.length > 1 ? list : values[0] ?? true}\n`;
  });
  writeWholeFile(path, KIND, lines);
}

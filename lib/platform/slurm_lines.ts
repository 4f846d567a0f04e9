/** Cuts one of Slurm's `.conf` files, and those that it includes, into settings. */

import { basename, dirname, isAbsolute, join, resolve } from "@std/path";
import { InputError, type Place } from "../base/mod.ts";
import { readInputText, statusOf } from "../base/io/mod.ts";

/** One `KEY=VALUE`. */
export interface SlurmSetting {
  /** As it was written. */
  readonly key: string;
  readonly text: string;
  readonly place: Place;
}

const SETTING = /\s*([\w.]+)\s*=\s*(?:"([^"]*)"|(\S*))/y;

/** The settings of each line that has some, in order. `files` collects those that are read. */
export function readConfLines(file: string, files: string[]): SlurmSetting[][] {
  const lines: SlurmSetting[][] = [];
  const read = (file: string, includers: readonly string[]) => {
    files.push(file);
    for (const [text, place] of recordsOf(file)) {
      const [, name] = /^\s*include\s+"?([^"]*)"?$/i.exec(text) ?? [];
      if (name === undefined) {
        lines.push(settingsOf(text, place));
        continue;
      }
      const cluster = lines.flat().findLast(({ key }) => /^clustername$/i.test(key))?.text ?? "";
      const open = [...includers, resolve(file)];
      read(findIncluded(name.replaceAll("%c", cluster), open, place), open);
    }
  };
  read(file, []);
  return lines;
}

/** Each line without its comment, joined to the next if it ends in a backslash. */
function* recordsOf(file: string): Generator<[text: string, place: Place]> {
  const lines = readInputText(file, "Slurm configuration").split(/\r\n?|\n/);
  let record = "", line = 1;
  for (const [index, text] of [...lines, ""].entries()) {
    if (record === "") line = index + 1;
    record += text.replace(/(?<!\\)#.*/s, "").trimEnd();
    if (record.endsWith("\\")) record = record.slice(0, -1);
    else if (record !== "") {
      yield [record, { file, line }];
      record = "";
    }
  }
}

function settingsOf(text: string, place: Place): SlurmSetting[] {
  const settings: SlurmSetting[] = [];
  for (let at = SETTING.lastIndex = 0; at < text.length; at = SETTING.lastIndex) {
    const [, key, quoted, bare] = SETTING.exec(text) ?? [];
    if (key === undefined) {
      const fix = text.includes("\0")
        ? "save the file as UTF-8"
        : "write KEY=VALUE, with no blank inside the value";
      // The word may be part of a password.
      const subject = settings.length > 0 ? `what follows ${settings.at(-1)!.key}` : "this line";
      throw new InputError(`Cannot read ${subject}: ${fix}`, place);
    }
    settings.push({ key, text: quoted ?? bare!, place });
  }
  return settings;
}

/** A configuration that was copied from its cluster still names the paths that it had there. */
function findIncluded(name: string, open: readonly string[], place: Place): string {
  const folder = dirname(place.file);
  const isElsewhere = isAbsolute(name) && !name.startsWith(`${resolve(folder)}/`);
  const candidates = isElsewhere
    ? [join(folder, basename(dirname(name)), basename(name)), join(folder, basename(name)), name]
    : [isAbsolute(name) ? name : join(folder, name)];
  const present = candidates.filter((path) => statusOf(path));
  const found = present.find((path) => !open.includes(resolve(path)));
  if (found !== undefined) return found;
  const cause = present.length > 0
    ? "it includes itself, so remove this line"
    : "there is no such file, so copy it beside this one";
  throw new InputError(`Cannot include "${name}": ${cause}`, place);
}

/**
 * Stands in for `@std/cli/parse-args` where JSR cannot be reached. It does not build on `node:util`,
 * which would be loaded at every start. Values and operands are always kept as strings.
 */

interface ParseOptions {
  readonly boolean?: readonly string[];
  readonly string?: readonly string[];
  readonly collect?: readonly string[];
  readonly alias?: Readonly<Record<string, string>>;
  /** Called for operands, with no key, and for undeclared flags. `false` drops the word. */
  readonly unknown?: (word: string, key?: string) => unknown;
}

interface Args {
  readonly _: (string | number)[];
  [name: string]: unknown;
}

interface Flag {
  readonly key: string;
  readonly attachedValue?: string;
}

export function parseArgs(words: readonly string[], options: ParseOptions = {}): Args {
  const { boolean = [], string = [], collect = [], alias = {}, unknown } = options;
  const longNames = new Map(Object.entries(alias).map(([long, short]) => [short, long]));
  const args: Args = { _: [] };
  for (const name of boolean) args[name] = false;
  for (const name of collect) args[name] = [];

  const end = words.includes("--") ? words.indexOf("--") : words.length;
  for (let index = 0; index < end; index++) {
    const word = words[index]!;
    const flags = flagsIn(word);
    if (flags.length === 0 && unknown?.(word) !== false) args._.push(word);
    for (const flag of flags) {
      const name = longNames.get(flag.key) ?? flag.key;
      const isSwitch = boolean.includes(name);
      const next = flag === flags.at(-1) && index + 1 < end ? words[index + 1]! : "";
      const takesNext = !isSwitch && flag.attachedValue === undefined && /^[^-]/.test(next);
      const text = takesNext ? words[++index] : flag.attachedValue;
      if (!isSwitch && !string.includes(name) && unknown?.(word, flag.key) === false) continue;
      const value = isSwitch ? text !== "false" : text ?? (string.includes(name) ? "" : true);
      args[name] = collect.includes(name) ? [...args[name] as unknown[], value] : value;
    }
  }
  args._.push(...words.slice(end + 1));
  return args;
}

/** One flag for `--name[=VALUE]`, several for `-ab[=VALUE]` or `-ab4`, and none for an operand. */
function flagsIn(word: string): Flag[] {
  const long = /^--(.+?)(?:=(.*))?$/s.exec(word);
  if (long) return [{ key: long[1]!, attachedValue: long[2] }];
  const short = /^-(.[A-Za-z]*)(?:=(.*)|(.+))?$/s.exec(word);
  if (!short) return [];
  const letters = [...short[1]!];
  return letters.map((key, index) => ({
    key,
    attachedValue: index === letters.length - 1 ? short[2] ?? short[3] : undefined,
  }));
}

/**
 * Stands in for `@std/cli/parse-args` where JSR cannot be reached, for declared long flags and for
 * operands kept as strings. It does not build on `node:util`, which would slow every start.
 */

interface ParseOptions {
  readonly boolean?: readonly string[];
  readonly string?: readonly string[];
  readonly collect?: readonly string[];
}

export function parseArgs(
  words: readonly string[],
  options: ParseOptions,
): Record<string, unknown> {
  const { boolean: switches = [], collect: lists = [] } = options;
  const operands: string[] = [];
  const args: Record<string, unknown> = { _: operands };
  for (const name of switches) args[name] = false;
  for (const name of lists) args[name] = [];

  const rest = [...words];
  for (let word = rest.shift(); word !== undefined && word !== "--"; word = rest.shift()) {
    const [, name, attached] = /^--(.+?)(?:=(.*))?$/s.exec(word) ?? [];
    if (name === undefined) {
      operands.push(word);
    } else if (switches.includes(name)) {
      const value = attached ?? (/^(true|false)$/.test(rest[0] ?? "") ? rest.shift() : "true");
      args[name] = value !== "false";
    } else {
      const value = attached ?? (/^[^-]/.test(rest[0] ?? "") ? rest.shift() : "");
      const earlier = args[name];
      args[name] = Array.isArray(earlier) ? [...earlier, value] : value;
    }
  }
  operands.push(...rest);
  return args;
}

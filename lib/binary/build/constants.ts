/** Gives back to the bundle the constants that the bundler has made variable. Nothing moves. */

/** The bundler starts each module with a comment that names its file. */
const MODULE_START = /^(?=\/\/ \S+\.[cm]?[jt]s$)/m;
const ENUM = /^var (\w+) = \/\* @__PURE__ \*\/ function\(\w+\) \{\n((?: {2}.*\n)+)/gm;
const MEMBER = /\["(\w+)"\] = (-?\d+)\]/g;
const IMPORT = /^import \{([^}]*)\} from "\.\/(.+)";$/gm;

/** By `Enum.Member`. */
type Values = Map<string, string>;

/**
 * The bundler turns every top-level declaration into a `var`, which V8 loads again at each use. Ours
 * are never assigned twice, and as a `const` each is folded into the code.
 */
export function withConstantsRestored(bundle: string): string {
  return inOwnModules(bundle, (module) =>
    module.replaceAll(/^var (?=\w+ = )/gm, "const ")
      // An enum is built on its own earlier value, which a `const` does not have.
      .replaceAll(/^\}\(\w+ \|\| \{\}\);$/gm, "}({});"));
}

/**
 * Writes each member of a `const enum` as its number, as TypeScript's own compiler does. V8 cannot
 * fold one that comes from another chunk, and looks all of them up until the code is hot.
 */
export function withEnumsInlined(chunk: string, chunks: ReadonlyMap<string, string>): string {
  const values = enumValuesIn(chunk);
  for (const [, names, file] of chunk.matchAll(IMPORT)) {
    const imported = names!.split(",").map((name) => name.trim());
    for (const [member, value] of enumValuesIn(chunks.get(file!) ?? "")) {
      if (imported.includes(member.split(".")[0]!)) values.set(member, value);
    }
  }
  return inOwnModules(chunk, (module) =>
    module.replaceAll(
      /(?<![\w.])[A-Z]\w*\.[A-Z]\w*/g,
      (member) => values.get(member)?.padEnd(member.length) ?? member,
    ));
}

function enumValuesIn(chunk: string): Values {
  const values: Values = new Map();
  for (const [, name, body] of chunk.matchAll(ENUM)) {
    for (const [, member, value] of body!.matchAll(MEMBER)) {
      values.set(`${name}.${member}`, `(${value})`);
    }
  }
  return values;
}

export function inOwnModules(bundle: string, rewrite: (module: string) => string): string {
  const modules = bundle.split(MODULE_START);
  return modules.map((module) => module.startsWith("// lib/") ? rewrite(module) : module).join("");
}

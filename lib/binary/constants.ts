/** The bundler starts each module with a comment that names its file. */
const MODULE_START = /^(?=\/\/ \S+\.[cm]?[jt]s$)/m;

/**
 * The bundler turns every top-level declaration into a `var`, which V8 loads again at each use. Ours
 * are never assigned twice, and as a `const` each is folded into the code. No line moves.
 */
export function withConstantsRestored(bundle: string): string {
  return bundle.split(MODULE_START).map((module) => {
    if (!module.startsWith("// lib/")) return module;
    return module.replaceAll(/^var (?=\w+ = )/gm, "const ")
      // An enum is built on its own earlier value, which a `const` does not have.
      .replaceAll(/^\}\(\w+ \|\| \{\}\);$/gm, "}({});");
  }).join("");
}

import { inOwnModules } from "./constants.ts";

/** One that extends another is left alone, so that no two private names of an object can meet. */
const BASE_CLASS = /^(?:const|var) \w+ = class (?:\w+ )?\{\n[^]*?^\};$/gm;
const PRIVATE_NAME = /(?<=\.|^ {2}(?:(?:get|set|async|static) )*)#(?=[a-z])/gm;
const BRAND_CHECK = /#([a-z]\w*) in /g;
const CONSTRUCTOR = /^ {2}constructor\([^]*?^ {2}\}$/m;
const BARE_FIELD = /^ {2}([\w$]+);$/gm;

/**
 * Until a function is hot, V8 is slower with a private member than with a plain one. And a field
 * that starts as `undefined` is never taken for a constant or a number. So `#name` becomes `$name`,
 * and a field that the constructor always sets is not declared. No line moves. It suits only a
 * bundle that no code of a user's can reach into.
 */
export function withPlainFields(bundle: string): string {
  return inOwnModules(bundle, (module) =>
    module.replaceAll(BASE_CLASS, (declaration) => {
      const plain = declaration.replaceAll(PRIVATE_NAME, "$$").replaceAll(
        BRAND_CHECK,
        '"$$$1" in ',
      );
      const constructor = CONSTRUCTOR.exec(plain)?.[0] ?? "";
      return plain.replaceAll(
        BARE_FIELD,
        (line, name) => constructor.includes(`\n    this.${name} = `) ? "" : line,
      );
    }));
}

import { assertEquals } from "@std/assert";
import { withPlainFields } from "../../lib/binary/build/plain_fields.ts";

const BUNDLE = `// lib/a.ts
var Base = class _Base {
  #count;
  #later;
  static #made = 0;
  constructor(count) {
    this.#count = count;
    if (count < 0) this.#later = "#text";
    _Base.#made++;
  }
  get #double() {
    return 2 * this.#count;
  }
  describe(other) {
    return [this.#double, this.#later, _Base.#made, #count in other];
  }
};
var Derived = class extends Base {
  #count = 7;
  get own() {
    return this.#count;
  }
};
`;

Deno.test("a class with plain fields behaves the same, and its subclass keeps its own", () => {
  const use = `const one = new Derived(3), other = new Base(-1);
    return [one.describe(other), other.describe({}), one.own, Object.keys(one)];`;
  const plain = withPlainFields(BUNDLE),
    answers = [[6, undefined, 2, true], [-2, "#text", 2, false], 7];
  assertEquals(new Function(BUNDLE + use)(), [...answers, []]);
  assertEquals(new Function(plain + use)(), [...answers, ["$later", "$count"]]);
  assertEquals(plain.split("\n").length, BUNDLE.split("\n").length);
});

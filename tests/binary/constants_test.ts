import { assertEquals } from "@std/assert";
import { withConstantsRestored, withEnumsInlined } from "../../lib/binary/build/constants.ts";

Deno.test("only our own top-level declarations become constants", () => {
  const bundle = (keyword: string, enumSeed: string) =>
    [
      "// ../npm/package/index.js",
      "var counter = 0;",
      "// lib/base/kinds.ts",
      `${keyword} LIMIT = 3;`,
      `${keyword} Kind = /* @__PURE__ */ function(Kind2) {`,
      "  var inner = 1;",
      `}(${enumSeed});`,
      "var assignedLater;",
      "// ../npm/package/more.mjs",
      "var total = 0;",
    ].join("\n");
  assertEquals(withConstantsRestored(bundle("var", "Kind || {}")), bundle("const", "{}"));
});

Deno.test("the members of a chunk's own and imported enums become numbers, and no column moves", () => {
  const declaring = (name: string, value: number) =>
    `// lib/a.ts\nvar ${name} = /* @__PURE__ */ function(${name}2) {\n` +
    `  ${name}2[${name}2["One"] = ${value}] = "One";\n  return ${name}2;\n}({});\n`;
  const chunks = new Map([["a.js", declaring("Far", -1) + declaring("Hidden", 3)]]);
  const head = `import {\n  Far\n} from "./a.js";\n${declaring("Near", 2)}`;
  const others = "x.Far.One, Hidden.One, Near.Two, Near.One2\n// ../npm/b.js\nNear.One";
  assertEquals(
    withEnumsInlined(`${head}1 - Far.One, Near.One, ${others}`, chunks),
    `${head}1 - (-1)   , (2)     , ${others}`,
  );
});

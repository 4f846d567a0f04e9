import { assertEquals } from "@std/assert";
import { withConstantsRestored } from "../../lib/binary/constants.ts";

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

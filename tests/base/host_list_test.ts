import { assertEquals, assertThrows } from "@std/assert";
import { expandHostList, InputError } from "../../lib/base/mod.ts";

Deno.test("a host list keeps its order and the width of its numbers", () => {
  assertEquals(
    expandHostList("n[09-10,7],login r[1-2]c[1-2]-ib").join(),
    [
      "n09,n10,n7,login",
      "r1c1-ib,r1c2-ib,r2c1-ib,r2c2-ib",
    ].join(),
  );
  assertEquals(expandHostList(""), []);
});

Deno.test("a damaged or absurd host list is refused", () => {
  for (const list of ["n[1-4", "n1]", "n[4-1]", "n[a-c]", "n[]", "n[1-9999]x[1-9999]"]) {
    assertThrows(() => expandHostList(list), InputError, "Cannot read the host list");
  }
});

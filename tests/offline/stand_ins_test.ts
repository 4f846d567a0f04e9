/** These go through the `@std` names, so with JSR or a checkout they hold the real packages to it. */

import {
  assert,
  assertAlmostEquals,
  assertEquals,
  assertMatch,
  assertRejects,
  assertStringIncludes,
  assertThrows,
} from "@std/assert";
import * as path from "@std/path";
import { resolve as resolveInNode } from "node:path";
import manifest from "../../deno.json" with { type: "json" };
import offline from "../../lib/offline/import_map.json" with { type: "json" };

Deno.test("the offline import map has the same npm packages as deno.json", () => {
  const fromNpm = ({ imports }) =>
    Object.entries(imports).filter(([, to]) => to.startsWith("npm:"));
  assertEquals(fromNpm(offline).sort(), fromNpm(manifest).sort());
});

Deno.test("every assertion fails when it should", async () => {
  const fail = (message) => {
    throw new RangeError(message);
  };
  const wrong = [
    () => assert(0),
    () => assertEquals([1, { a: 2 }], [1, { a: "2" }]),
    () => assertAlmostEquals(1, 1.001),
    () => assertAlmostEquals(NaN, 1, 1),
    () => assertMatch("abc", /^b/),
    () => assertStringIncludes("abc", "ac"),
    () => assertThrows(() => {}, Error),
    () => assertThrows(() => fail("a"), TypeError),
    () => assertThrows(() => fail("a"), RangeError, "b"),
    () => assertRejects(() => Promise.resolve(), Error),
    () => assertRejects(() => Promise.reject(new Error("a")), Error, "b"),
  ];
  for (const assertion of wrong) {
    const [{ status }] = await Promise.allSettled([Promise.try(assertion)]);
    if (status !== "rejected") fail(`${assertion} passed`);
  }
});

Deno.test("paths are joined, split and turned into URLs", () => {
  assertEquals(path.join("a", "../b", "c.xml"), "b/c.xml");
  const folders = {
    "/a/b.c": "/a",
    "a//b//": "a",
    "../a": "..",
    "/a": "/",
    "/": "/",
    "a/": ".",
    "": ".",
  };
  for (const [name, folder] of Object.entries(folders)) assertEquals(path.dirname(name), folder);
  assertEquals([path.basename("/a/b.c"), path.basename("/a/b.c", ".c")], ["b.c", "b"]);
  assertEquals([path.isAbsolute("/a"), path.isAbsolute("a")], [true, false]);
  assertEquals(path.relative("/a/b", "/a/c"), "../c");
  const parts = ["/", "/a//b/", "../..", "./c d", "/..", "e/../f/."];
  for (const one of parts) {
    for (const other of parts) assertEquals(path.resolve(one, other), resolveInNode(one, other));
  }
  assertEquals(path.toFileUrl("/a b").href, "file:///a%20b");
  assertEquals(path.fromFileUrl("file:///a%20b"), "/a b");
});

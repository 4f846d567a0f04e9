import { assert, assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import { licenses } from "../../lib/binary/build/licenses.ts";
import { inProject, runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";

const titles = (text) => [...text.matchAll(/^== (.*)$/gm)].map(([, title]) => title);

testWithBinary("--licenses lists what is bundled, and not what only the tests use", async () => {
  const { status, stdout } = await runProny(["--licenses"]);
  assertEquals(status, 0);
  const names = titles(stdout).map((title) => title.split(" ")[0]);
  // d3-scale is in the report's page alone, and xmlchars comes with saxes.
  for (const name of ["prony", "Deno", "saxes", "xmlchars", "d3-dsv", "d3-scale"]) {
    assert(names.includes(name), `${name} is not among ${names}`);
  }
  assert(!names.includes("playwright-core"));
  assertEquals(titles(stdout).filter((title) => title.includes("undefined")), []);
  assertStringIncludes(stdout, Deno.readTextFileSync(inProject("LICENSE")));
  assertStringIncludes(stdout, "Mike Bostock");
});

Deno.test("a package is listed once, from its own metadata, wherever it comes from", () => {
  using folder = new TemporaryFolder();
  folder.write("a/package.json", '{"name": "a", "version": "1.2.3", "license": "ISC"}');
  folder.write("a/esm/package.json", '{"type": "module"}');
  folder.write("a/Licence.md", "The terms of a.");
  folder.write("cli/deno.json", '{"name": "@std/cli", "version": "1.0.0"}');
  const text = "// Copyright 2018-2026 the Deno authors. MIT license.\n";
  const locations = [
    ...["a/esm/one.js", "a/two.js", "cli/mod.ts"].map((name) => folder.file(name)),
    "https://example.org/@std/path/1.1.6/posix/join.ts",
    inProject("lib/offline/path.ts"),
  ];
  const listed = licenses(locations.map((location) => ({ location, text })));
  assertEquals(titles(listed).slice(2), [
    "@std/cli 1.0.0 (MIT)",
    "@std/path 1.1.6 (MIT)",
    "a 1.2.3 (ISC)",
  ]);
  assertStringIncludes(listed, "The terms of a.");
  assertThrows(() => licenses([{ location: locations[2], text: "" }]), Error, "states none");
});

/** Runs every `@example` of the public API, in a folder that holds the files of `prony examples`. */

import { assert, assertEquals } from "@std/assert";
import { dirname, join, toFileUrl } from "@std/path";
import { cpSync } from "node:fs";
import * as prony from "../../lib/mod.ts";
import { inProject, TemporaryFolder } from "../support/prony.ts";

const DOOR = inProject("lib/mod.ts"), DOOR_TEXT = Deno.readTextFileSync(DOOR);
const NAMED = [...DOOR_TEXT.matchAll(/^export [^;(]* from "(\.[^"]+)";/gm)]
  .map(([, path]) => join(dirname(DOOR), path));

/** Each comment with an example, and the name that is declared after it. */
const EXAMPLES = [...new Set([DOOR, ...NAMED])].flatMap((file) =>
  [...Deno.readTextFileSync(file).matchAll(/\/\*\*((?:(?!\*\/)[^])*)\*\/\n(.*)/g)]
    .flatMap(([, comment, next]) =>
      comment.split("@example").slice(1).map((example) => ({
        name: /(\w+)\s*[(<={:]/.exec(next)?.[1] ?? "the module",
        code: /```ts\n([^]*?)```/.exec(example.replaceAll(/^ *\* ?/gm, ""))?.[1],
      }))
    )
);

Deno.test("every public function has an example", () => {
  const functions = Object.keys(prony).filter((name) => /^[a-z]/.test(name));
  assert(functions.includes("batch"));
  assertEquals(functions.filter((name) => !EXAMPLES.some((it) => it.name === name)), []);
});

EXAMPLES.forEach(({ name, code }, index) => {
  Deno.test(`example ${index + 1}, of ${name}, holds`, async () => {
    assert(code, "An example needs a ```ts block");
    using folder = new TemporaryFolder();
    cpSync(inProject("fixtures/examples"), folder.path, { recursive: true });
    const before = Deno.cwd();
    Deno.chdir(folder.path);
    try {
      await import(toFileUrl(folder.write("example.ts", code)).href);
    } finally {
      Deno.chdir(before);
    }
  });
});

/** Runs the examples of the manual. A page names other programs it needs as `<!-- needs: A B -->`. */

import { assert, assertRejects } from "@std/assert";
import { dirname, join } from "@std/path";
import { existsSync, globSync } from "node:fs";
import { assertBlocksHold, consoleBlocks } from "./support/console_blocks.ts";
import { inProject, testWithBinary } from "./support/prony.ts";

const PAGES = globSync(["README.md", "docs/**/*.md"], { cwd: inProject() }).sort()
  .map((name) => [name, Deno.readTextFileSync(inProject(name))]);

for (const [name, text] of PAGES) {
  const blocks = consoleBlocks(text);
  if (blocks.length === 0) continue;
  const peers = [...text.matchAll(/<!-- needs: (.*?) -->/g)].flatMap(([, list]) =>
    list.split(/[ ,]+/)
  );
  testWithBinary(`the examples of ${name} hold`, () => assertBlocksHold(name, blocks), [
    "bash",
    ...peers,
  ]);
}

Deno.test("every link between pages leads to a file", () => {
  for (const [name, text] of PAGES) {
    for (const [, target] of text.matchAll(/\]\(([^):#]+)(?:#[^)]*)?\)/g)) {
      assert(existsSync(inProject(join(dirname(name), target))), `${name} links to ${target}`);
    }
  }
});

const check = (...lines) =>
  assertBlocksHold("page.md", consoleBlocks(["```console", ...lines, "```"].join("\n")));

testWithBinary("an example may span lines, keep its state, and leave parts out", async () => {
  await check(
    "$ cat > file <<'END'",
    "$ not a command",
    "END",
    "$ word=one",
    "$ echo $word \\",
    "  two three >&2; cat file; false; echo $?",
    "one ... three",
    "...",
    "1",
  );
}, ["bash"]);

testWithBinary("an example fails on a bad status, a wrong line or a wrong order", async () => {
  await assertRejects(() => check("$ false", "$ true"), Error, "page.md:1: a command failed");
  await assertRejects(() => check("$ echo 1x50", "1.50"), Error, `no line "1.50"`);
  await assertRejects(() => check("$ echo 12", "2"), Error, `no line "2"`);
  await assertRejects(() => check("$ echo a; echo b", "b", "a"), Error, `no line "a"`);
}, ["bash"]);

/**
 * Runs the examples of the manual. A page names the programs and Python modules
 * that it needs as `<!-- needs: A python3-B -->`.
 */

import { assert, assertRejects } from "@std/assert";
import { dirname, join } from "@std/path";
import { existsSync, globSync } from "node:fs";
import { assertBlocksHold, consoleBlocks } from "./support/console_blocks.ts";
import { missingPeers, missingPythonModule, testUnless } from "./support/peers.ts";
import { inProject, MISSING_FOR_BINARY, testWithBinary } from "./support/prony.ts";

const PAGES = globSync(["README.md", "docs/**/*.md"], { cwd: inProject() }).sort()
  .map((name) => [name, Deno.readTextFileSync(inProject(name))]);

for (const [name, text] of PAGES) {
  const blocks = consoleBlocks(text);
  if (blocks.length === 0) continue;
  const peers = [...text.matchAll(/<!-- needs: (.*?) -->/g)].flatMap(([, list]) =>
    list.split(/[ ,]+/)
  );
  const missing = MISSING_FOR_BINARY ??
    ["bash", ...peers].map((peer) =>
      peer.startsWith("python3-") ? missingPythonModule(peer.split("-")[1]) : missingPeers(peer)
    ).find(Boolean);
  testUnless(missing, `the examples of ${name} hold`, () => assertBlocksHold(name, blocks));
}

const anchorsOf = (text) =>
  [...text.matchAll(/^#+ (.*)/gm)]
    .map(([, title]) => title.toLowerCase().replaceAll(/[^\w -]/g, "").replaceAll(" ", "-"));

Deno.test("every link between pages leads to a file, and to its heading", () => {
  for (const [name, text] of PAGES) {
    for (const [link, target, anchor] of text.matchAll(/\]\(([^):#]*)(?:#([^)]*))?\)/g)) {
      const path = inProject(target ? join(dirname(name), target) : name);
      const isThere = existsSync(path) &&
        (anchor === undefined || anchorsOf(Deno.readTextFileSync(path)).includes(anchor));
      assert(isThere, `${name} has the dead link ${link}`);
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

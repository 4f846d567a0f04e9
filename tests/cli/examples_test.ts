import { assertEquals, assertStringIncludes } from "@std/assert";
import { run } from "../support/process.ts";
import {
  fromSource,
  inProject,
  runProny,
  TemporaryFolder,
  testWithBinary,
} from "../support/prony.ts";

async function assertSameAsFixtures(path) {
  const { status, stdout } = await run([
    "diff",
    "-r",
    "-x",
    ".*",
    inProject("fixtures/examples"),
    path,
  ]);
  assertEquals({ status, stdout }, { status: 0, stdout: "" });
}

testWithBinary("the binary writes all of fixtures/examples, and they replay", async () => {
  using folder = new TemporaryFolder();
  const cwd = folder.file("new/dé mo");
  const { status, stdout } = await runProny(["examples", cwd]);
  assertEquals(status, 0);
  await assertSameAsFixtures(cwd);
  for (const platform of ["flat.xml", "fat-tree.xml", "dragonfly.xml"]) {
    assertStringIncludes(stdout, `${cwd}/${platform}\n`);
    assertStringIncludes(Deno.readTextFileSync(`${cwd}/${platform}`), "<!--");
    assertEquals((await runProny(["replay", "-p", platform, "halo.trace"], { cwd })).status, 0);
  }
}, ["diff"]);

Deno.test("a changed example is kept unless --force is given", async () => {
  using folder = new TemporaryFolder();
  const examples = (...flags) => fromSource.run(["examples", ...flags, "."], { cwd: folder.path });
  assertEquals((await examples()).status, 0);
  assertEquals((await examples()).status, 0);

  folder.write("flat.xml", "mine");
  const { status, stderr } = await examples();
  assertEquals([status, folder.read("flat.xml")], [2, "mine"]);
  assertStringIncludes(stderr, "your flat.xml: choose another folder, or add --force");

  assertEquals((await examples("--force")).status, 0);
  await assertSameAsFixtures(folder.path);
});

Deno.test("a DIR that is a file is refused and left alone", async () => {
  using folder = new TemporaryFolder();
  const { status, stderr } = await fromSource.run(["examples", folder.write("file", "mine")]);
  assertEquals([status, folder.read("file")], [2, "mine"]);
  assertStringIncludes(stderr, "Cannot write an example here: Not a directory");
});

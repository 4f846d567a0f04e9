/** On Lustre, whose inode numbers are past 2^53, as `lustre.c` imitates. */

import { assertEquals, assertStringIncludes } from "@std/assert";
import { run } from "../support/process.ts";
import { inProject, runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";

testWithBinary("on Lustre, neighbouring files differ, and links to one file do not", async () => {
  using folder = new TemporaryFolder();
  const cwd = folder.path, library = folder.file("lustre.so");
  const source = inProject("tests/faults/lustre.c");
  assertEquals((await run(["cc", "-shared", "-fPIC", source, "-o", library])).status, 0);
  await runProny(["examples", "."], { cwd });
  // Of two pairs in a row, at least one shares a rounded number.
  folder.write("before.paje", "");
  const trace = folder.write("one.trace", "0 compute 1\n");
  folder.write("after.paje", "");
  Deno.linkSync(trace, folder.file("hard.paje"));
  Deno.symlinkSync(trace, folder.file("soft.paje"));
  const replay = (...flags: string[]) =>
    runProny(["replay", "-p", "flat.xml", trace, ...flags], { cwd, env: { LD_PRELOAD: library } });
  for (const name of ["before.paje", "after.paje"]) {
    const { status, stderr } = await replay("--paje", name);
    assertEquals(status, 0, stderr);
  }
  for (const flag of ["--paje", "--debug-file"]) {
    for (const name of ["hard.paje", "soft.paje", "./one.trace"]) {
      assertStringIncludes((await replay(flag, name)).stderr, `${flag} would overwrite this input`);
    }
  }
  assertEquals(folder.read("one.trace"), "0 compute 1\n");
});

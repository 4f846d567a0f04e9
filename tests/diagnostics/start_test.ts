import { assertEquals, assertMatch } from "@std/assert";
import { toFileUrl } from "@std/path";
import { chooseStd } from "../../lib/binary/build/std_source.ts";
import { run } from "../support/process.ts";
import { inProject, TemporaryFolder } from "../support/prony.ts";

async function runAfterImport(folder: TemporaryFolder, code: string) {
  const start = JSON.stringify(toFileUrl(inProject("lib/diagnostics/start.ts")));
  const script = folder.write("script.js", `import { startDiagnostics } from ${start};\n${code}`);
  const flags = ["-qA", `--config=${inProject("deno.json")}`, ...(await chooseStd()).flags];
  return run([Deno.execPath(), "run", ...flags, script], { cwd: folder.path });
}

Deno.test("an error that reaches no catch gives a report and status 70", async () => {
  for (const fault of ["setTimeout(function late() { null.x; })", "Promise.reject(null)"]) {
    using folder = new TemporaryFolder();
    const { status, stderr } = await runAfterImport(folder, `startDiagnostics(); ${fault}`);
    assertEquals(status, 70, stderr);
    assertMatch(folder.read(folder.list()[0]!), /internal error.*\ncause: .*null/s);
  }
});

Deno.test("importing the diagnostics installs nothing", async () => {
  using folder = new TemporaryFolder();
  const { status } = await runAfterImport(folder, "Promise.reject(null)");
  assertEquals(status, 1);
  assertEquals(folder.list(), ["script.js"]);
});

/** A project elsewhere, with the deno.json of docs/guides/library.md for a site without JSR. */

import { assertEquals, assertStringIncludes } from "@std/assert";
import { run } from "../support/process.ts";
import { inProject, TemporaryFolder } from "../support/prony.ts";

const PAGE = Deno.readTextFileSync(inProject("docs/guides/library.md"));

const blocks = (language) =>
  [...PAGE.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, "gms"))].map(([, it]) => it);

Deno.test("another project imports the library from a checkout, without JSR", async () => {
  using folder = new TemporaryFolder();
  const [linked, scoped] = blocks("json").map((text) => JSON.parse(text));
  assertEquals(scoped, { ...linked, scopes: scoped.scopes });
  const config = JSON.stringify(scoped).replaceAll("../prony", inProject().replace(/\/$/, ""));
  folder.write("deno.json", config);
  folder.write("study.ts", blocks("ts")[0]);
  folder.write(
    "pair.xml",
    `<platform version="4.1">
      <cluster id="c" prefix="node-" suffix="" radical="0-1" speed="1Gf" bw="1GBps" lat="1us"/>
    </platform>`,
  );
  folder.write("pair.trace", "0 compute 2e9\n1 compute 1e9\n");
  const { status, stdout, stderr } = await run([Deno.execPath(), "run", "-A", "study.ts"], {
    cwd: folder.path,
    env: { NO_COLOR: "1" },
  });
  assertEquals(status, 0, stderr);
  // 2e9 flops, then 3e9, at 1 Gflop/s.
  assertEquals(stdout, "2 3\n");
  assertStringIncludes(folder.read("deno.lock"), "npm:saxes");

  folder.write("scheduler_test.ts", blocks("ts").find((code) => code.includes("Deno.test")));
  const tested = await run([Deno.execPath(), "test", "-A", "scheduler_test.ts"], {
    cwd: folder.path,
    env: { NO_COLOR: "1" },
  });
  assertStringIncludes(tested.stdout, "1 passed | 0 failed", tested.stderr);
});

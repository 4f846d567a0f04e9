import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { fromSource, runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";
import { JOBS_HEADER } from "./support.ts";

const JOBS = `${JOBS_HEADER}a,w0,1,-1,COMPLETED_FAILED,1,2,0\n`;

testWithBinary("the binary and the source write the same report", async () => {
  using folder = new TemporaryFolder();
  folder.write("é x_jobs.csv", JOBS);
  const cwd = folder.path;
  assertEquals((await runProny(["report", "é x"], { cwd })).stdout, "Wrote report.html\n");
  assertEquals((await fromSource.run(["report", "é x", "-o", "new/r.html"], { cwd })).status, 0);
  const [packed, unpacked] = ["report.html", "new/r.html"].map((name) => folder.read(name));
  assertStringIncludes(packed, "default-src 'none'");
  assert(packed === unpacked);
});

testWithBinary("a refused report changes no file", async () => {
  using folder = new TemporaryFolder();
  folder.write("x_jobs.csv", JOBS);
  folder.write("report.html", "earlier");
  const refusals = [
    [[], "Name the results to draw"],
    [["x", "y"], "y: Found no results"],
    [["x", "-o", "x_jobs.csv"], "-o would overwrite this input"],
  ];
  for (const [words, message] of refusals) {
    const { status, stderr } = await runProny(["report", ...words], { cwd: folder.path });
    assertEquals(status, 2);
    assertStringIncludes(stderr, message);
  }
  assertEquals([folder.read("x_jobs.csv"), folder.read("report.html")], [JOBS, "earlier"]);
});

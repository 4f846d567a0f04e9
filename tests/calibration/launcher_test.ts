/** The ping-pong under real MPIs. Its times depend on the machine's load, so none is asserted. */

import { assert, assertAlmostEquals, assertEquals, assertStringIncludes } from "@std/assert";
import { route } from "../../lib/mod.ts";
import { MPICH, OPEN_MPI, testWithMpi } from "../support/mpi.ts";
import { runProny, TemporaryFolder } from "../support/prony.ts";

const OUTPUT = ["--hosts", "4", "-o", "site.xml"];

for (const mpi of [OPEN_MPI, MPICH]) {
  testWithMpi(mpi, "calibrate measures through the launcher, and writes that fit", async () => {
    using folder = new TemporaryFolder();
    // MPICH's ranks spin, so two on one core would measure the system's scheduler.
    const launcher = mpi.command(2, mpi === MPICH ? ["-bind-to", "core"] : []).join(" ");
    const { status, stdout, stderr } = await runProny(
      ["calibrate", "--launcher", launcher, "--json", ...OUTPUT],
      { cwd: folder.path, env: { OMPI_MCA_btl_vader_eager_limit: "2048" } },
    );
    assertEquals(status, 0, stderr);
    assertStringIncludes(stderr, "Both ranks ran on");
    const { source, sizes, eagerBelowBytes } = JSON.parse(stdout);
    assertStringIncludes(source, mpi.name);
    // Open MPI's limit counts its headers.
    if (mpi === OPEN_MPI) assert(eagerBelowBytes > 1900 && eagerBelowBytes <= 2048);
    assertEquals([sizes[0].bytes, sizes.at(-1).bytes], [0, 2 ** 22]);
    const ends = { platform: folder.file("site.xml"), source: "node-0", destination: "node-3" };
    for (const { bytes, fitted } of sizes) {
      // A replay's least stretch of time is a nanosecond.
      assertAlmostEquals((await route({ ...ends, bytes })).time, fitted, 3e-9 + 1e-4 * fitted);
    }
  });
}

testWithMpi(MPICH, "a launcher that fails or starts one rank leaves no platform", async () => {
  using folder = new TemporaryFolder();
  const cases = [
    [["--launcher", "false"], "The launcher ended with status 1"],
    [["--launcher", MPICH.command(1, []).join(" ")], "This rank is alone under MPICH"],
    [["--launcher", "env", "--mpi", "libm.so.6"], "libm.so.6 is no library of MPI"],
    [["--launcher", "env", "--mpi", "./absent.so"], "Cannot load MPI"],
  ] as const;
  for (const [flags, message] of cases) {
    const options = { cwd: folder.path };
    const { status, stderr } = await runProny(["calibrate", ...flags, ...OUTPUT], options);
    assertEquals(status, 1, stderr);
    assertStringIncludes(stderr, message);
  }
  assertEquals(folder.list(), []);
});
